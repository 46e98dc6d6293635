# cython: language_level=3, infer_types=True, binding=False
# cython: boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""Small float32 maps. On a few thousand cells, a call to NumPy costs several times its arithmetic."""

from __future__ import annotations

import cython

if not cython.compiled:
    raise ImportError("dermwave's map operations are not compiled; run `pip install .`")

import numpy as np
from cython.cimports.cpython.mem import PyMem_Free, PyMem_Malloc
from cython.cimports.libc.math import expf, fabsf, fmaxf, fminf, sqrtf
from cython.cimports.libc.string import memcpy, memset

Size = cython.typedef(cython.Py_ssize_t)
Floats = cython.typedef(cython.pointer[cython.float])
Operation = cython.typedef(cython.Py_UCS4)


@cython.final
@cython.no_gc
@cython.cclass
class Map:
    """A value for each cell of a grid. It never changes, and `np.asarray` shows it as [row, column].

    Arithmetic takes a number or a map of the same shape.
    """

    cells: Floats
    rows = cython.declare(Size, visibility="readonly")
    columns = cython.declare(Size, visibility="readonly")
    count: Size
    owner: object  # Of the cells, if they are an array's.

    def __dealloc__(self) -> None:
        if self.owner is None:
            PyMem_Free(self.cells)

    def __array__(self, dtype: object = None, copy: object = None) -> np.ndarray:
        array = np.empty((self.rows, self.columns), np.float32)
        out: cython.float[:, ::1] = array
        memcpy(cython.address(out[0, 0]), self.cells, 4 * self.count)
        return array

    def __add__(self, other: Map | float) -> Map:
        return _combine(self, "+", other)

    def __radd__(self, other: Map | float) -> Map:
        return self + other

    def __sub__(self, other: Map | float) -> Map:
        return _combine(self, "-", other)

    def __rsub__(self, other: Map | float) -> Map:
        return self.filled(other) - self

    def __mul__(self, other: Map | float) -> Map:
        return _combine(self, "*", other)

    def __rmul__(self, other: Map | float) -> Map:
        return self * other

    def __truediv__(self, other: Map | float) -> Map:
        return _combine(self, "/", other)

    def __rtruediv__(self, other: Map | float) -> Map:
        return self.filled(other) / self

    def minimum(self, other: Map | float) -> Map:
        return _combine(self, "<", other)

    def maximum(self, other: Map | float) -> Map:
        return _combine(self, ">", other)

    def filled(self, value: cython.float) -> Map:
        """A map of this shape, with one value all over."""
        out = _blank(self.rows, self.columns)
        for i in range(self.count):
            out.cells[i] = value
        return out

    def __abs__(self) -> Map:
        out = _blank(self.rows, self.columns)
        for i in range(self.count):
            out.cells[i] = fabsf(self.cells[i])
        return out

    def sqrt(self) -> Map:
        out = _blank(self.rows, self.columns)
        for i in range(self.count):
            out.cells[i] = sqrtf(self.cells[i])
        return out

    def ramp(self, start: cython.float, end: cython.float) -> Map:
        """A soft threshold: 0 up to `start` and 1 from `end`. Hard ones make scores jump."""
        out = _blank(self.rows, self.columns)
        slope: cython.float = 1 / (end - start)
        for i in range(self.count):
            out.cells[i] = fminf(fmaxf((self.cells[i] - start) * slope, 0), 1)
        return out

    def total(self) -> float:
        result: cython.float = 0
        for i in range(self.count):
            result += self.cells[i]
        return result

    def dot(self, other: Map) -> float:
        result: cython.float = 0
        weights = _cells_like(self, other)
        for i in range(self.count):
            result += self.cells[i] * weights[i]
        return result

    def max(self) -> float:
        result: cython.float = -3e38
        for i in range(self.count):
            result = fmaxf(result, self.cells[i])
        return result

    def quantiles(self, weights: Map, shares: tuple) -> list[float]:
        """Weighted quantiles, at rising shares, from a fine histogram that clips at -4 and 4."""
        histogram = cython.declare(cython.float[1024])
        memset(histogram, 0, 4 * 1024)
        weight, room = _cells_like(self, weights), _blank(self.rows, self.columns)
        bins = cython.cast(cython.p_int, room.cells)
        for i in range(self.count):  # Apart from the counting, this can be vectorised.
            bins[i] = max(0, min(cython.cast(cython.int, self.cells[i] * 128 + 512), 1023))
        for i in range(self.count):
            histogram[bins[i]] += weight[i]
        whole: cython.float = 0
        below: cython.double = 0
        for i in range(1024):
            whole += histogram[i]
        found, i = [], 0
        for share in shares:
            wanted: cython.double = share * whole
            while i < 1023 and below + histogram[i] <= wanted:
                below += histogram[i]
                i += 1
            found.append((i - 512 + (wanted - below) / (histogram[i] + 1e-30)) / 128)
        return found

    def edge_length(self) -> float:
        """The length of a soft mask's boundary, in cells."""
        length: cython.float = 0
        for y in range(self.rows - 1):
            upper, lower = _row(self, y), _row(self, y + 1)
            for x in range(self.columns - 1):
                falling, rising = lower[x + 1] - upper[x], lower[x] - upper[x + 1]
                length += sqrtf(falling * falling + rising * rising)
        return length / 2**0.5

    def margins_below(self, least: cython.float) -> tuple[int, int, int, int]:
        """The margins, as `without` takes them, in which no cell reaches `least`."""
        left, top, right, bottom = self.columns, self.rows, self.columns, self.rows
        for y in range(self.rows):
            row = _row(self, y)
            for x in range(self.columns):
                if row[x] >= least:
                    left, right = min(left, x), min(right, self.columns - 1 - x)
                    top, bottom = min(top, y), self.rows - 1 - y
        return left, top, right, bottom

    def without(self, left: Size, top: Size, right: Size, bottom: Size) -> Map:
        """What remains when margins of these widths are cut off."""
        if min(left, top, right, bottom) < 0:
            raise ValueError("a margin cannot be negative")
        out = _blank(max(0, self.rows - top - bottom), max(0, self.columns - left - right))
        for y in range(out.rows):
            memcpy(_row(out, y), _row(self, top + y) + left, 4 * out.columns)
        return out

    def blur(self, sigma: cython.float) -> Map:
        """A Gaussian blur, with the edges repeated."""
        reach: Size = cython.cast(Size, 2.5 * sigma) + 1
        taps: Map = _blank(1, reach + 2)
        for k in range(taps.count):
            taps.cells[k] = expf(-0.5 * k * k / (sigma * sigma)) * (1 if k else 0.5) if k <= reach else 0
        taps = taps * (0.5 / taps.total())
        margin: Size = reach | 1
        down = _smoothed(_with_margins(self, 0, margin), taps, margin, self.columns, self.rows)
        across = _smoothed(_with_margins(down, margin, 0), taps, margin, 1, self.rows)
        return across.without(0, 0, 2 * margin, 0)

    def erode(self, reach: Size) -> Map:
        """The least value within `reach` cells along each axis."""
        padded = _with_margins(self, reach, reach)
        cells, count = padded.cells, padded.count
        distance: Size
        for distance in (padded.columns, 1):
            for _ in range(2 * reach):  # Each pass widens the window by one cell.
                count -= distance
                for i in range(count):
                    cells[i] = fminf(cells[i], cells[i + distance])
        return padded.without(0, 0, 2 * reach, 2 * reach)

    def fill_across(self) -> Map:
        """With the valleys of each row filled."""
        return _transposed(_transposed(self).fill_down())

    def fill_down(self) -> Map:
        """With the valleys of each column filled."""
        falling, rising = _with_margins(self, 0, 0), _with_margins(self, 0, 0)
        for y in range(1, self.rows):
            _raise_to(_row(falling, y), _row(falling, y - 1), self.columns)
            _raise_to(_row(rising, self.rows - 1 - y), _row(rising, self.rows - y), self.columns)
        return falling.minimum(rising)

    def grow(self, limit: Map) -> Map:
        """Spreads each value to its neighbours for as long as it stays under `limit`.

        This is morphological reconstruction. Unlike picking one component, it changes only a little
        when the photo does.
        """
        grown = _with_margins(self.minimum(limit), 1, 1)
        changed: cython.bint = True
        way: Size = 1
        sweeps: Size = 0
        while changed or sweeps < 2:  # Down and to the right, then back, until nothing changes.
            changed = False
            for y in range(self.rows):
                at: Size = y if way > 0 else self.rows - 1 - y
                first: Size = 0 if way > 0 else self.columns - 1
                cell, most = _row(grown, at + 1) + first + 1, _row(limit, at) + first
                for _ in range(self.columns):
                    if cell[0] < most[0]:
                        value = fminf(fmaxf(cell[-way], cell[-way * grown.columns]), most[0])
                        if value > cell[0]:
                            cell[0], changed = value, True
                    cell, most = cell + way, most + way
            way, sweeps = -way, sweeps + 1
        return grown.without(1, 1, 1, 1)

    def curvature(self, plane: cython.const[cython.short][:, ::1], step: Size) -> float:
        """Weighs the magnitude of the plane's Laplacian at every `step`-th sample, from the second on."""
        height, width = plane.shape[0], plane.shape[1]
        if step < 1 or (self.rows - 1) * step + 2 >= height or (self.columns - 1) * step + 2 >= width:
            raise ValueError("the weights reach past the plane")
        result: cython.float = 0
        for y in range(self.rows):
            row, weights = cython.cast(cython.p_short, cython.address(plane[y * step + 1, 0])), _row(self, y)
            for x in range(self.columns):
                result += weights[x] * fabsf(row[0] + row[2] + row[1 - width] + row[1 + width] - 4 * row[1])
                row += step
        return result


