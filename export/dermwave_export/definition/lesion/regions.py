"""The lesion's parts, over which every map is pooled, and its polar coordinates."""

import math
from typing import NamedTuple

from dermwave_export.definition.arrays import Array, namespace
from dermwave_export.definition.lesion.outline import Outline
from dermwave_export.definition.maps import blur, offsets, ramp


class Geometry(NamedTuple):
    area: Array
    """In cells."""
    radius: Array
    """sqrt(area / pi) + 1/2, in cells."""
    depth: Array
    """The mask, blurred by a quarter of the radius: 0 far outside, a half at the edge and 1 deep inside."""
    reach: Array
    """Each cell's distance from the lesion's centre, in radii, up to 1.5."""
    waves: dict[int, Array]
    """`waves[k]` is the cosine and the sine of k times each cell's angle about the centre, for k up to 4."""


class Regions(NamedTuple):
    """Weights for the grid's cells. Each sums to 1."""

    lesion: Array
    core: Array
    rim: Array
    halo: Array
    skin: Array


def geometry_of(lesion: Array) -> Geometry:
    """Half a cell is added to each distance, in quadrature, so that the angles fade out at the centre."""
    xp = namespace(lesion)
    area = xp.sum(lesion)
    radius = xp.sqrt(area / math.pi) + 0.5
    x, y = offsets(lesion)
    distance = xp.sqrt(x * x + y * y + 0.25)
    depth = blur(lesion, xp.clip(radius / 4, min=0.8))
    return Geometry(
        area, radius, depth, xp.clip(distance / radius, max=1.5), _waves(x / distance, y / distance)
    )


def _waves(cosine: Array, sine: Array) -> dict[int, Array]:
    """By Chebyshev's recurrence: w[k] = 2 cos(angle) w[k - 1] - w[k - 2], from w[0] = (1, 0)."""
    xp = namespace(cosine)
    waves = {0: xp.asarray([[[1.0]], [[0.0]]], dtype=xp.float32), 1: xp.stack([cosine, sine])}
    for k in (2, 3, 4):
        waves[k] = 2 * cosine * waves[k - 1] - waves[k - 2]
    return waves


def regions_of(outline: Outline, depth: Array) -> Regions:
    """The core begins at a depth of 0.7 to 0.95, and the rim is the rest. The halo ends at 0.2 to 0.02.

    The small terms keep a region from being empty in a tiny lesion, or in one that fills the frame.
    """
    field, lesion, _ = outline
    inner, near, outside = ramp(depth, 0.7, 0.95), ramp(depth, 0.02, 0.2), (1 - lesion) * field
    return Regions(
        lesion=normalised(lesion),
        core=normalised(lesion * (inner + 1e-3)),
        rim=normalised(lesion * ((1 + 1e-3) - inner)),
        halo=normalised(outside * near + 1e-5 * field),
        skin=normalised(field * ((1 + 1e-4) - near) + 0.02 * outside),
    )


def normalised(weights: Array) -> Array:
    return weights / namespace(weights).sum(weights)
