"""Small helpers for maps, which have a value for each cell of the grid."""

from functools import lru_cache

import numpy as np

from dermwave._native.grid import Map, maps_of

__all__ = ["Map", "maps_of", "mean", "normalised", "offsets"]


def mean(values: Map, weights: Map) -> float:
    return values.dot(weights) / (weights.total() + 1e-9)


def normalised(weights: Map) -> Map:
    return weights * (1 / weights.total())


def offsets(weights: Map) -> tuple[Map, Map]:
    """Each cell's distance from the centre of mass, across and down."""
    y, x = _coordinates(weights.rows, weights.columns)
    return x - mean(x, weights), y - mean(y, weights)


@lru_cache(maxsize=4)
def _coordinates(rows: int, columns: int) -> list[Map]:
    return maps_of(np.indices((rows, columns), np.float32))