def maps_of(stack: cython.const[cython.float][:, :, ::1]) -> list[Map]:
    """The layers of `stack[layer, row, column]`, which must not change after this."""
    owner: object = stack
    maps = []
    for i in range(stack.shape[0]):
        layer: Map = Map.__new__(Map)
        layer.owner, layer.cells = owner, cython.cast(Floats, cython.address(stack[i, 0, 0]))
        layer.rows, layer.columns = stack.shape[1], stack.shape[2]
        layer.count = layer.rows * layer.columns
        maps.append(layer)
    return maps


def weighted_sums(maps: list[Map], weights: list[Map]) -> np.ndarray:
    """`sums[weight, map]` as float64. At this size BLAS spends more on packing than on sums."""
    result = np.empty((len(weights), len(maps)))
    sums: cython.double[:, ::1] = result
    first: Size
    for first in range(0, len(weights), 4):
        if len(weights) - first > 2:
            _sum_blocks(maps, weights, first, 4, sums)
        else:
            _sum_blocks(maps, weights, first, 2, sums)
    return result


@cython.cfunc
@cython.inline
def _sum_blocks(
    maps: list, weights: list, first: Size, rows: Size, sums: cython.double[:, ::1]
) -> cython.void:
    """These weights by four maps at a time fill the registers. At the ends, the last one is repeated."""
    block = cython.declare(cython.float[16])
    weight, value = cython.declare(Floats[4]), cython.declare(Floats[4])
    like: Map = weights[0]
    last_weight, last_map = sums.shape[0] - 1, sums.shape[1] - 1
    for k in range(rows):
        weight[k] = _cells_like(like, weights[min(first + k, last_weight)])
    for first_map in range(0, last_map + 1, 4):
        for k in range(4):
            value[k] = _cells_like(like, maps[min(first_map + k, last_map)])
        for k in range(4 * rows):
            block[k] = 0
        for i in range(like.count):
            for k in range(4 * rows):
                block[k] += weight[k // 4][i] * value[k % 4][i]
        for k in range(4 * rows):
            sums[min(first + k // 4, last_weight), min(first_map + k % 4, last_map)] = block[k]


@cython.cfunc
def _blank(rows: Size, columns: Size) -> Map:
    blank: Map = Map.__new__(Map)
    blank.rows, blank.columns, blank.count = rows, columns, rows * columns
    blank.cells = cython.cast(Floats, PyMem_Malloc(4 * blank.count))
    if not blank.cells:
        raise MemoryError
    return blank


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _row(values: Map, y: Size) -> Floats:
    return values.cells + y * values.columns


@cython.cfunc
def _cells_like(values: Map, other: Map) -> Floats:
    if other is None or other.rows != values.rows or other.columns != values.columns:
        raise ValueError("the maps must have the same shape")
    return other.cells


@cython.cfunc
@cython.inline
def _combine(left: Map, operation: Operation, right: object) -> Map:
    out = _blank(left.rows, left.columns)
    if isinstance(right, Map):
        others = _cells_like(left, right)
        for i in range(left.count):
            out.cells[i] = _apply(left.cells[i], operation, others[i])
    else:
        number: cython.float = right
        for i in range(left.count):
            out.cells[i] = _apply(left.cells[i], operation, number)
    return out


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _apply(a: cython.float, operation: Operation, b: cython.float) -> cython.float:
    """The operation is a constant wherever this is inlined, so one line is left of it."""
    if operation == "+":
        return a + b
    if operation == "-":
        return a - b
    if operation == "*":
        return a * b
    if operation == "/":
        return a / b
    return fminf(a, b) if operation == "<" else fmaxf(a, b)


@cython.cfunc
def _with_margins(values: Map, across: Size, down: Size) -> Map:
    """The edges are repeated. A shift of the cells is then a shift along either axis, and loops run long."""
    if not values.count or min(across, down) < 0:
        raise ValueError("an empty map has no edges")
    out = _blank(values.rows + 2 * down, values.columns + 2 * across)
    for y in range(out.rows):
        row = _row(out, y)
        memcpy(row + across, _row(values, max(0, min(y - down, values.rows - 1))), 4 * values.columns)
        first, last = row[across], row[across + values.columns - 1]
        for x in range(across):
            row[x], row[across + values.columns + x] = first, last
    return out


@cython.cfunc
def _smoothed(padded: Map, taps: Map, margin: Size, step: Size, rows: Size) -> Map:
    """Filters along the axis whose cells are `step` apart. Two taps at a time halve the passes."""
    out = _blank(rows, padded.columns)
    memset(out.cells, 0, 4 * out.count)
    middle = padded.cells + margin * step
    for k in range(0, taps.count - 1, 2):
        near, far, inner, outer = taps.cells[k], taps.cells[k + 1], k * step, (k + 1) * step
        for i in range(padded.count - 2 * margin * step):
            out.cells[i] += near * (middle[i - inner] + middle[i + inner]) + far * (
                middle[i - outer] + middle[i + outer]
            )
    return out


@cython.cfunc
def _transposed(values: Map) -> Map:
    out = _blank(values.columns, values.rows)
    for y in range(values.rows):
        row = _row(values, y)
        for x in range(values.columns):
            out.cells[x * values.rows + y] = row[x]
    return out


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _raise_to(row: cython.restrict[Floats], other: Floats, count: Size) -> cython.void:
    for x in range(count):
        row[x] = fmaxf(row[x], other[x])
