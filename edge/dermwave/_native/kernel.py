# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""The fixed-point wavelet packet transform: 16-bit samples, 16-bit taps, 32-bit sums.

This is typed Python that Cython compiles. Its loops are shaped so that gcc vectorises them: tap
counts are constants, rows are padded to whole vectors, and a plane gets its margins once, so that
no loop has to think about borders. `dermwave.wavelets` scales the taps and is the public face.

Taps come as `taps[node, band, k]`. The nodes form the binary tree of one axis: node 0 is the
root, and node n has the low-pass child 2n + 1 and the high-pass child 2n + 2.
"""

import cython

if not cython.compiled:
    raise ImportError("dermwave's kernel is not compiled; run `pip install .`")

import numpy as np
from cython.cimports.libc.stdlib import abs
from cython.cimports.libc.string import memcpy

Size = cython.typedef(cython.Py_ssize_t)
Samples = cython.typedef(cython.pointer[cython.short])
Totals = cython.typedef(cython.pointer[cython.int])

# One level's work: the taps for each axis, and which specialised loop suits them.
Filters = cython.struct(down=Samples, across=Samples, length=cython.int, folded=cython.bint)
# A view of samples. Its rows may be read up to one vector past their end.
Plane = cython.struct(first=Samples, stride=Size, width=Size, height=Size)
# What all nodes share: the root's taps, a row of scratch totals, and the 84 results.
Tree = cython.struct(root=Filters, columns=Totals, sums=cython.pointer[cython.longlong])
# A packet: its place in its level, its node on each axis, and the sample that stands for a
# coefficient of 0, which centring moved in the low-pass bands.
Node = cython.struct(level=cython.int, place=cython.int, down=cython.int, across=cython.int, zero=cython.int)

LENGTHS = (2, 4, 10, 20, 32)
MAX_SIDE = 16384
# A pixel p becomes the sample (p - 128) * 240, which leaves room in 16 bits for the rounding errors
# of every pass. Folded loops add two samples, so they work at half that scale.
SAMPLE_SCALE = 240
_SLACK = 128  # Samples after each buffer, for the loops that overrun a row.


def packet_sums(
    pixels: cython.const[cython.uchar][:, ::1], taps: cython.const[cython.short][:, :, ::1]
) -> np.ndarray:
    """The sums of absolute coefficients of all 84 bands of three periodic levels, as int64."""
    height: Size = pixels.shape[0]
    width: Size = pixels.shape[1]
    if height % 8 or width % 8 or min(height, width) < 8 or max(height, width) > MAX_SIDE:
        raise ValueError(f"a plane's sides must be multiples of 8 up to {MAX_SIDE}, not {width}x{height}")
    filters: Filters = _choose_filters(taps, 7)
    margin: Size = 7 * (filters.length // 2 - 1)
    plane: Plane = _padded_plane(width, height, margin)

    # The padded plane, then one node's four bands for each level: 1 + 1 + 1/4 + 1/16 planes.
    work: cython.short[::1] = np.empty((plane.width + 64) * (plane.height + 4) * 5 // 2 + _SLACK, np.int16)
    columns: cython.int[::1] = np.empty(plane.width + _SLACK, np.intc)
    result = np.empty(84, np.int64)
    sums: cython.longlong[::1] = result
    plane.first = cython.address(work[0])
    scale: cython.short = SAMPLE_SCALE >> filters.folded
    tree: Tree = Tree(filters, cython.address(columns[0]), cython.address(sums[0]))
    with cython.nogil:
        _wrap_around(cython.address(pixels[0, 0]), scale, plane, margin)
        _descend(plane, tree, Node(1, 0, 0, 0, -128 * scale), _end(plane))
    return result * 2 if filters.folded else result


def undecimated(
    planes: cython.const[cython.short][:, :, ::1], taps: cython.const[cython.short][:, :, ::1]
) -> np.ndarray:
    """One level of each plane, mirrored at its edges, as `bands[plane, row, band, column]`.

    The bands are h and v. There is a sample at every corner of a pixel, and padding after each row.
    The planes' values must fit in 15 bits.
    """
    height: Size = planes.shape[1]
    width: Size = planes.shape[2]
    if min(height, width) < 1 or max(height, width) > MAX_SIDE:
        raise ValueError(f"a plane's sides must be from 1 to {MAX_SIDE}, not {width}x{height}")
    filters: Filters = _choose_filters(taps, 1)
    margin: Size = filters.length // 2
    plane: Plane = _padded_plane(width, height, margin)
    pitch: Size = _whole_vectors(plane.width)
    work: cython.short[::1] = np.empty(plane.height * plane.stride + 2 * pitch + _SLACK, np.int16)
    result = np.empty((planes.shape[0], height + 1, 2, pitch), np.int16)
    bands: cython.short[:, :, :, ::1] = result
    plane.first = cython.address(work[0])
    i: Size
    with cython.nogil:
        for i in range(planes.shape[0]):
            _mirror(cython.address(planes[i, 0, 0]), plane, margin)
            _split(plane, filters, 1, _end(plane), cython.address(bands[i, 0, 0, 0]))
    return result


def packet_magnitudes(
    samples: cython.const[cython.short][:, ::1],
    taps: cython.const[cython.short][:, :, ::1],
    scales: cython.const[cython.double][::1],
) -> np.ndarray:
    """The absolute coefficients of the 16 packets of two levels, as float32 `result[band, row, column]`.

    The plane is mirrored at its edges. Its values must fit in 14 bits. Each band is multiplied by its scale.
    """
    height: Size = samples.shape[0]
    width: Size = samples.shape[1]
    if height % 4 or width % 4 or min(height, width) < 4 or max(height, width) > MAX_SIDE:
        raise ValueError(f"a plane's sides must be multiples of 4 up to {MAX_SIDE}, not {width}x{height}")
    if scales.shape[0] != 16:
        raise ValueError("there must be a scale for each of the 16 bands")
    root: Filters = _choose_filters(taps, 3)
    margin: Size = 3 * (root.length // 2 - 1)
    plane: Plane = _padded_plane(width, height, margin)
    work: cython.short[::1] = np.empty((plane.width + 64) * (plane.height + 4) * 5 // 2 + _SLACK, np.int16)
    result = np.empty((16, height // 4, width // 4), np.float32)
    magnitudes: cython.float[:, :, ::1] = result
    plane.first = cython.address(work[0])
    i: cython.int
    j: cython.int
    with cython.nogil:
        _mirror(cython.address(samples[0, 0]), plane, margin)
        parent: Plane = _split_node(plane, root, 0, 0, _end(plane))
        free: Samples = _end(parent)
        for i in range(4):
            band: Plane = _split_node(parent, root, 1 + i % 2, 1 + i // 2, free)
            for j in range(4):
                _store_magnitudes(band, scales[4 * i + j], cython.address(magnitudes[4 * i + j, 0, 0]))
                band.first += band.stride // 4
            parent.first += parent.stride // 4
    return result


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _store_magnitudes(
    band: Plane, scale: cython.float, out: cython.restrict[cython.pointer[cython.float]]
) -> cython.void:
    x: Size
    y: Size
    for y in range(band.height):
        row: Samples = band.first + y * band.stride
        for x in range(band.width):
            out[y * band.width + x] = scale * abs(row[x])


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _split_node(plane: Plane, root: Filters, down: cython.int, across: cython.int, free: Samples) -> Plane:
    """One decimated level into the memory at `free`, with the taps of these nodes."""
    root.down += down * 2 * root.length
    root.across += across * 2 * root.length
    return _split(plane, root, 2, free, free + 2 * plane.width + 64)


@cython.cfunc
def _padded_plane(width: Size, height: Size, margin: Size) -> Plane:
    return Plane(cython.NULL, width + 2 * margin, width + 2 * margin, height + 2 * margin)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _whole_vectors(samples: Size) -> Size:
    return (samples + 7) & ~7


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _mirrored(index: Size, length: Size) -> Size:
    while not 0 <= index < length:
        index = -1 - index if index < 0 else 2 * length - 1 - index
    return index


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _mirror(samples: cython.pointer[cython.const[cython.short]], plane: Plane, margin: Size) -> cython.void:
    """Fills the plane with the samples, mirrored into the margins."""
    width: Size = plane.width - 2 * margin
    x: Size
    y: Size
    for y in range(plane.height):
        row: Samples = plane.first + y * plane.stride + margin
        memcpy(row, samples + _mirrored(y - margin, plane.height - 2 * margin) * width, 2 * width)
        for x in range(margin):
            row[-1 - x] = row[x]
            row[width + x] = row[width - 1 - x]


@cython.cfunc
def _choose_filters(taps: cython.const[cython.short][:, :, ::1], nodes: Size) -> Filters:
    """Checks the taps' shape, and finds the symmetry and the zeros that a loop can make use of."""
    length: cython.int = taps.shape[2]
    if taps.shape[0] < nodes or taps.shape[1] != 2 or taps.shape[2] not in LENGTHS:
        raise ValueError(f"taps must have the shape ({nodes}, 2, one of {LENGTHS})")
    first: Samples = cython.cast(Samples, cython.address(taps[0, 0, 0]))
    symmetric: cython.bint = True
    high_length: cython.int = 2
    node: Size
    k: cython.int
    for node in range(nodes):
        for k in range(length // 2):
            mirror: cython.int = length - 1 - k
            if taps[node, 0, k] != taps[node, 0, mirror] or taps[node, 1, k] != -taps[node, 1, mirror]:
                symmetric = False
            if taps[node, 1, k]:
                high_length = max(high_length, length - 2 * k)
            if length == 2 and not (symmetric and taps[node, 0, 0] == abs(taps[node, 1, 0]) == 1 << 14):
                raise ValueError("a pair of taps must be Haar's")
    return Filters(first, first, length, symmetric and (length <= 4 or (length == 10 and high_length == 2)))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _wrap_around(
    pixels: cython.pointer[cython.const[cython.uchar]], scale: cython.short, plane: Plane, margin: Size
) -> cython.void:
    """Fills the plane with the pixels as samples, repeated periodically into the margins."""
    width: Size = plane.width - 2 * margin
    height: Size = plane.height - 2 * margin
    x: Size
    y: Size
    for y in range(plane.height):
        source = pixels + (y + margin * (height - 1)) % height * width
        row: Samples = plane.first + y * plane.stride + margin
        for x in range(width):
            row[x] = (source[x] - 128) * scale
        for x in range(margin):
            row[width + x] = row[x]
            row[-1 - x] = row[width - 1 - x]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _descend(plane: Plane, tree: Tree, node: Node, free: Samples) -> cython.void:
    """Splits a packet into the memory at `free`, sums its four bands, and splits those."""
    filters: Filters = tree.root
    length: cython.int = filters.length
    zero: cython.int = _pass_constant(node.zero, filters.down + node.down * 2 * length, length)
    zero = _pass_constant(zero, filters.across + node.across * 2 * length, length)
    band: Plane = _split_node(plane, filters, node.down, node.across, free)
    margin: Size = ((1 << (3 - node.level)) - 1) * (length // 2 - 1)
    bands_above: cython.int = ((1 << 2 * node.level) - 4) // 3
    free = _end(band)
    i: cython.int
    for i in range(4):
        place: cython.int = 4 * node.place + i
        tree.sums[bands_above + place] = _absolute_sum(band, margin, zero, filters.folded, tree.columns)
        if node.level < 3:
            down: cython.int = 2 * node.down + 1 + i % 2
            across: cython.int = 2 * node.across + 1 + i // 2
            _descend(band, tree, Node(node.level + 1, place, down, across, zero), free)
        band.first += band.stride // 4
        zero = 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _end(plane: Plane) -> Samples:
    return plane.first + plane.height * plane.stride


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _pass_constant(value: cython.int, taps: Samples, length: cython.int) -> cython.int:
    total: cython.int = 1 << 14
    k: cython.int
    for k in range(length):
        total += taps[k] * value
    return total >> 15


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _absolute_sum(
    band: Plane, margin: Size, zero: cython.short, halved: cython.bint, columns: Totals
) -> cython.longlong:
    """Sums |sample - zero| inside the margins: down the columns first, in whole vectors."""
    width: Size = band.width - 2 * margin
    count: Size = _whole_vectors(width)
    rows: Size = band.height - 2 * margin
    row: Samples = band.first + margin * band.stride + margin
    x: Size
    for x in range(count):
        columns[x] = 0
    while rows >= 4 and halved and zero == 0:  # Four 14-bit magnitudes add up in a 16-bit lane.
        _add_rows(row, band.stride, count, 0, columns, 4)
        row += 4 * band.stride
        rows -= 4
    while rows:
        _add_rows(row, band.stride, count, zero, columns, 1)
        row += band.stride
        rows -= 1
    total: cython.longlong = 0
    for x in range(width):
        total += columns[x]
    return total


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _add_rows(
    row: Samples,
    stride: Size,
    count: Size,
    zero: cython.short,
    columns: cython.restrict[Totals],
    rows: cython.int,
) -> cython.void:
    x: Size
    y: cython.int
    for x in range(count):
        total: cython.ushort = 0
        for y in range(rows):
            total += abs(row[y * stride + x] - zero)
        columns[x] += total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _split(plane: Plane, filters: Filters, step: Size, line: Samples, out: Samples) -> Plane:
    """One level. Returns its first band. A row holds a, h, v and d or, with a step of 1, only h and v."""
    if filters.length == 2:
        return _split_with(plane, filters, step, line, out, 2, 2, True)
    if filters.length == 4 and filters.folded:
        return _split_with(plane, filters, step, line, out, 4, 4, True)
    if filters.length == 4:
        return _split_with(plane, filters, step, line, out, 4, 4, False)
    if filters.length == 10 and filters.folded:
        return _split_with(plane, filters, step, line, out, 10, 2, True)
    if filters.length == 10:
        return _split_with(plane, filters, step, line, out, 10, 10, False)
    if filters.length == 20:
        return _split_with(plane, filters, step, line, out, 20, 20, False)
    return _split_with(plane, filters, step, line, out, 32, 32, False)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _split_with(
    plane: Plane,
    filters: Filters,
    step: Size,
    line: Samples,
    out: Samples,
    length: cython.int,
    high_length: cython.int,
    folded: cython.bint,
) -> Plane:
    pitch: Size = _whole_vectors(plane.width)
    band: Plane = Plane(
        out, 2 * pitch, (plane.width - length) // step + 1, (plane.height - length) // step + 1
    )
    low: Samples = line
    high: Samples = line + pitch
    y: Size
    for y in range(band.height):
        source: Samples = plane.first + step * y * plane.stride
        out = band.first + y * band.stride
        _filter(source, 1, plane.stride, pitch, filters.down, length, high_length, folded, low, high, 3)
        if step == 2:  # The low and the high line lie end to end, so one run across serves both.
            _filter(low, 2, 1, pitch, filters.across, length, high_length, folded, out, out + pitch, 3)
        else:
            _filter(high, 1, 1, pitch, filters.across, length, high_length, folded, out, cython.NULL, 1)
            _filter(
                low, 1, 1, pitch, filters.across, length, high_length, folded, cython.NULL, out + pitch, 2
            )
    return band


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _filter(
    source: Samples,
    step: Size,
    spacing: Size,
    count: Size,
    taps: cython.restrict[Samples],
    length: cython.int,
    high_length: cython.int,
    folded: cython.bint,
    low: cython.restrict[Samples],
    high: cython.restrict[Samples],
    wanted: cython.int,
) -> cython.void:
    """The filters along either axis. Folding halves the multiplications of symmetric taps.

    `wanted` is 1 for the low band alone, 2 for the high one and 3 for both.
    """
    sign: cython.short = 1 if taps[length] > 0 else -1
    i: Size
    k: cython.int
    for i in range(count):
        low_sum: cython.int = 1 << 14
        high_sum: cython.int = 1 << 14
        for k in range(length // 2):
            near: cython.short = source[step * i + spacing * k]
            far: cython.short = source[step * i + spacing * (length - 1 - k)]
            if length == 2:  # Haar's taps are halves, so its sums stay in 16 bits.
                low_sum = cython.cast(cython.short, near + far + 1)
                high_sum = cython.cast(cython.short, sign * (near - far) + 1)
            elif folded:
                low_sum += taps[k] * cython.cast(cython.short, near + far)
                if 2 * k >= length - high_length:
                    high_sum += taps[length + k] * cython.cast(cython.short, near - far)
            else:
                low_sum += taps[k] * near + taps[length - 1 - k] * far
                high_sum += taps[length + k] * near + taps[2 * length - 1 - k] * far
        if wanted & 1:
            low[i] = low_sum >> (1 if length == 2 else 15)
        if wanted & 2:
            high[i] = high_sum >> (1 if length == 2 else 15)
