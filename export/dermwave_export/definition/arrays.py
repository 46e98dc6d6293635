"""What the array API lacks: sizes, branches and loops that depend on the data, and a histogram.

These are their meanings on NumPy. `portable.operators` registers the ONNX operator for each.
"""

from collections.abc import Callable
from functools import singledispatch
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""An array of NumPy or ndonnx. The standard has no type for it."""


@singledispatch
def namespace(array: Array) -> Any:
    """The array API's functions for this array. Its `take` also accepts a table of indices."""
    return np


@singledispatch
def length(array: Array, axis: int) -> Array:
    return np.int64(array.shape[axis])


@singledispatch
def either(condition: Array, if_so: Callable[[], Array], if_not: Callable[[], Array]) -> Array:
    """Works out only the one that is chosen."""
    return if_so() if condition else if_not()


@singledispatch
def for_each(count: Array, piece: Callable[[Array], Array]) -> Array:
    """The pieces from 0 to `count - 1`, along a new first axis."""
    return np.stack([piece(index) for index in np.arange(count)])


@singledispatch
def iterate(state: Array, step: Callable[[Array, Array], tuple[Array, Array]]) -> Array:
    """Repeats `state, again = step(state, turn)`, from turn 0, for as long as `again` holds."""
    turn, again = np.int64(0), True
    while again:
        (state, again), turn = step(state, turn), turn + 1
    return state


@singledispatch
def histogram(bins: Array, weights: Array, count: int) -> Array:
    """The sum of the weights that fall in each of `count` bins."""
    return np.bincount(bins, weights, count).astype(weights.dtype)


def real(number: Array) -> Array:
    """A size or a count as float64, in which sizes are worked out."""
    xp = namespace(number)
    return xp.astype(xp.asarray(number), xp.float64)


def whole(number: Array) -> Array:
    """A number that is not negative, rounded down, as a size or an index."""
    xp = namespace(number)
    return xp.astype(xp.asarray(number), xp.int64)


def single(array: Array) -> Array:
    """As float32. Truth becomes 1."""
    xp = namespace(array)
    return xp.astype(xp.asarray(array), xp.float32)


def rounded(values: Array) -> Array:
    """floor(x + 1/2): halves go up, as in fixed-point arithmetic."""
    return namespace(values).floor(values + 0.5)
