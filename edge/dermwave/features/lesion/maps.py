"""Small helpers for maps: float32 arrays with a value for each cell of the grid."""

from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from dermwave._native import grid

Map: TypeAlias = NDArray[np.float32]


def mean(values: Map, weights: Map) -> float:
    return float(np.vdot(values, weights) / (grid.total(weights) + 1e-9))


def offsets(weights: Map) -> tuple[Map, Map]:
    """Each cell's distance from the centre of mass, across and down."""
    x, y = _coordinates(weights.shape)
    return x - mean(x, weights), y - mean(y, weights)


@lru_cache(maxsize=4)
def _coordinates(shape: tuple[int, ...]) -> tuple[Map, Map]:
    y, x = np.indices(shape, np.float32)
    return x, y
