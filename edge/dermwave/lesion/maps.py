"""Small helpers for maps: float32 arrays with a value for each cell of the grid."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Map: TypeAlias = NDArray[np.float32]


def ramp(values: Map, start: float, end: float) -> Map:
    """A soft threshold: 0 up to `start` and 1 from `end`. Hard ones make scores jump."""
    rising: Map = (values - np.float32(start)) * np.float32(1 / (end - start))
    return np.minimum(np.maximum(rising, np.float32(0), out=rising), np.float32(1), out=rising)


def mean(values: Map, weights: Map) -> float:
    return float(np.vdot(values, weights)) / (float(weights.sum()) + 1e-9)


def among_neighbours(pick: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
    """The minimum or maximum of each cell and its eight neighbours."""
    rows = values.copy()
    pick(rows[1:], values[:-1], out=rows[1:])
    pick(rows[:-1], values[1:], out=rows[:-1])
    both = rows.copy()
    pick(both[:, 1:], rows[:, :-1], out=both[:, 1:])
    pick(both[:, :-1], rows[:, 1:], out=both[:, :-1])
    return both


def offsets(weights: Map) -> tuple[Map, Map]:
    """Each column's and each row's distance from the centre of mass, shaped to broadcast."""
    per_column, per_row = weights.sum(axis=0), weights.sum(axis=1)
    x, y = (np.arange(len(mass), dtype=np.float32) for mass in (per_column, per_row))
    return x - np.float32(mean(x, per_column)), (y - np.float32(mean(y, per_row)))[:, None]


def edge_length(mask: Map) -> float:
    """The length of a soft mask's boundary, in cells."""
    falling, rising = mask[1:, 1:] - mask[:-1, :-1], mask[1:, :-1] - mask[:-1, 1:]
    return float(np.sqrt(falling * falling + rising * rising).sum()) / 2**0.5
