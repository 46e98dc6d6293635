"""Whether a frame is a photo that a model can judge, and what to do if it is not.

Each limit lies beyond all but a few in a thousand of the built-in model's training photos.
"""

import math

import numpy as np
from numpy.typing import NDArray

from dermwave._native import grid
from dermwave.errors import UnusablePhotoError
from dermwave.features.lesion.maps import mean
from dermwave.features.lesion.pyramid import BLACK_LEVEL
from dermwave.features.lesion.recipe import Lesion
from dermwave.imaging.frame import Frame

CHANNELS_REVERSED = ""
# Ways in which other pictures differ from dermoscopy: (usual value, one step away from it, weight).
# Picked by hand, to part the training photos from 500 ImageNet pictures.
_SIGNS = {
    "hard edges": (-0.97, 0.42, 3),
    "green and yellow": (-6.09, 0.48, 1),
    "dark parts are not browner": (-0.67, 0.27, 1),
    "runs off the edge": (0.02, 0.06, 1),
    "pigment is not reddish": (-0.37, 0.15, 1),
    "uneven background": (-2.74, 0.47, 1),
}
_MOST_STEPS = 11.7


def check_size(frame: Frame) -> None:
    if frame.enlargement > 2 or min(frame.rgb.shape[:2]) < 128:
        raise UnusablePhotoError("too small or too narrow; use a photo of at least 284x213 pixels")


def check_lesion(found: Lesion) -> None:
    """Raises UnusablePhotoError with the first reason that applies."""
    lightness, redness, yellowness = found.colours
    field, lesion, contrast = found.outline
    middle, bright = (
        128 * math.exp(value) - BLACK_LEVEL for value in grid.quantiles(lightness, field, (0.5, 0.9))
    )
    on_edge = float(lesion.sum() - lesion[3:-3, 3:-3].sum()) / (lesion.size - lesion[3:-3, 3:-3].size)

    if bright < 80:
        raise UnusablePhotoError("too dark; turn on the dermatoscope's light or raise the exposure")
    if middle > 252:
        raise UnusablePhotoError("too bright; lower the exposure")
    if mean(np.abs(redness) + np.abs(yellowness), field) < 0.02:
        raise UnusablePhotoError("grey; take the photo in colour")
    if contrast < 0.09 or (contrast < 0.18 and on_edge > 0.25):
        raise UnusablePhotoError("no lesion found; centre it, and show a faint one to a doctor")
    if (
        grid.quantiles(redness, field, (0.9,))[0] < -0.02
        or _steps_from_dermoscopy(found, on_edge) > _MOST_STEPS
    ):
        raise UnusablePhotoError("not skin under a dermatoscope; retake it, or show the lesion to a doctor")
    (fine_lightness, _, _), (coarse_lightness, _, _) = found.pyramid.half, found.pyramid.eighth
    fine, coarse = _curvature(fine_lightness, 4), _curvature(coarse_lightness, 1)
    if np.vdot(fine, lesion) < 0.26 * np.vdot(coarse, lesion[1:-1, 1:-1]):
        raise UnusablePhotoError("blurred; hold still, focus and take it again")


def _curvature(plane: NDArray[np.int16], step: int) -> NDArray[np.float32]:
    """The Laplacian's magnitude at every `step`-th pixel."""
    left, middle, right = slice(0, -2, step), slice(1, -1, step), slice(2, None, step)
    around = plane[left, middle] + plane[right, middle] + plane[middle, left] + plane[middle, right]
    return np.asarray(np.abs(around - 4 * plane[middle, middle]), np.float32)


def _steps_from_dermoscopy(found: Lesion, on_edge: float) -> float:
    lightness, redness, yellowness = found.colours
    field, lesion = found.outline.field, found.outline.lesion
    skin, inner = field * (1.0001 - lesion), np.ascontiguousarray(field[1:-1, 1:-1])
    slopes = [
        (plane[1:-1, 2:] - plane[1:-1, :-2], plane[2:, 1:-1] - plane[:-2, 1:-1])
        for plane in (lightness, redness + yellowness)
    ]
    (across, down), (browner_across, browner_down) = slopes
    skin_variance = mean(lightness * lightness, skin) - mean(lightness, skin) ** 2
    values = (
        math.log(grid.quantiles(np.abs(across) + np.abs(down), inner, (0.98,))[0] + 0.002),
        math.log(mean(grid.positive(yellowness - redness - 0.05), field) + 0.002),
        mean(across * browner_across + down * browner_down, inner)
        / (mean(across**2 + down**2, inner) + 1e-4),
        on_edge,
        -mean(redness, lesion),
        math.log(math.sqrt(max(skin_variance, 0)) + 0.002),
    )
    # Capped, so that no one oddity, such as a lesion that fills the frame, is enough.
    steps = zip(values, _SIGNS.values(), strict=True)
    return sum(weight * min(max((value - usual) / step, -1), 4) for value, (usual, step, weight) in steps)
