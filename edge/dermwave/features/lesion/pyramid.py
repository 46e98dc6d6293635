"""A frame as log colours at three scales. The last is the grid, on which most of the work is done.

With logarithms, a change of exposure or white balance only adds a constant.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dermwave._native import pixels
from dermwave.features.lesion.maps import Map, maps_of
from dermwave.imaging.frame import Frame

CELL = 8
"""The side of a cell of the grid, in pixels of a 568x426 frame."""
LOG_UNIT = 2048
"""The integer that stands for 1.0 in the pyramid."""
FAINT = 0.004 * LOG_UNIT
"""A contrast this faint is noise: about one grey level. Set by hand."""
BLACK_LEVEL = 32
"""Added to a pixel before its logarithm is taken, or noise would swamp the dark parts. Set by hand."""

_LEVELS = np.arange(4 * 255 + 1) / 4
_LOGARITHMS_OF_SUMS = np.rint(LOG_UNIT * np.log((_LEVELS + BLACK_LEVEL) / 128)).astype(np.int16)
_LOGARITHMS_OF_PIXELS = _LOGARITHMS_OF_SUMS[::4].copy()


class Colours(NamedTuple):
    """With r, g, b = log((pixel + BLACK_LEVEL) / 128): (5r + 6g + 5b) / 16, r - g and g - b."""

    lightness: Map
    redness: Map
    yellowness: Map


class Pyramid(NamedTuple):
    """Each level is `planes[colour, row, column]` in the order of Colours, in units of 1 / LOG_UNIT."""

    half: NDArray[np.int16]
    quarter: NDArray[np.int16]
    eighth: NDArray[np.int16]

    @classmethod
    def of(cls, frame: Frame) -> "Pyramid":
        if frame.is_halved:
            half = pixels.log_colours_of_pixels(frame.rgb, _LOGARITHMS_OF_PIXELS)
        else:
            half = pixels.log_colours(frame.rgb, _LOGARITHMS_OF_SUMS)
        quarter = pixels.halve(half)
        return cls(half, quarter, pixels.halve(quarter))

    def grid_colours(self) -> Colours:
        return Colours(*_as_maps(self.eighth))

    def lightness_without_hairs(self) -> Map:
        """On the grid, after a closing that removes dark lines under 12 pixels wide, such as hairs."""
        (lightness,) = _as_maps(pixels.halve(pixels.close(self.quarter[:1])))
        return lightness


def _as_maps(planes: NDArray[np.int16]) -> list[Map]:
    return maps_of(planes * np.float32(1 / LOG_UNIT))
