"""The plain rules: faults of a photo that have a plain remedy. All else is the learned gate's to refuse.

Each limit was set by hand, beyond all but a few in a thousand of the corpus's dermoscopy photos.
"""

import math

from dermwave.errors import UnusablePhotoError
from dermwave.features.lesion.maps import mean
from dermwave.features.lesion.pyramid import BLACK_LEVEL
from dermwave.features.lesion.recipe import Lesion
from dermwave.imaging.frame import PALETTE_COLOURS, Frame

CHANNELS_REVERSED = (
    "blue where skin is red; if its channels are in blue-green-red (BGR) order, give them as RGB"
)
BLURRED = "blurred; hold still, focus and take it again"
TOO_DARK = "too dark; take off the lens cap, turn on the light or raise the exposure"
TOO_BRIGHT = "too bright; lower the exposure"
TOO_SMALL = "too small or too narrow; use a photo of at least 284x213 pixels"
GREY = "grey; take the photo in colour"
FEW_COLOURS = f"too few colours, {PALETTE_COLOURS} at most; use the photo as the camera saved it"

_DARKEST, _BRIGHTEST = 65, 252  # Grey levels: of the field's 90th percentile, and of its median.
_LEAST_CHROMA = 0.02
_BLUEST = -0.18  # The lesion's mean log(red / blue).
_LEAST_SHARPNESS = 0.26  # The lesion's curvature at the finest level, over that at the coarsest.


def check_size(frame: Frame) -> None:
    if frame.enlargement > 2 or min(frame.rgb.shape[:2]) < (64 if frame.is_halved else 128):
        if frame.rgb.max() < _DARKEST:  # Most of a black photo is cropped off, as its border.
            raise UnusablePhotoError(TOO_DARK)
        raise UnusablePhotoError(TOO_SMALL)


def check_lesion(found: Lesion) -> None:
    """Raises UnusablePhotoError with the first reason that applies."""
    lightness, redness, yellowness = found.colours
    field, lesion, _ = found.outline
    middle, bright = (128 * math.exp(value) - BLACK_LEVEL for value in lightness.quantiles(field, (0.5, 0.9)))
    if bright < _DARKEST:
        raise UnusablePhotoError(TOO_DARK)
    if middle > _BRIGHTEST:
        raise UnusablePhotoError(TOO_BRIGHT)
    if mean(abs(redness) + abs(yellowness), field) < _LEAST_CHROMA:
        raise UnusablePhotoError(GREY)
    if found.frame.has_few_colours:
        raise UnusablePhotoError(FEW_COLOURS)
    if found.regions.lesion.dot(redness + yellowness) < _BLUEST:
        raise UnusablePhotoError(CHANNELS_REVERSED)
    fine = lesion.curvature(found.pyramid.half[0], 4)
    coarse = lesion.without(1, 1, 1, 1).curvature(found.pyramid.eighth[0], 1)
    if fine < _LEAST_SHARPNESS * coarse:
        raise UnusablePhotoError(BLURRED)
