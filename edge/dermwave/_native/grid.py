# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""Operations on small float32 maps, which NumPy lacks or is slow at."""

import cython

if not cython.compiled:
    raise ImportError("dermwave's map operations are not compiled; run `pip install .`")

import numpy as np
from cython.cimports.libc.math import expf, fabsf, fmaxf, fminf, sqrtf
from cython.cimports.libc.string import memcpy

Size = cython.typedef(cython.Py_ssize_t)
Floats = cython.typedef(cython.pointer[cython.float])


def ramp(values: cython.const[cython.float][:, ::1], start: cython.float, end: cython.float) -> np.ndarray:
    """A soft threshold: 0 up to `start` and 1 from `end`. Hard ones make scores jump."""
    result = np.empty((values.shape[0], values.shape[1]), np.float32)
    out: cython.float[:, ::1] = result
    slope: cython.float = 1 / (end - start)
    source, target = cython.address(values[0, 0]), cython.address(out[0, 0])
    i: Size
    for i in range(values.shape[0] * values.shape[1]):
        target[i] = fminf(fmaxf((source[i] - start) * slope, 0), 1)
    return result


def positive(values: cython.const[cython.float][:, ::1]) -> np.ndarray:
    """The values, with 0 for the negative ones."""
    result = np.empty((values.shape[0], values.shape[1]), np.float32)
    out: cython.float[:, ::1] = result
    source, target = cython.address(values[0, 0]), cython.address(out[0, 0])
    i: Size
    for i in range(values.shape[0] * values.shape[1]):
        target[i] = fmaxf(source[i], 0)
    return result


def polar(
    across: cython.const[cython.float][:, ::1],
    down: cython.const[cython.float][:, ::1],
    blunting: cython.float,
) -> tuple:
    """Each point's distance, and `harmonics[k - 1]`: the cosine and sine of k times its angle, up to 4.

    `blunting` is added to the squared distance, so that the angles fade out near the origin.
    """
    if across.shape[0] != down.shape[0] or across.shape[1] != down.shape[1]:
        raise ValueError("the offsets must have the same shape")
    result = np.empty((9, across.shape[0], across.shape[1]), np.float32)
    out: cython.float[:, :, ::1] = result
    count: Size = across.shape[0] * across.shape[1]
    x, y = cython.address(across[0, 0]), cython.address(down[0, 0])
    distance: Floats = cython.address(out[0, 0, 0])
    cosine: Floats = distance + count
    sine: Floats = cosine + count
    i: Size
    for i in range(count):
        distance[i] = sqrtf(x[i] * x[i] + y[i] * y[i] + blunting)
    for i in range(count):
        cosine[i], sine[i] = x[i] / distance[i], y[i] / distance[i]
    for i in range(count):  # Chebyshev's recurrence, from 1 and 0.
        cosine[2 * count + i], sine[2 * count + i] = 2 * cosine[i] * cosine[i] - 1, 2 * cosine[i] * sine[i]
    for i in range(4, 8):
        _recur(cosine, cosine + (i - 2) * count, cosine + (i - 4) * count, count, cosine + i * count)
    return result[0], result[1:].reshape(4, 2, across.shape[0], across.shape[1])


@cython.cfunc
def _recur(
    cosine: Floats, last: Floats, before: Floats, count: Size, out: cython.restrict[Floats]
) -> cython.void:
    i: Size
    for i in range(count):
        out[i] = 2 * cosine[i] * last[i] - before[i]


def curvature(
    plane: cython.const[cython.short][:, ::1], step: Size, weights: cython.const[cython.float][:, :]
) -> float:
    """The weighted sum of the Laplacian's magnitude at every `step`-th sample, from the second on."""
    if (
        step < 1
        or (weights.shape[0] - 1) * step + 2 >= plane.shape[0]
        or (weights.shape[1] - 1) * step + 2 >= plane.shape[1]
    ):
        raise ValueError("the weights reach past the plane")
    result: cython.float = 0
    width: Size = plane.shape[1]
    x: Size
    y: Size
    for y in range(weights.shape[0]):
        at = cython.address(plane[y * step + 1, 1])
        for x in range(weights.shape[1]):
            result += weights[y, x] * fabsf(at[-1] + at[1] + at[-width] + at[width] - 4 * at[0])
            at += step
    return result


def total(values: cython.const[cython.float][:, ::1]) -> float:
    source = cython.address(values[0, 0])
    result: cython.float = 0
    i: Size
    for i in range(values.shape[0] * values.shape[1]):
        result += source[i]
    return result


