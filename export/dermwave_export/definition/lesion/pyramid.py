"""The half frame as log colours at three scales. The last is the grid, 71x53 cells for a 4:3 photo.

With logarithms, a change of exposure or white balance only adds a constant.
"""

from typing import NamedTuple

from dermwave_export.definition.arrays import Array, namespace, rounded
from dermwave_export.definition.lines import separably, weighed, windows
from dermwave_export.definition.maps import dilate, erode

UNIT = 2048
"""The integer that stands for a natural logarithm of 1."""
FAINT = 0.004 * UNIT
"""A contrast this faint is noise: about one grey level."""
_BLACK_LEVEL, _MID_GREY = 32, 128


class Colours(NamedTuple):
    lightness: Array
    redness: Array
    yellowness: Array


class Pyramid(NamedTuple):
    """Each level is `[colour, row, column]`, in the order of Colours and in whole units of 1 / UNIT."""

    half: Array
    quarter: Array
    eighth: Array


def pyramid_of(planes: Array) -> Pyramid:
    half = log_colours(planes)
    quarter = reduce(half)
    return Pyramid(half, quarter, reduce(quarter))


def log_colours(planes: Array) -> Array:
    """With r, g, b = ln((pixel + 32) / 128): lightness (5r + 6g + 5b) / 16, redness r - g, yellowness g - b.

    Without the 32, noise would swamp the dark parts.
    """
    xp = namespace(planes)
    r, g, b = (rounded(UNIT * xp.log((planes[i, ...] + _BLACK_LEVEL) / _MID_GREY)) for i in range(3))
    return xp.stack([rounded((5 * r + 6 * g + 5 * b) / 16), r - g, g - b])


def grey_level(lightness: Array) -> Array:
    """The grey that has this lightness."""
    return _MID_GREY * namespace(lightness).exp(lightness) - _BLACK_LEVEL


def reduce(planes: Array) -> Array:
    """Half the size, through the binomial filter (1, 3, 3, 1) / 8. Plain block means would alias."""
    offsets, weights = (-1, 0, 1, 2), (1 / 8, 3 / 8, 3 / 8, 1 / 8)
    return separably(lambda rows: rounded(weighed(windows(rows, offsets, step=2), weights)), planes)


def grid_colours(pyramid: Pyramid) -> Colours:
    """In natural logarithms."""
    return Colours(*namespace(pyramid.eighth).unstack(pyramid.eighth / UNIT))


def lightness_without_hairs(pyramid: Pyramid) -> Array:
    """On the grid, after a 3x3 closing of the level above, which removes dark lines under 12 pixels wide."""
    return reduce(erode(dilate(pyramid.quarter[0, ...], 1), 1)) / UNIT
