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


def log_colours_of_pixels(
    rgb: cython.const[cython.uchar][:, :, ::1], logarithms: cython.const[cython.short][::1]
) -> np.ndarray:
    """As `log_colours`, for pixels that are already the means of their blocks."""
    if (
        rgb.shape[2] != 3
        or rgb.shape[0] % 4
        or rgb.shape[1] % 4
        or min(rgb.shape[0], rgb.shape[1]) < 4
        or logarithms.shape[0] < 256
    ):
        raise ValueError("log_colours_of_pixels needs RGB, sides that are multiples of 4, and 256 logarithms")
    result = np.empty((3, rgb.shape[0], rgb.shape[1]), np.int16)
    planes: cython.short[:, :, ::1] = result
    count: Size = rgb.shape[0] * rgb.shape[1]
    red: Samples = cython.address(planes[0, 0, 0])
    with cython.nogil:
        _look_up_pixels(
            cython.address(rgb[0, 0, 0]),
            count,
            cython.address(logarithms[0]),
            red,
            red + count,
            red + 2 * count,
        )
        _to_opponents(red, red + count, red + 2 * count, count)
    return result


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _look_up_pixels(
    rgb: cython.pointer[cython.const[cython.uchar]],
    count: Size,
    table: cython.pointer[cython.const[cython.short]],
    red: Samples,
    green: Samples,
    blue: Samples,
) -> cython.void:
    k: Size
    for _ in range(count // 16):
        for k in range(16):
            red[k], green[k], blue[k] = table[rgb[3 * k]], table[rgb[3 * k + 1]], table[rgb[3 * k + 2]]
        rgb, red, green, blue = rgb + 48, red + 16, green + 16, blue + 16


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


def close(planes: cython.const[cython.short][:, :, ::1]) -> np.ndarray:
    """Each plane's morphological closing by a 3x3 square: lines under three samples wide lose their dark."""
    height: Size = planes.shape[1]
    width: Size = planes.shape[2]
    if min(height, width) < 1:
        raise ValueError("a plane cannot be empty")
    result = np.empty((planes.shape[0], height, width), np.int16)
    closed: cython.short[:, :, ::1] = result
    work: cython.short[::1] = np.empty((height + 1) * width + 2, np.int16)
    dilated: Samples = cython.address(work[0])
    line: Samples = dilated + height * width
    i: Size
    for i in range(planes.shape[0]):
        _spread(cython.cast(Samples, cython.address(planes[i, 0, 0])), height, width, True, line, dilated)
        _spread(dilated, height, width, False, line, cython.address(closed[i, 0, 0]))
    return result


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _spread(
    plane: Samples,
    height: Size,
    width: Size,
    highest: cython.bint,
    line: cython.restrict[Samples],
    out: Samples,
) -> cython.void:
    """The highest or the lowest of each sample's 3x3 square."""
    x: Size
    y: Size
    for y in range(height):
        row: Samples = plane + y * width
        above: Samples = row - width if y else row
        below: Samples = row + width if y + 1 < height else row
        for x in range(width):
            line[x + 1] = max(above[x], row[x], below[x]) if highest else min(above[x], row[x], below[x])
        line[0], line[width + 1] = line[1], line[width]
        for x in range(width):
            out[y * width + x] = (
                max(line[x], line[x + 1], line[x + 2]) if highest else min(line[x], line[x + 1], line[x + 2])
            )


def distances_from(lines: cython.const[cython.uchar][:, :, ::1], colour: tuple, cap: cython.uchar) -> tuple:
    """How far each of `lines[line, pixel, RGBX]` is from a colour, in the channel that differs most.

    Also gives each line's sum of those distances, capped, and its highest channel.
    """
    if lines.shape[2] != 4:
        raise ValueError("distances_from needs four channels")
    distances, sums = (
        np.empty((lines.shape[0], lines.shape[1]), np.uint8),
        np.empty((2, lines.shape[0]), np.intc),
    )
    out: cython.uchar[:, ::1] = distances
    of_lines: cython.int[:, ::1] = sums
    red: cython.uchar = colour[0]
    green: cython.uchar = colour[1]
    blue: cython.uchar = colour[2]
    x: Size
    y: Size
    for y in range(lines.shape[0]):
        pixel, row = cython.address(lines[y, 0, 0]), cython.address(out[y, 0])
        total: cython.int = 0
        highest: cython.uchar = 0
        for x in range(lines.shape[1]):
            r: cython.uchar = pixel[4 * x]
            g: cython.uchar = pixel[4 * x + 1]
            b: cython.uchar = pixel[4 * x + 2]
            distance: cython.uchar = max(_apart(r, red), _apart(g, green), _apart(b, blue))
            row[x], total, highest = distance, total + min(distance, cap), max(highest, r, g, b)
        of_lines[0, y], of_lines[1, y] = total, highest
    return distances, sums[0], sums[1]


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _apart(a: cython.uchar, b: cython.uchar) -> cython.uchar:
    return max(a, b) - min(a, b)
