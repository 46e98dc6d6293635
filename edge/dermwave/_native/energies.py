# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""Turns wavelet details into local energies, averaged over the cells of a grid.

The two details at a pixel's four corners give its slope and, by a Haar step, its curvature.
Curvature tells dots from holes and from lines, which plain magnitudes cannot. Which of the first two
is "dark" depends on the sign that the wavelet gives its details.
"""

import cython

if not cython.compiled:
    raise ImportError("dermwave's energy loops are not compiled; run `pip install .`")

import numpy as np
from cython.cimports.libc.math import fabsf, fmaxf, sqrtf

Size = cython.typedef(cython.Py_ssize_t)
Samples = cython.typedef(cython.pointer[cython.const[cython.short]])
Floats = cython.typedef(cython.pointer[cython.float])
# The gradient, and the Hessian as its trace, xx + yy, and its traceless part, xx - yy and 2 xy.
Derivatives = cython.struct(
    dx=cython.float, dy=cython.float, laplacian=cython.float, xx_less_yy=cython.float, twice_xy=cython.float
)
# Running sums down a column of pixels.
Lightness = cython.struct(
    slope=cython.float,
    curvature=cython.float,
    anisotropy=cython.float,
    dots=cython.float,
    holes=cython.float,
    square=cython.float,
    signed_square=cython.float,
    slope_squared=cython.float,
    dx_squared=cython.float,
    dx_dy=cython.float,
)
Colour = cython.struct(
    slope=cython.float,
    curvature=cython.float,
    with_slope=cython.float,
    with_curvature=cython.float,
    with_laplacian=cython.float,
)


def cell_energies(bands: cython.const[cython.short][:, :, :, ::1], cell: Size, columns: Size) -> np.ndarray:
    """`sums[energy, row, column]` over cells of `cell` x `cell` pixels, from `undecimated_bands`.

    Ten energies of the first plane come first, then five of each other plane, in the order in
    which `_lightness_down` and `_colour_down` write them.
    """
    planes: Size = bands.shape[0]
    rows: Size = (bands.shape[1] - 1) // max(cell, 1)
    pitch: Size = bands.shape[3]
    if cell not in (1, 2, 4) or planes < 1 or bands.shape[2] != 2 or not 0 < columns * cell < pitch:
        raise ValueError("the bands do not cover the cells")
    result = np.empty((5 + 5 * planes, rows, columns), np.float32)
    sums: cython.float[:, :, ::1] = result
    plane: Size
    row: Size
    left: Size
    with cython.nogil:
        for row in range(rows):
            for left in range(0, columns * cell, 288):
                count: Size = min(288, columns * cell - left)
                lightness: Samples = cython.address(bands[0, row * cell, 0, left])
                for plane in range(planes):
                    corners: Samples = cython.address(bands[plane, row * cell, 0, left])
                    out: Floats = cython.address(sums[5 + 5 * plane if plane else 0, row, left // cell])
                    if cell == 4:
                        _sum_cells(corners, lightness, pitch, 4, count, out, rows * columns)
                    elif cell == 2:
                        _sum_cells(corners, lightness, pitch, 2, count, out, rows * columns)
                    else:
                        _sum_cells(corners, lightness, pitch, 1, count, out, rows * columns)
    return result


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _derivatives(corner: Samples, pitch: Size) -> Derivatives:
    """Half of each first and second derivative, up to the sign that the wavelet gives them all."""
    h: Samples = corner
    v: Samples = corner + pitch
    below: Size = 2 * pitch
    left: cython.short = v[0] + v[below]
    right: cython.short = v[1] + v[below + 1]
    upper: cython.short = h[0] + h[1]
    lower: cython.short = h[below] + h[below + 1]
    xx: cython.short = right - left
    yy: cython.short = lower - upper
    xy: cython.short = v[below] - v[0] + v[below + 1] - v[1] + h[1] - h[0] + h[below + 1] - h[below]
    return Derivatives(left + right, upper + lower, xx + yy, xx - yy, xy)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _sum_cells(
    corners: Samples, lightness: Samples, pitch: Size, cell: Size, count: Size, out: Floats, stride: Size
) -> cython.void:
    """One row of cells, from `count` columns of one plane: first down each column, then across."""
    # Each energy has a row of 288. The constant length shows gcc that rows never overlap.
    tile = cython.declare(cython.float[2880])
    if corners == lightness:
        _lightness_down(corners, pitch, cell, count, tile)
    else:
        _colour_down(corners, lightness, pitch, cell, count, tile)
    energy: Size
    for energy in range(10 if corners == lightness else 5):
        _sum_across(tile + 288 * energy, cell, count // cell, out + energy * stride)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _lightness_down(
    corners: Samples, pitch: Size, cell: Size, count: Size, out: cython.restrict[Floats]
) -> cython.void:
    """With L the Laplacian, dark is 2 max(L, 0) and light is 2 max(-L, 0)."""
    x: Size
    y: Size
    for x in range(count):
        sums: Lightness = Lightness(0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
        for y in range(cell):
            at: Derivatives = _derivatives(corners + 2 * pitch * y + x, pitch)
            slope_squared: cython.float = at.dx * at.dx + at.dy * at.dy
            anisotropy: cython.float = sqrtf(at.xx_less_yy * at.xx_less_yy + at.twice_xy * at.twice_xy)
            sums.slope += sqrtf(slope_squared)
            sums.curvature += fabsf(at.laplacian)
            sums.anisotropy += anisotropy
            sums.dots += fmaxf(at.laplacian, anisotropy)
            sums.holes += fmaxf(-at.laplacian, anisotropy)
            sums.square += at.laplacian * at.laplacian
            sums.signed_square += at.laplacian * fabsf(at.laplacian)
            sums.slope_squared += slope_squared
            sums.dx_squared += at.dx * at.dx
            sums.dx_dy += at.dx * at.dy
        out[x] = sums.slope
        out[x + 288] = sums.curvature
        out[x + 2 * 288] = sums.anisotropy
        out[x + 3 * 288] = 2 * (sums.dots - sums.anisotropy)  # 2 max(L - anisotropy, 0)
        out[x + 4 * 288] = 2 * (sums.holes - sums.anisotropy)
        out[x + 5 * 288] = 2 * (sums.square + sums.signed_square)  # dark^2
        out[x + 6 * 288] = 2 * (sums.square - sums.signed_square)  # light^2
        out[x + 7 * 288] = sums.slope_squared
        out[x + 8 * 288] = 2 * sums.dx_squared - sums.slope_squared  # dx^2 - dy^2
        out[x + 9 * 288] = sums.dx_dy


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _colour_down(
    corners: Samples, lightness: Samples, pitch: Size, cell: Size, count: Size, out: cython.restrict[Floats]
) -> cython.void:
    x: Size
    y: Size
    for x in range(count):
        sums: Colour = Colour(0, 0, 0, 0, 0)
        for y in range(cell):
            at: Derivatives = _derivatives(corners + 2 * pitch * y + x, pitch)
            grey: Derivatives = _derivatives(lightness + 2 * pitch * y + x, pitch)
            sums.slope += sqrtf(at.dx * at.dx + at.dy * at.dy)
            sums.curvature += fabsf(at.laplacian)
            sums.with_slope += at.dx * grey.dx + at.dy * grey.dy
            sums.with_curvature += at.laplacian * fabsf(grey.laplacian)
            sums.with_laplacian += at.laplacian * grey.laplacian
        out[x] = sums.slope
        out[x + 288] = sums.curvature
        out[x + 2 * 288] = sums.with_slope
        out[x + 3 * 288] = sums.with_curvature + sums.with_laplacian  # L times the lightness's dark
        out[x + 4 * 288] = sums.with_curvature - sums.with_laplacian


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _sum_across(line: Floats, cell: Size, count: Size, out: cython.restrict[Floats]) -> cython.void:
    x: Size
    k: Size
    for x in range(count):
        total: cython.float = 0
        for k in range(cell):
            total += line[cell * x + k]
        out[x] = total


def describe(
    sums: cython.const[cython.float][:, :, ::1],
    doubled_angle: cython.const[cython.float][:, :, ::1],
    pixels: cython.float,
    faint: cython.float,
) -> np.ndarray:
    """Turns `cell_energies` into strengths and ratios: eight for lightness, then five for each colour.

    `doubled_angle` holds the cosine and sine of twice each cell's angle about a centre.
    A contrast of `faint` counts as noise, which keeps the ratios calm where the image is smooth.
    """
    if (
        sums.shape[0] < 10
        or sums.shape[0] % 5
        or doubled_angle.shape[0] != 2
        or doubled_angle.shape[1] != sums.shape[1]
        or doubled_angle.shape[2] != sums.shape[2]
    ):
        raise ValueError("the sums and the angles do not match")
    cells: Size = sums.shape[1] * sums.shape[2]
    result = np.empty((sums.shape[0] - 2, sums.shape[1], sums.shape[2]), np.float32)
    maps: cython.float[:, :, ::1] = result
    noise: cython.float = pixels * faint
    noise_squared: cython.float = 2.5 * pixels * faint * faint
    slope, laplacian, anisotropy = _first(sums, 0), _first(sums, 1), _first(sums, 2)
    dots, holes, dark, light = _first(sums, 3), _first(sums, 4), _first(sums, 5), _first(sums, 6)
    slope_squared, along, across = _first(sums, 7), _first(sums, 8), _first(sums, 9)
    cosine, sine = _first(doubled_angle, 0), _first(doubled_angle, 1)
    out: Floats = cython.address(maps[0, 0, 0])
    i: Size
    plane: Size
    _strength(slope, noise, cells, out)
    _strength(laplacian, noise, cells, out + cells)
    for i in range(cells):
        out[2 * cells + i] = anisotropy[i] / (laplacian[i] + anisotropy[i] + noise)
    _root_share(dots, laplacian, anisotropy, noise, cells, out + 3 * cells)
    _root_share(holes, laplacian, anisotropy, noise, cells, out + 4 * cells)
    for i in range(cells):
        out[5 * cells + i] = (dark[i] - light[i]) / (dark[i] + light[i] + 4 * noise_squared)
    for i in range(cells):
        out[6 * cells + i] = sqrtf(along[i] * along[i] + 4 * across[i] * across[i]) / (
            slope_squared[i] + noise_squared
        )
    for i in range(cells):
        out[7 * cells + i] = (along[i] * cosine[i] + 2 * across[i] * sine[i]) / (
            slope_squared[i] + noise_squared
        )
    for plane in range(10, sums.shape[0], 5):
        out = cython.address(maps[plane - 2, 0, 0])
        _strength(_first(sums, plane), noise, 2 * cells, out)
        _ratio(_first(sums, plane + 2), slope_squared, 10 * noise_squared, cells, out + 2 * cells)
        _ratio(_first(sums, plane + 3), dark, 8 * noise_squared, cells, out + 3 * cells)
        _ratio(_first(sums, plane + 4), light, 8 * noise_squared, cells, out + 4 * cells)
    return result


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _first(stack: cython.const[cython.float][:, :, ::1], index: Size) -> Floats:
    return cython.cast(Floats, cython.address(stack[index, 0, 0]))


@cython.cfunc
def _strength(energy: Floats, noise: cython.float, count: Size, out: Floats) -> cython.void:
    """A fourth root evens out strong and weak textures much as a logarithm does, for far less."""
    per_noise: cython.float = 1 / noise
    i: Size
    for i in range(count):
        out[i] = sqrtf(sqrtf(energy[i] * per_noise + 1))


@cython.cfunc
def _root_share(
    part: Floats, laplacian: Floats, anisotropy: Floats, noise: cython.float, count: Size, out: Floats
) -> cython.void:
    least: cython.float = 0.4 * noise
    i: Size
    for i in range(count):
        out[i] = sqrtf((part[i] + least) / (laplacian[i] + anisotropy[i] + noise))


@cython.cfunc
def _ratio(part: Floats, whole: Floats, noise: cython.float, count: Size, out: Floats) -> cython.void:
    i: Size
    for i in range(count):
        out[i] = part[i] / (whole[i] + noise)
