# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""Changes the size of 8-bit pixels, where Pillow costs several times as much on ARM."""

import cython

if not cython.compiled:
    raise ImportError("dermwave's resampling loops are not compiled; run `pip install .`")

import numpy as np

Size = cython.typedef(cython.Py_ssize_t)
Bytes = cython.typedef(cython.pointer[cython.uchar])
Shorts = cython.typedef(cython.pointer[cython.ushort])
Samples = cython.typedef(cython.pointer[cython.short])
Ints = cython.typedef(cython.pointer[cython.uint])


def resize(rgbx: cython.const[cython.uchar][:, :, ::1], width: Size, height: Size) -> np.ndarray:
    """Four-channel pixels as RGB of another size: area averages to shrink, bilinear to enlarge."""
    if rgbx.shape[2] != 4 or min(rgbx.shape[0], rgbx.shape[1], width, height) < 1:
        raise ValueError("resize needs four channels and no empty side")
    # Only whole rows blend well in vectors, so columns become rows for their turn.
    return _drop_padding(_transpose(_resize_rows(_transpose(_resize_rows(rgbx, height)), width)))


@cython.cfunc
def _resize_rows(rgbx: cython.const[cython.uchar][:, :, ::1], new: cython.longlong) -> np.ndarray:
    old: cython.longlong = rgbx.shape[0]
    length: Size = 4 * rgbx.shape[1]
    result = np.empty((new, rgbx.shape[1], 4), np.uint8)
    out: cython.uchar[:, :, ::1] = result
    scratch: cython.ushort[:, ::1] = np.full((2, length), 64, np.ushort)
    source = cython.cast(Bytes, cython.address(rgbx[0, 0, 0]))
    # In these units an old row is 2 * new thick, and a new row takes in `span`.
    span: cython.longlong = 2 * max(old, new)
    y: Size
    with cython.nogil:
        for y in range(new):
            start: cython.longlong = (2 * y + 1) * old - span // 2
            row: Size = max(start, 0) // (2 * new)
            last: Size = min((start + span - 1) // (2 * new), old - 1)
            carried: Shorts = cython.address(scratch[0, 0])  # Just the half that rounds.
            given: cython.int = 0
            while True:
                # Shares are in 128ths, and rounded as a running total so that they add up.
                due: cython.int = min(128, (128 * ((row + 1) * 2 * new - start) + span // 2) // span)
                if row + 1 >= last:
                    break
                carried = _carry(
                    carried, source + row * length, due - given, length, cython.address(scratch[1, 0])
                )
                given = due
                row += 1
            _blend(
                carried,
                source + row * length,
                due - given,
                source + last * length,
                128 - due,
                length,
                cython.address(out[y, 0, 0]),
            )
    return result


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _carry(carried: Shorts, row: Bytes, share: cython.uchar, length: Size, out: Shorts) -> Shorts:
    x: Size
    for x in range(length):
        out[x] = carried[x] + row[x] * share
    return out


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _blend(
    carried: Shorts,
    upper: Bytes,
    upper_share: cython.uchar,
    lower: Bytes,
    lower_share: cython.uchar,
    length: Size,
    out: cython.restrict[Bytes],
) -> cython.void:
    x: Size
    for x in range(length):
        out[x] = cython.cast(cython.ushort, carried[x] + upper[x] * upper_share + lower[x] * lower_share) >> 7


def remap(pixels: cython.const[cython.uchar][:, :, ::1], rows: tuple, columns: tuple | None) -> np.ndarray:
    """Four-channel pixels as RGB, through a filter for each new row and, if given, each new column.

    Each axis has `(first, shares)`: new line i is the sum of old lines `first[i] + k` times
    `shares[i, k]`, in 128ths. A share may be negative.
    """
    remapped = _remap_rows(pixels, rows[0], rows[1])
    if columns is not None:
        remapped = _transpose(_remap_rows(_transpose(remapped), columns[0], columns[1]))
    return _drop_padding(remapped)


@cython.cfunc
def _remap_rows(
    rgbx: cython.const[cython.uchar][:, :, ::1],
    first: cython.const[cython.int][::1],
    shares: cython.const[cython.short][:, ::1],
) -> np.ndarray:
    y: Size
    if rgbx.shape[2] != 4 or shares.shape[1] != 5 or first.shape[0] != shares.shape[0]:
        raise ValueError("remap needs four channels, and five shares for each line")
    for y in range(first.shape[0]):
        if not 0 <= first[y] <= rgbx.shape[0] - 5:
            raise ValueError("a filter reaches past the edge")
    length: Size = 4 * rgbx.shape[1]
    result = np.empty((first.shape[0], rgbx.shape[1], 4), np.uint8)
    out: cython.uchar[:, :, ::1] = result
    with cython.nogil:
        for y in range(first.shape[0]):
            source = cython.cast(Bytes, cython.address(rgbx[first[y], 0, 0]))
            weights = cython.cast(Samples, cython.address(shares[y, 0]))
            if weights[4]:
                _weigh_rows(source, length, weights, 5, cython.address(out[y, 0, 0]))
            else:  # Nearly every line, when the size hardly changes.
                _weigh_rows(source, length, weights, 4, cython.address(out[y, 0, 0]))
    return result


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _weigh_rows(
    source: Bytes, length: Size, shares: cython.restrict[Samples], taps: Size, out: cython.restrict[Bytes]
) -> cython.void:
    x: Size
    k: Size
    for x in range(length):
        total: cython.short = 64 - 128 * 128  # Centred on mid-grey, so that overshoot fits in 16 bits.
        for k in range(taps):
            total += shares[k] * source[k * length + x]
        level: cython.short = (total >> 7) + 128
        out[x] = max(0, min(level, 255))


def halve_pixels(pixels: cython.const[cython.uchar][:, :, ::1]) -> np.ndarray:
    """The mean of each 2x2 block of three or four channels, as four. An odd last line stands alone."""
    height: Size = pixels.shape[0]
    width: Size = pixels.shape[1]
    if pixels.shape[2] not in (3, 4) or min(height, width) < 1:
        raise ValueError("halve_pixels needs three or four channels and no empty side")
    result = np.empty(((height + 1) // 2, (width + 1) // 2, 4), np.uint8)
    out: cython.uchar[:, :, ::1] = result
    sums: cython.ushort[:, ::1] = np.zeros((width + 1, 4), np.ushort)
    line: Shorts = cython.address(sums[0, 0])
    x: Size
    y: Size
    with cython.nogil:
        for y in range(out.shape[0]):
            upper = cython.cast(Bytes, cython.address(pixels[2 * y, 0, 0]))
            lower = cython.cast(Bytes, cython.address(pixels[min(2 * y + 1, height - 1), 0, 0]))
            if pixels.shape[2] == 3:
                _add_rows(upper, lower, width, 3, line)
            else:
                _add_rows(upper, lower, width, 4, line)
            for x in range(4):
                line[4 * width + x] = line[4 * width - 4 + x]
            _mean_of_pairs(line, out.shape[1], cython.address(out[y, 0, 0]))
    return result


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _add_rows(
    upper: Bytes, lower: Bytes, width: Size, channels: Size, out: cython.restrict[Shorts]
) -> cython.void:
    x: Size
    k: Size
    for x in range(width):
        for k in range(4):
            out[4 * x + k] = upper[channels * x + k] + lower[channels * x + k] if k < channels else 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _mean_of_pairs(line: Shorts, count: Size, out: cython.restrict[Bytes]) -> cython.void:
    x: Size
    k: Size
    for x in range(count):
        for k in range(4):
            out[4 * x + k] = cython.cast(cython.ushort, line[8 * x + k] + line[8 * x + 4 + k] + 2) >> 2


@cython.cfunc
def _transpose(rgbx: cython.uchar[:, :, ::1]) -> np.ndarray:
    height: Size = rgbx.shape[0]
    width: Size = rgbx.shape[1]
    result = np.empty((width, height, 4), np.uint8)
    out: cython.uchar[:, :, ::1] = result
    source = cython.cast(Ints, cython.address(rgbx[0, 0, 0]))
    target = cython.cast(Ints, cython.address(out[0, 0, 0]))
    y: Size = 0
    with cython.nogil:
        while y + 8 <= height:  # Eight rows at a time use the whole of each cache line that they touch.
            _transpose_rows(source + y * width, width, height, 8, target + y)
            y += 8
        _transpose_rows(source + y * width, width, height, height - y, target + y)
    return result


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _transpose_rows(
    source: Ints, width: Size, height: Size, rows: Size, target: cython.restrict[Ints]
) -> cython.void:
    x: Size
    y: Size
    for x in range(width):
        for y in range(rows):
            target[x * height + y] = source[y * width + x]


@cython.cfunc
def _drop_padding(rgbx: cython.uchar[:, :, ::1]) -> np.ndarray:
    result = np.empty((rgbx.shape[0], rgbx.shape[1], 3), np.uint8)
    rgb: cython.uchar[:, :, ::1] = result
    source: Bytes = cython.address(rgbx[0, 0, 0])
    out: Bytes = cython.address(rgb[0, 0, 0])
    i: Size
    channel: Size
    with cython.nogil:
        for i in range(rgb.shape[0] * rgb.shape[1]):
            for channel in range(3):
                out[3 * i + channel] = source[4 * i + channel]
    return result
