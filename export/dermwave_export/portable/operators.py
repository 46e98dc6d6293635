# mypy: disable-error-code="attr-defined"
# spox hands on unchanged operators from earlier opsets without listing them.
"""The ONNX operators behind `definition.arrays`, for arrays that ndonnx traces."""

from collections.abc import Callable, Sequence
from typing import Any

import ndonnx
import numpy as np
import spox.opset.ai.onnx.v21 as op
from spox import Var

from dermwave_export.definition import arrays
from dermwave_export.definition.arrays import Array

Axes = int | tuple[int, ...] | None


class _Namespace:
    """ndonnx, but for functions that one operator does and that it spends several on.

    It guards those against NaN and empty arrays, with a branch. The definition gives them neither.
    """

    def __getattr__(self, name: str) -> Any:
        return getattr(ndonnx, name)

    def max(self, x: Array, axis: Axes = None, keepdims: bool = False) -> Array:
        return _reduced(op.reduce_max, x, axis, keepdims)

    def min(self, x: Array, axis: Axes = None, keepdims: bool = False) -> Array:
        return _reduced(op.reduce_min, x, axis, keepdims)

    def mean(self, x: Array, axis: Axes = None, keepdims: bool = False) -> Array:
        return _reduced(op.reduce_mean, x, axis, keepdims)

    def any(self, x: Array) -> Array:
        return self.max(arrays.single(x)) > 0

    def all(self, x: Array) -> Array:
        return self.min(arrays.single(x)) > 0

    def clip(self, x: Array, min: Array = None, max: Array = None) -> Array:
        bounds = (None if bound is None else _variable(bound, x.dtype) for bound in (min, max))
        return ndonnx.asarray(op.clip(_variable(x), *bounds))

    def matmul(self, x1: Array, x2: Array) -> Array:
        return ndonnx.asarray(op.matmul(_variable(x1), _variable(x2)))

    def take(self, x: Array, indices: Array, axis: int = 0) -> Array:
        return ndonnx.asarray(op.gather(_variable(x), _variable(indices), axis=axis))

    def unstack(self, x: Array) -> tuple[Array, ...]:
        return tuple(self.take(x, index) for index in range(x.shape[0]))

    def reshape(self, x: Array, shape: Sequence[Array]) -> Array:
        sizes = [ndonnx.asarray([size]) if isinstance(size, int) else size[None] for size in shape]
        return ndonnx.reshape(x, ndonnx.concat(sizes))


def _variable(value: Array, dtype: Any = None) -> Var:
    return ndonnx.asarray(value, dtype=dtype).unwrap_spox()


def _reduced(operator: Callable[..., Var], x: Array, axis: Axes, keepdims: bool) -> Array:
    axes = None if axis is None else op.const(np.atleast_1d(axis), np.int64)
    return ndonnx.asarray(operator(_variable(x), axes, keepdims=keepdims))


def _scalar(turn: Var) -> Array:
    return ndonnx.asarray(op.squeeze(turn))


@arrays.namespace.register
def _namespace(array: ndonnx.Array) -> Any:
    return _Namespace()


@arrays.length.register
def _length(array: ndonnx.Array, axis: int) -> Array:
    if (known := array.shape[axis]) is not None:
        return ndonnx.asarray(known)
    return ndonnx.asarray(op.gather(op.shape(_variable(array)), op.const(axis)))


@arrays.either.register
def _either(condition: ndonnx.Array, if_so: Callable[[], Array], if_not: Callable[[], Array]) -> Array:
    (chosen,) = op.if_(
        _variable(condition),
        then_branch=lambda: [_variable(if_so())],
        else_branch=lambda: [_variable(if_not())],
    )
    return ndonnx.asarray(chosen)


@arrays.for_each.register
def _for_each(count: ndonnx.Array, piece: Callable[[Array], Array]) -> Array:
    (pieces,) = op.loop(_variable(count), body=lambda turn, again: [again, _variable(piece(_scalar(turn)))])
    return ndonnx.asarray(pieces)


@arrays.iterate.register
def _iterate(state: ndonnx.Array, step: Callable[[Array, Array], tuple[Array, Array]]) -> Array:
    def body(turn: Var, _: Var, before: Var) -> list[Var]:
        after, again = step(ndonnx.asarray(before), _scalar(turn))
        return [_variable(again[None]), _variable(after)]

    (final,) = op.loop(cond=op.const([True]), v_initial=[_variable(state)], body=body)
    # spox forgets the shape of what leaves a loop. To Reshape, 0 is a size that stays as it is.
    return ndonnx.asarray(op.reshape(final, op.const([size or 0 for size in state.shape])))


@arrays.histogram.register
def _histogram(bins: ndonnx.Array, weights: Array, count: int) -> Array:
    empty = op.const(np.zeros(count, np.float32))
    return ndonnx.asarray(op.scatter_elements(empty, _variable(bins), _variable(weights), reduction="add"))
