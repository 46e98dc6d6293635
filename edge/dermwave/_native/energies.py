# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""Turns wavelet details into local energies, averaged over the cells of a grid.

The two details at a pixel's four corners give its slope and, by a Haar step, its curvature.
Curvature tells dark dots from light holes and from lines, which plain magnitudes cannot.
"""

import cython

if not cython.compiled:
    raise ImportError("dermwave's energy loops are not compiled; run `pip install .`")

import numpy as np
from cython.cimports.libc.math import fabsf, sqrtf
from cython.cimports.libc.string import memset

Size = cython.typedef(cython.Py_ssize_t)
Samples = cython.typedef(cython.pointer[cython.const[cython.short]])
Floats = cython.typedef(cython.pointer[cython.float])
# The gradient, and the Hessian as its trace, xx + yy, and its traceless part, xx - yy and 2 xy.
Derivatives = cython.struct(
    dx=cython.float, dy=cython.float, laplacian=cython.float, xx_less_yy=cython.float, twice_xy=cython.float
)


def cell_energies(bands: cython.const[cython.short][:, :, :, ::1], cell: Size, columns: Size) -> np.ndarray:
    """`sums[energy, row, column]` over cells of `cell` x `cell` pixels, from `undecimated_bands`.

    Ten energies of the first plane come first, then five of each other plane, in the order in
    which `_add_lightness` and `_add_colour` write them.
    """
    planes: Size = bands.shape[0]
    rows: Size = (bands.shape[1] - 1) // max(cell, 1)
    pitch: Size = bands.shape[3]
    if cell not in (1, 2, 4) or planes < 1 or bands.shape[2] != 4 or not 0 < columns * cell < pitch:
        raise ValueError("the bands do not cover the cells")
    result = np.empty((5 + 5 * planes, rows, columns), np.float32)
    sums: cython.float[:, :, ::1] = result
    # Each energy has a row of 288 in a tile. The constant length shows gcc that rows never overlap.
    tile: cython.float[:, ::1] = np.empty((sums.shape[0], 288), np.float32)
    i: Size
    y: Size
    row: Size
    part: Size
    with cython.nogil:
        for row in range(rows):
            for part in range((columns * cell + 287) // 288):
                left: Size = part * 288
                count: Size = min(288, columns * cell - left)
                for i in range(tile.shape[0]):
                    memset(cython.address(tile[i, 0]), 0, 4 * count)
                for y in range(row * cell, (row + 1) * cell):
                    lightness: Samples = cython.address(bands[0, y, 0, left])
                    _add_lightness(lightness, pitch, count, cython.address(tile[0, 0]))
                    for i in range(1, planes):
                        _add_colour(
                            cython.address(bands[i, y, 0, left]),
                            lightness,
                            pitch,
                            count,
                            cython.address(tile[5 + 5 * i, 0]),
                        )
                for i in range(tile.shape[0]):
                    _sum_across(
                        cython.address(tile[i, 0]),
                        cell,
                        count // cell,
                        cython.address(sums[i, row, left // cell]),
                    )
    return result


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _derivatives(corner: Samples, pitch: Size) -> Derivatives:
    """Half of each first and second derivative, up to the sign that the wavelet gives them all."""
    h: Samples = corner + pitch
    v: Samples = corner + 2 * pitch
    below: Size = 4 * pitch
    left: cython.short = v[0] + v[below]
    right: cython.short = v[1] + v[below + 1]
    upper: cython.short = h[0] + h[1]
    lower: cython.short = h[below] + h[below + 1]
    xx: cython.short = right - left
    yy: cython.short = lower - upper
    xy: cython.short = v[below] - v[0] + v[below + 1] - v[1] + h[1] - h[0] + h[below + 1] - h[below]
    return Derivatives(left + right, upper + lower, xx + yy, xx - yy, xy)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_lightness(corners: Samples, pitch: Size, count: Size, out: cython.restrict[Floats]) -> cython.void:
    x: Size
    for x in range(count):
        at: Derivatives = _derivatives(corners + x, pitch)
        slope_squared: cython.float = at.dx * at.dx + at.dy * at.dy
        anisotropy: cython.float = sqrtf(at.xx_less_yy * at.xx_less_yy + at.twice_xy * at.twice_xy)
        dark: cython.float = _twice_positive(at.laplacian)
        light: cython.float = _twice_positive(-at.laplacian)
        out[x] += sqrtf(slope_squared)
        out[x + 288] += fabsf(at.laplacian)
        out[x + 2 * 288] += anisotropy
        out[x + 3 * 288] += _twice_positive(at.laplacian - anisotropy)
        out[x + 4 * 288] += _twice_positive(-at.laplacian - anisotropy)
        out[x + 5 * 288] += dark * dark
        out[x + 6 * 288] += light * light
        out[x + 7 * 288] += slope_squared
        out[x + 8 * 288] += at.dx * at.dx - at.dy * at.dy
        out[x + 9 * 288] += at.dx * at.dy


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_colour(
    corners: Samples, lightness: Samples, pitch: Size, count: Size, out: cython.restrict[Floats]
) -> cython.void:
    x: Size
    for x in range(count):
        at: Derivatives = _derivatives(corners + x, pitch)
        grey: Derivatives = _derivatives(lightness + x, pitch)
        out[x] += sqrtf(at.dx * at.dx + at.dy * at.dy)
        out[x + 288] += fabsf(at.laplacian)
        out[x + 2 * 288] += at.dx * grey.dx + at.dy * grey.dy
        out[x + 3 * 288] += at.laplacian * _twice_positive(grey.laplacian)
        out[x + 4 * 288] += at.laplacian * _twice_positive(-grey.laplacian)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _twice_positive(value: cython.float) -> cython.float:
    """2 * max(value, 0), with no branch."""
    return value + fabsf(value)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _sum_across(line: Floats, cell: Size, count: Size, out: cython.restrict[Floats]) -> cython.void:
    x: Size
    if cell == 4:
        for x in range(count):
            out[x] = (line[4 * x] + line[4 * x + 1]) + (line[4 * x + 2] + line[4 * x + 3])
    elif cell == 2:
        for x in range(count):
            out[x] = line[2 * x] + line[2 * x + 1]
    else:
        for x in range(count):
            out[x] = line[x]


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
