"""The plain rules: faults of a photo that have a plain remedy.

Each limit was set by hand, beyond all but a few in a thousand of the corpus's dermoscopy photos.
"""

from typing import TypeAlias

from dermwave_export.definition.arrays import Array, length, namespace
from dermwave_export.definition.frame import Frame
from dermwave_export.definition.lesion.features import Lesion
from dermwave_export.definition.lesion.pyramid import grey_level
from dermwave_export.definition.maps import mean, quantile

Faults: TypeAlias = list[tuple[str, Array]]
"""Each reason to refuse a photo, and whether it applies. The first that does is given."""

_DARKEST = 65
"""In grey levels."""


def faults_of_size(frame: Frame, is_halved: bool) -> Faults:
    """Too small: enlarged more than twice, or under 128 pixels high in the whole frame.

    Most of a black photo is cropped off as its border, so what is left of that is called dark.
    """
    is_small = (frame.enlargement > 2) | (length(frame.planes, 1) < (64 if is_halved else 128))
    is_black = namespace(frame.planes).max(frame.planes) < _DARKEST
    return [("too_dark", is_small & is_black), ("too_small", is_small)]


def faults_of_lesion(frame: Frame, found: Lesion) -> Faults:
    """Exposure and colour are those of the field of view. Blueness is the lesion's mean ln(red / blue)."""
    xp = namespace(frame.planes)
    (lightness, redness, yellowness), field = found.colours, found.outline.field
    return [
        ("too_dark", grey_level(quantile(lightness, field, 0.9)) < _DARKEST),
        ("too_bright", grey_level(quantile(lightness, field, 0.5)) > 252),
        ("grey", mean(xp.abs(redness) + xp.abs(yellowness), field) < 0.02),
        ("few_colours", frame.has_few_colours),
        ("reversed", xp.sum((redness + yellowness) * found.regions.lesion) < -0.18),
        ("blurred", is_blurred(found)),
    ]


def is_blurred(found: Lesion) -> Array:
    """Whether the lesion's curvature in the half frame is under 0.26 of that on the grid."""
    xp, lesion = namespace(found.outline.lesion), found.outline.lesion
    fine = xp.sum(lesion * _curvature(found.pyramid.half[0, ...], step=4))
    coarse = xp.sum(lesion[1:-1, 1:-1] * _curvature(found.pyramid.eighth[0, ...], step=1))
    return fine < 0.26 * coarse


def _curvature(plane: Array, step: int) -> Array:
    """|The five-point Laplacian| at every `step`-th sample, from the second on."""
    before, at, after = slice(None, -2, step), slice(1, -1, step), slice(2, None, step)
    around = plane[before, at] + plane[after, at] + plane[at, before] + plane[at, after]
    return namespace(plane).abs(around - 4 * plane[at, at])
