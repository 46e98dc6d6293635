"""Maps of what the wavelet details look like, at levels 2, 3 and 4: scales of 2, 4 and 8 pixels of the frame.

Level 1 holds JPEG's artefacts and the sensor's noise, and so does the colour of level 2. The colour of level
4 added no AUC. Below, <x> is the mean of x over a cell, x+ is max(x, 0), and f is the faint contrast, which
keeps ratios calm on smooth skin. Every map is a pure number.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from dermwave.wavelets import FilterBank
from dermwave_export.definition.arrays import Array, length, namespace
from dermwave_export.definition.lesion.pyramid import FAINT, Pyramid
from dermwave_export.definition.lines import weighed
from dermwave_export.definition.maps import positive
from dermwave_export.definition.wavelets import details

CellMean: TypeAlias = Callable[[Array], Array]
_FAINT_SQUARED = 2.5 * FAINT**2


class Derivatives(NamedTuple):
    """The gradient g, and the Hessian as its trace L and the size A of its traceless part.

    The Hessian's eigenvalues are (L + A) / 2 and (L - A) / 2: both positive in a dark dot, both negative in
    a light hole, and one of them nil along a line. The wavelet may negate them all, as `haar` does, and
    then what the maps call dark is light.
    """

    dx: Array
    dy: Array
    laplacian: Array
    anisotropy: Array


def texture_maps(pyramid: Pyramid, doubled_angle: Array, bank: FilterBank) -> dict[str, Array]:
    """`doubled_angle` is the cosine and the sine of twice each cell's angle about the lesion's centre."""
    maps: dict[str, Array] = {}
    for level, planes, cell in zip((2, 3, 4), pyramid, (4, 2, 1), strict=True):
        grey, over_cell = derivatives(planes[0, ...], bank), _mean_over_cells(cell)
        named = (
            strengths(grey, over_cell) | forms(grey, over_cell) | directions(grey, over_cell, doubled_angle)
        )
        for index, name in enumerate(("redness", "yellowness") if level == 3 else (), start=1):
            hue = derivatives(planes[index, ...], bank)
            of_hue = strengths(hue, over_cell) | colour_of_details(hue, grey, over_cell)
            named |= {f"{name}_{key}": value for key, value in of_hue.items()}
        maps |= {f"{key}_{level}": value for key, value in named.items()}
    return maps


def derivatives(plane: Array, bank: FilterBank) -> Derivatives:
    """Sums of the details at a pixel's four corners give its slope, and their differences its curvature."""
    xp = namespace(plane)
    h, v = details(plane, bank)
    h_along, h_change = h[:, 1:] + h[:, :-1], h[:, 1:] - h[:, :-1]
    v_along, v_change = v[1:, :] + v[:-1, :], v[1:, :] - v[:-1, :]
    left, right, upper, lower = v_along[:, :-1], v_along[:, 1:], h_along[:-1, :], h_along[1:, :]
    xx, yy = right - left, lower - upper
    twice_xy = v_change[:, :-1] + v_change[:, 1:] + h_change[:-1, :] + h_change[1:, :]
    return Derivatives(
        left + right, upper + lower, xx + yy, xp.sqrt((xx - yy) * (xx - yy) + twice_xy * twice_xy)
    )


def strengths(at: Derivatives, mean: CellMean) -> dict[str, Array]:
    """edges = (<|g|> / f + 1)^(1/4) and spots = (<|L|> / f + 1)^(1/4). The root acts much as a logarithm."""
    xp = namespace(at.dx)
    sizes = {"edges": xp.sqrt(at.dx * at.dx + at.dy * at.dy), "spots": xp.abs(at.laplacian)}
    return {name: xp.sqrt(xp.sqrt(mean(size) / FAINT + 1)) for name, size in sizes.items()}


def forms(at: Derivatives, mean: CellMean) -> dict[str, Array]:
    """Shares of all curvature, C = <|L|> + <A> + f.

    lines = <A> / C, and dark_dots = sqrt((2 <(L - A)+> + 0.4 f) / C). light_holes has -L for L.
    darkness = (<L+^2> - <(-L)+^2>) / (<L^2> + 2.5 f^2): 1 if all spots are dark, and -1 if all are light.
    """
    xp = namespace(at.dx)
    curvature = mean(xp.abs(at.laplacian)) + mean(at.anisotropy) + FAINT
    dark, light = (mean(spots * spots) for spots in _dark_and_light(at))
    return {
        "lines": mean(at.anisotropy) / curvature,
        "dark_dots": xp.sqrt((2 * mean(positive(at.laplacian - at.anisotropy)) + 0.4 * FAINT) / curvature),
        "light_holes": xp.sqrt((2 * mean(positive(-at.laplacian - at.anisotropy)) + 0.4 * FAINT) / curvature),
        "darkness": (dark - light) / (dark + light + _FAINT_SQUARED),
    }


def directions(at: Derivatives, mean: CellMean, doubled_angle: Array) -> dict[str, Array]:
    """From the structure tensor, as s = (<dx^2 - dy^2>, <2 dx dy>) / (<|g|^2> + 2.5 f^2).

    coherence = |s|: 1 if all edges in a cell are parallel. radiance = s . (cos 2t, sin 2t), at the angle t
    about the lesion's centre: 1 for rings and -1 for radial streaks.
    """
    xp = namespace(at.dx)
    cosine, sine = xp.unstack(doubled_angle)
    across, down = mean(at.dx * at.dx), mean(at.dy * at.dy)
    energy = across + down + _FAINT_SQUARED
    upright, diagonal = (across - down) / energy, 2 * mean(at.dx * at.dy) / energy
    return {
        "coherence": xp.sqrt(upright * upright + diagonal * diagonal),
        "radiance": upright * cosine + diagonal * sine,
    }


def colour_of_details(hue: Derivatives, grey: Derivatives, mean: CellMean) -> dict[str, Array]:
    """How much the hue changes for a unit of lightness: slopes of a ridge regression within each cell.

    of_edges = <g_hue . g> / (<|g|^2> + 25 f^2), and of_dark_spots = <L_hue L+> / (2 <L+^2> + 10 f^2).
    of_light_spots has (-L)+ for L+.
    """
    energy = mean(grey.dx * grey.dx) + mean(grey.dy * grey.dy)
    maps = {"of_edges": mean(hue.dx * grey.dx + hue.dy * grey.dy) / (energy + 10 * _FAINT_SQUARED)}
    for name, spots in zip(("of_dark_spots", "of_light_spots"), _dark_and_light(grey), strict=True):
        maps[name] = mean(hue.laplacian * spots) / (2 * mean(spots * spots) + 4 * _FAINT_SQUARED)
    return maps


def _dark_and_light(at: Derivatives) -> tuple[Array, Array]:
    return positive(at.laplacian), positive(-at.laplacian)


def _mean_over_cells(side: int) -> CellMean:
    def over_cells(values: Array) -> Array:
        xp, width, evenly = namespace(values), length(values, 1), [1 / side] * side
        rows = weighed(xp.reshape(values, (-1, side, width)), evenly)
        cells = weighed(xp.reshape(rows, (-1, side)).mT, evenly)
        return xp.reshape(cells, (length(rows, 0), -1))

    return over_cells if side > 1 else lambda values: values
