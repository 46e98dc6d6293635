# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""Operations on small float32 maps, which NumPy lacks or is slow at."""

import cython

if not cython.compiled:
    raise ImportError("dermwave's map operations are not compiled; run `pip install .`")

import numpy as np
from cython.cimports.libc.math import exp, fmaxf, fminf

Size = cython.typedef(cython.Py_ssize_t)
Floats = cython.typedef(cython.pointer[cython.float])


def blur(values, sigma: cython.float):
    """A Gaussian blur, with the edges repeated."""
    return _blur_down(_blur_down(values.T, sigma).T, sigma)


@cython.cfunc
def _blur_down(values, sigma: cython.float):
    source: cython.const[cython.float][:, ::1] = np.ascontiguousarray(values)
    result = np.zeros((source.shape[0], source.shape[1]), np.float32)
    out: cython.float[:, ::1] = result
    reach: Size = cython.cast(Size, 3 * sigma) + 1
    total: cython.float = 0
    k: Size
    x: Size
    y: Size
    for k in range(-reach, reach + 1):
        total += exp(-0.5 * k * k / (sigma * sigma))
    for k in range(reach + 1):
        weight: cython.float = exp(-0.5 * k * k / (sigma * sigma)) / (total if k else 2 * total)
        for y in range(out.shape[0]):
            above = cython.address(source[max(y - k, 0), 0])
            below = cython.address(source[min(y + k, out.shape[0] - 1), 0])
            row: Floats = cython.address(out[y, 0])
            for x in range(out.shape[1]):
                row[x] += weight * (above[x] + below[x])
    return result


def fill_between(values):
    """The map with its valleys filled: once along each row, and once along each column."""
    return _fill_down(values.T).T, _fill_down(values)


@cython.cfunc
def _fill_down(values):
    from_top, from_bottom = np.array(values, order="C"), np.array(values, order="C")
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


def grow(seeds: cython.const[cython.float][:, ::1], limit: cython.const[cython.float][:, ::1]):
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
    x: Size
    y: Size
    while changed or sweeps < 2:  # Down and to the right, then back, until nothing changes.
        changed = False
        for y in range(height):
            at: Size = y if way > 0 else height - 1 - y
            first: Size = 0 if way > 0 else width - 1
            cell: Floats = cython.address(grown[at + 1, first + 1])
            most = cython.address(limit[at, first])
            for x in range(width):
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
    """Weighted quantiles, at rising shares, of values between -4 and 4, from a fine histogram."""
    if values.shape[0] != weights.shape[0] or values.shape[1] != weights.shape[1]:
        raise ValueError("the values and the weights must have the same shape")
    histogram: cython.float[::1] = np.zeros(1024, np.float32)
    value = cython.address(values[0, 0])
    weight = cython.address(weights[0, 0])
    total: cython.double = 0
    i: Size
    for i in range(values.shape[0] * values.shape[1]):
        histogram[cython.cast(cython.int, value[i] * 128 + 512) & 1023] += weight[i]
    for i in range(1024):
        total += histogram[i]
    found = []
    below: cython.double = 0
    i = 0
    for share in shares:
        wanted: cython.double = share * total
        while i < 1023 and below + histogram[i] <= wanted:
            below += histogram[i]
            i += 1
        found.append((i - 512 + (wanted - below) / (histogram[i] + 1e-30)) / 128)
    return found
