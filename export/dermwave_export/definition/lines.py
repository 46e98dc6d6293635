"""Filters run down the rows of `planes[..., row, column]`. `separably` runs one across the columns too."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from dermwave_export.definition.arrays import Array, length, namespace, single

Edge: TypeAlias = Callable[[Array, Array], Array]
"""Takes indices that may lie past the ends of `count` lines, and gives the lines that stand for them."""


def repeated(index: Array, count: Array) -> Array:
    """a a | a b c | c c"""
    return namespace(index).clip(index, 0, count - 1)


def mirrored(index: Array, count: Array) -> Array:
    """b a | a b c | c b"""
    folded = index % (2 * count)
    return namespace(index).minimum(folded, 2 * count - 1 - folded)


def periodic(index: Array, count: Array) -> Array:
    """b c | a b c | a b"""
    return index % count


def rows_at(planes: Array, index: Array, edge: Edge = repeated) -> Array:
    """`planes[..., index, :]`, for indices of any shape."""
    return namespace(planes).take(planes, edge(index, length(planes, -2)), axis=-2)


def neighbours(count: Array, offsets: Array | Sequence[int], step: int = 1) -> Array:
    """`result[i, k]` is `step * i + offsets[k]`, among `count` lines whose edges are repeated."""
    xp = namespace(count)
    return repeated(xp.arange(0, count, step)[:, None] + xp.asarray(offsets), count)


def windows(planes: Array, offsets: Array | Sequence[int], step: int = 1) -> Array:
    """`result[..., i, k, :]` is row i's neighbour k."""
    return namespace(planes).take(planes, neighbours(length(planes, -2), offsets, step), axis=-2)


def weighed(rows: Array, weights: Array | Sequence[float]) -> Array:
    """The sum over k of `weights[k] * rows[..., i, k, :]`. With `weights[i, k]`, each row has its own."""
    xp = namespace(rows)
    weights = xp.asarray(weights, dtype=xp.float32)
    if weights.ndim == 1:
        return xp.matmul(weights, single(rows))
    return xp.squeeze(xp.matmul(weights[..., None, :], single(rows)), axis=-2)


def separably(down_rows: Callable[[Array], Array], planes: Array) -> Array:
    """Down the rows, and then across the columns."""
    return down_rows(down_rows(planes).mT).mT
