"""A frame as the `lesion` features and the quality checks see it.

Colours are logarithms, so a change of exposure or white balance only adds a constant. Most work is
done on a grid of cells of 8x8 pixels.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dermwave import pixels
from dermwave.lesion import grid
from dermwave.lesion.maps import Map
from dermwave.lesion.outline import Outline, find_outline
from dermwave.photo import Frame

CELL = 8
LOG_UNIT = 2048
"""The integer that stands for 1.0 in the pyramid."""
BLACK_LEVEL = 32
"""Added to a pixel before its logarithm is taken, or noise would swamp the dark parts."""

_LOGARITHMS = np.rint(LOG_UNIT * np.log((np.arange(4 * 255 + 1) / 4 + BLACK_LEVEL) / 128)).astype(np.int16)


class Scene(NamedTuple):
    pyramid: tuple[NDArray[np.int16], ...]
    """Lightness, redness and yellowness at a half, a quarter and an eighth of the frame's size."""
    colours: Map
    """The last of those, as natural logarithms."""
    outline: Outline


@lru_cache(maxsize=1)
def survey(frame: Frame) -> Scene:
    """Cached, as the quality checks and every wavelet of a study ask for the same frame."""
    half = pixels.log_colours(frame.rgb, _LOGARITHMS)
    quarter = pixels.halve(half)
    eighth = pixels.halve(quarter)
    colours = eighth * np.float32(1 / LOG_UNIT)
    outline = find_outline(_without_hairs(quarter[0]), colours[1], colours[2])
    return Scene((half, quarter, eighth), colours, outline)


def _without_hairs(lightness: NDArray[np.int16]) -> Map:
    """On the grid, after a closing that removes dark lines under 12 pixels wide: hairs and rulers' marks."""
    darkness = grid.erode(-lightness.astype(np.float32), 1)
    closed = grid.erode(-darkness, 1).astype(np.int16)
    return np.asarray(pixels.halve(closed[None])[0] * np.float32(1 / LOG_UNIT))
