# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""Integer loops over whole frames, where Pillow and NumPy cost several times as much on ARM."""

import cython

if not cython.compiled:
    raise ImportError("dermwave's pixel loops are not compiled; run `pip install .`")

import numpy as np

Size = cython.typedef(cython.Py_ssize_t)
Bytes = cython.typedef(cython.pointer[cython.uchar])
Shorts = cython.typedef(cython.pointer[cython.ushort])
Ints = cython.typedef(cython.pointer[cython.uint])


def resize(rgbx: cython.const[cython.uchar][:, :, ::1], width: Size, height: Size):
    """Four-channel pixels as RGB of another size: area averages to shrink, bilinear to enlarge."""
    if rgbx.shape[2] != 4 or min(rgbx.shape[0], rgbx.shape[1], width, height) < 1:
        raise ValueError("resize needs four channels and no empty side")
    # Only whole rows blend well in vectors, so columns become rows for their turn.
    return _drop_padding(_transpose(_resize_rows(_transpose(_resize_rows(rgbx, height)), width)))


@cython.cfunc
def _resize_rows(rgbx: cython.const[cython.uchar][:, :, ::1], new: cython.longlong):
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


@cython.cfunc
def _transpose(rgbx: cython.uchar[:, :, ::1]):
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
def _drop_padding(rgbx: cython.uchar[:, :, ::1]):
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


def luma(rgb: cython.const[cython.uchar][:, :, ::1]):
    """The ITU-R BT.601 luma of RGB pixels, as uint8."""
    if rgb.shape[2] != 3:
        raise ValueError("luma needs three channels")
    result = np.empty((rgb.shape[0], rgb.shape[1]), np.uint8)
    plane: cython.uchar[:, ::1] = result
    source = cython.address(rgb[0, 0, 0])
    out = cython.address(plane[0, 0])
    i: Size
    with cython.nogil:
        for i in range(rgb.shape[0] * rgb.shape[1]):
            out[i] = (
                cython.cast(
                    cython.ushort, 77 * source[3 * i] + 150 * source[3 * i + 1] + 29 * source[3 * i + 2] + 128
                )
                >> 8
            )
    return result