def weighted_sums(
    maps: cython.const[cython.float][:, :, ::1], weights: cython.const[cython.float][:, :, ::1]
) -> np.ndarray:
    """`sums[weight, map]` as float64. At this size BLAS spends more on packing than on sums."""
    if maps.shape[1] != weights.shape[1] or maps.shape[2] != weights.shape[2]:
        raise ValueError("the maps and the weights must have the same shape")
    result = np.empty((weights.shape[0], maps.shape[0]))
    sums: cython.double[:, ::1] = result
    # Three weights by six maps at a time fill the registers. At the ends, the last one is repeated.
    block = cython.declare(cython.float[18])
    weight = cython.declare(cython.pointer[cython.const[cython.float]][3])
    value = cython.declare(cython.pointer[cython.const[cython.float]][6])
    first_weight: Size
    first_map: Size
    i: Size
    k: Size
    for first_weight in range(0, weights.shape[0], 3):
        for first_map in range(0, maps.shape[0], 6):
            for k in range(18):
                weight[k // 6] = cython.address(
                    weights[min(first_weight + k // 6, weights.shape[0] - 1), 0, 0]
                )
                value[k % 6] = cython.address(maps[min(first_map + k % 6, maps.shape[0] - 1), 0, 0])
                block[k] = 0
            for i in range(maps.shape[1] * maps.shape[2]):
                for k in range(18):
                    block[k] += weight[k // 6][i] * value[k % 6][i]
            for k in range(18):
                sums[
                    min(first_weight + k // 6, weights.shape[0] - 1),
                    min(first_map + k % 6, maps.shape[0] - 1),
                ] = block[k]
    return result


def edge_length(mask: cython.const[cython.float][:, ::1]) -> float:
    """The length of a soft mask's boundary, in cells."""
    length: cython.float = 0
    x: Size
    y: Size
    for y in range(mask.shape[0] - 1):
        for x in range(mask.shape[1] - 1):
            falling: cython.float = mask[y + 1, x + 1] - mask[y, x]
            rising: cython.float = mask[y + 1, x] - mask[y, x + 1]
            length += sqrtf(falling * falling + rising * rising)
    return length / 2**0.5


def blur(values: cython.float[:, ::1], sigma: cython.float) -> np.ndarray:
    """A Gaussian blur, with the edges repeated."""
    reach: Size = cython.cast(Size, 2.5 * sigma) + 1
    weights: cython.float[::1] = np.zeros(reach + 2, np.float32)
    whole: cython.float = 0
    k: Size
    for k in range(reach + 1):
        weights[k] = expf(-0.5 * k * k / (sigma * sigma)) * (1 if k else 0.5)
        whole += 2 * weights[k]
    # With margins, a shift of the flat array is a shift along either axis, and loops run long.
    margin: Size = reach | 1
    padded: cython.float[:, ::1] = _with_margins(values, margin)
    height: Size = values.shape[0]
    stride: Size = padded.shape[1]
    passes = np.zeros((2, height, stride), np.float32)
    out: cython.float[:, :, ::1] = passes
    near: cython.float
    far: cython.float
    for k in range(0, reach + 1, 2):
        near, far = weights[k] / whole, weights[k + 1] / whole
        _add_pairs(
            cython.address(padded[margin, 0]),
            k,
            stride,
            near,
            far,
            height * stride,
            cython.address(out[0, 0, 0]),
        )
    for k in range(0, reach + 1, 2):
        near, far = weights[k] / whole, weights[k + 1] / whole
        _add_pairs(
            cython.address(out[0, 0, margin]),
            k,
            1,
            near,
            far,
            height * stride - 2 * margin,
            cython.address(out[1, 0, 0]),
        )
    return passes[1, :, : values.shape[1]].copy()


@cython.cfunc
def _add_pairs(
    middle: Floats,
    k: Size,
    step: Size,
    near: cython.float,
    far: cython.float,
    count: Size,
    out: cython.restrict[Floats],
) -> cython.void:
    """The cells k and k + 1 steps away on each side. Two taps at a time halve the passes over `out`."""
    inner: Size = k * step
    outer: Size = inner + step
    i: Size
    for i in range(count):
        out[i] += near * (middle[i - inner] + middle[i + inner]) + far * (
            middle[i - outer] + middle[i + outer]
        )


@cython.cfunc
def _with_margins(values: cython.float[:, ::1], margin: Size) -> np.ndarray:
    height: Size = values.shape[0]
    width: Size = values.shape[1]
    if min(height, width) < 1 or margin < 0:
        raise ValueError("a map cannot be empty")
    result = np.empty((height + 2 * margin, width + 2 * margin), np.float32)
    padded: cython.float[:, ::1] = result
    x: Size
    y: Size
    for y in range(height + 2 * margin):
        row = cython.address(padded[y, 0])
        memcpy(row + margin, cython.address(values[max(0, min(y - margin, height - 1)), 0]), 4 * width)
        first, last = row[margin], row[margin + width - 1]
        for x in range(margin):
            row[x], row[margin + width + x] = first, last
    return result


def erode(values: cython.float[:, ::1], reach: Size) -> np.ndarray:
    """The least value within `reach` cells along each axis."""
    padded: cython.float[:, ::1] = _with_margins(values, reach)
    stride: Size = padded.shape[1]
    cells = cython.address(padded[0, 0])
    count: Size = padded.shape[0] * stride
    distance: Size
    i: Size
    for distance in (stride, 1):
        for _ in range(2 * reach):  # Each pass widens the window by one cell.
            count -= distance
            for i in range(count):
                cells[i] = min(cells[i], cells[i + distance])
    return np.asarray(padded)[: values.shape[0], : values.shape[1]].copy()


def fill_between(values: np.ndarray) -> tuple:
    """The map with its valleys filled: once along each row, and once along each column."""
    return np.ascontiguousarray(_fill_down(values.T).T), _fill_down(values)


@cython.cfunc
def _fill_down(values: np.ndarray) -> np.ndarray:
    from_top = np.array(values, order="C")
    from_bottom = from_top.copy()
    falling: cython.float[:, ::1] = from_top
    rising: cython.float[:, ::1] = from_bottom
    last: Size = falling.shape[0] - 1
    y: Size
    for y in range(last):
        _raise_to(cython.address(falling[y + 1, 0]), cython.address(falling[y, 0]), falling.shape[1])
        _raise_to(
            cython.address(rising[last - y - 1, 0]), cython.address(rising[last - y, 0]), rising.shape[1]
        )
    return np.minimum(from_top, from_bottom)


@cython.cfunc
@cython.inline
def _raise_to(row: cython.restrict[Floats], other: Floats, count: Size) -> cython.void:
    x: Size
    for x in range(count):
        row[x] = max(row[x], other[x])


def grow(seeds: cython.const[cython.float][:, ::1], limit: cython.const[cython.float][:, ::1]) -> np.ndarray:
    """Spreads the seeds' values to their neighbours for as long as they stay under `limit`.

    This is morphological reconstruction. Unlike picking one component, it changes only a little
    when the photo does.
    """
    height: Size = limit.shape[0]
    width: Size = limit.shape[1]
    if seeds.shape[0] != height or seeds.shape[1] != width:
        raise ValueError("the seeds and the limit must have the same shape")
    bordered = np.zeros((height + 2, width + 2), np.float32)
    bordered[1 : height + 1, 1 : width + 1] = np.minimum(seeds, limit)
    grown: cython.float[:, ::1] = bordered
    changed: cython.bint = True
    way: Size = 1
    sweeps: Size = 0
    y: Size
    while changed or sweeps < 2:  # Down and to the right, then back, until nothing changes.
        changed = False
        for y in range(height):
            at: Size = y if way > 0 else height - 1 - y
            first: Size = 0 if way > 0 else width - 1
            cell: Floats = cython.address(grown[at + 1, first + 1])
            most = cython.address(limit[at, first])
            for _ in range(width):
                if cell[0] < most[0]:
                    value: cython.float = fminf(fmaxf(cell[-way], cell[-way * (width + 2)]), most[0])
                    if value > cell[0]:
                        cell[0] = value
                        changed = True
                cell += way
                most += way
        way = -way
        sweeps += 1
    return bordered[1 : height + 1, 1 : width + 1].copy()


def quantiles(
    values: cython.const[cython.float][:, ::1], weights: cython.const[cython.float][:, ::1], shares: tuple
) -> list:
    """Weighted quantiles, at rising shares, from a fine histogram that clips at -4 and 4."""
    if values.shape[0] != weights.shape[0] or values.shape[1] != weights.shape[1]:
        raise ValueError("the values and the weights must have the same shape")
    histogram: cython.float[::1] = np.zeros(1024, np.float32)
    value = cython.address(values[0, 0])
    weight = cython.address(weights[0, 0])
    whole: cython.float = 0
    i: Size
    for i in range(values.shape[0] * values.shape[1]):
        histogram[max(0, min(cython.cast(cython.int, value[i] * 128 + 512), 1023))] += weight[i]
    for i in range(1024):
        whole += histogram[i]
    found = []
    below: cython.double = 0
    i = 0
    for share in shares:
        wanted: cython.double = share * whole
        while i < 1023 and below + histogram[i] <= wanted:
            below += histogram[i]
            i += 1
        found.append((i - 512 + (wanted - below) / (histogram[i] + 1e-30)) / 128)
    return found
