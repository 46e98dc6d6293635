# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""Integer loops over whole frames, where Pillow and NumPy cost several times as much on ARM."""

import cython

if not cython.compiled:
    raise ImportError("dermwave's pixel loops are not compiled; run `pip install .`")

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


def luma(rgb: cython.const[cython.uchar][:, :, ::1]) -> np.ndarray:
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


def log_colours(
    rgb: cython.const[cython.uchar][:, :, ::1], logarithms: cython.const[cython.short][::1]
) -> np.ndarray:
    """Lightness, red less green and green less blue, of the logarithms of each 2x2 block's sums.

    Returns int16 `planes[channel, row, column]`. The edges are repeated equally on opposite sides,
    so that both sides are multiples of 4.
    """
    height: Size = rgb.shape[0]
    width: Size = rgb.shape[1]
    if rgb.shape[2] != 3 or min(height, width) < 1 or logarithms.shape[0] <= 4 * 255:
        raise ValueError("log_colours needs three channels, no empty side and a logarithm for each sum")
    rows: Size = (height + 7) // 8 * 4
    columns: Size = (width + 7) // 8 * 4
    result = np.empty((3, rows, columns), np.int16)
    planes: cython.short[:, :, ::1] = result
    sums: cython.ushort[:, ::1] = np.empty((3, 2 * columns), np.ushort)
    top: Size = rows - (height + 1) // 2
    left: Size = columns - (width + 1) // 2
    x: Size
    y: Size
    channel: Size
    with cython.nogil:
        for y in range(rows):
            upper = cython.cast(Bytes, cython.address(rgb[max(0, min(2 * y - top, height - 1)), 0, 0]))
            lower = cython.cast(Bytes, cython.address(rgb[max(0, min(2 * y - top + 1, height - 1)), 0, 0]))
            _add_and_separate(
                upper,
                lower,
                width,
                cython.address(sums[0, left]),
                cython.address(sums[1, left]),
                cython.address(sums[2, left]),
            )
            for channel in range(3):
                line: Shorts = cython.address(sums[channel, 0])
                for x in range(left):
                    line[x] = line[left]
                for x in range(left + width, 2 * columns):
                    line[x] = line[left + width - 1]
                _look_up_pairs(
                    line, columns, cython.address(logarithms[0]), cython.address(planes[channel, y, 0])
                )
            _to_opponents(
                cython.address(planes[0, y, 0]),
                cython.address(planes[1, y, 0]),
                cython.address(planes[2, y, 0]),
                columns,
            )
    return result


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_and_separate(
    upper: Bytes,
    lower: Bytes,
    count: Size,
    red: cython.restrict[Shorts],
    green: cython.restrict[Shorts],
    blue: cython.restrict[Shorts],
) -> cython.void:
    x: Size
    for x in range(count):
        red[x] = upper[3 * x] + lower[3 * x]
        green[x] = upper[3 * x + 1] + lower[3 * x + 1]
        blue[x] = upper[3 * x + 2] + lower[3 * x + 2]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _look_up_pairs(
    line: Shorts, count: Size, table: cython.pointer[cython.const[cython.short]], out: Samples
) -> cython.void:
    x: Size
    k: Size
    for x in range(count):
        out[x] = line[2 * x] + line[2 * x + 1]
    for x in range(count // 4):  # A look-up cannot be vectorised, but it can be unrolled.
        for k in range(4):
            out[4 * x + k] = table[out[4 * x + k]]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _to_opponents(
    first: cython.restrict[Samples],
    second: cython.restrict[Samples],
    third: cython.restrict[Samples],
    count: Size,
) -> cython.void:
    x: Size
    for x in range(count):
        red: cython.short = first[x]
        green: cython.short = second[x]
        blue: cython.short = third[x]
        first[x] = (5 * red + 6 * green + 5 * blue + 8) >> 4
        second[x] = red - green
        third[x] = green - blue


def halve(planes: cython.const[cython.short][:, :, ::1]) -> np.ndarray:
    """Each int16 plane at half the size, through the filter (1, 3, 3, 1). Values must fit in 14 bits.

    Plain block means would alias, and then a shift of a few pixels would change a score.
    """
    height: Size = planes.shape[1]
    width: Size = planes.shape[2]
    if min(height, width) < 2 or height % 2 or width % 2:
        raise ValueError("halve needs even sides")
    result = np.empty((planes.shape[0], height // 2, width // 2), np.int16)
    halves: cython.short[:, :, ::1] = result
    padded: cython.short[::1] = np.empty(width + 2, np.int16)
    line: Samples = cython.address(padded[0])
    i: Size
    x: Size
    y: Size
    with cython.nogil:
        for i in range(planes.shape[0]):
            for y in range(height // 2):
                upper = cython.address(planes[i, 2 * y, 0])
                above = upper - width if y else upper
                below = upper + 2 * width if 2 * y + 2 < height else upper + width
                for x in range(width):
                    line[x + 1] = _weigh(above[x], upper[x], upper[x + width], below[x])
                line[0] = line[1]
                line[width + 1] = line[width]
                out: Samples = cython.address(halves[i, y, 0])
                for x in range(width // 2):
                    out[x] = _weigh(line[2 * x], line[2 * x + 1], line[2 * x + 2], line[2 * x + 3])
    return result


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _weigh(a: cython.short, b: cython.short, c: cython.short, d: cython.short) -> cython.short:
    """(a + 3b + 3c + d) / 8, in steps that stay in 16 bits."""
    inner: cython.short = b + c
    rest: cython.short = cython.cast(cython.short, a + d - inner) >> 2
    return cython.cast(cython.short, inner + rest + 1) >> 1
