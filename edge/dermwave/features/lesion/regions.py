"""The lesion's parts and geometry, over which every map is pooled."""

import math

import numpy as np

from dermwave._native import grid
from dermwave.features.lesion.maps import Map, offsets
from dermwave.features.lesion.outline import Outline

# The depths at which the core begins and the halo ends. Set by hand, by AUC on ham10000, isic2016, bcn-acral.
_CORE_DEPTHS, _HALO_DEPTHS = (0.7, 0.95), (0.02, 0.2)


class Regions:
    """`lesion`, `core`, `rim`, `halo` and `skin` are weights for the grid's cells. Each sums to 1."""

    def __init__(self, outline: Outline) -> None:
        lesion, field = outline.lesion, outline.field
        self.area = grid.total(lesion)
        self.radius = math.sqrt(self.area / math.pi) + 0.5
        is_lesion = lesion >= 1e-3 * lesion.max()
        held = (is_lesion.any(axis=axis).nonzero()[0] for axis in (1, 0))
        self.box = tuple(slice(lines[0], lines[-1] + 1) for lines in held)
        """The rows and the columns that hold the lesion."""
        self.depth: Map = grid.blur(lesion, max(self.radius / 4, 0.8))
        """0 far outside the lesion, a half at its edge and 1 deep inside."""

        inner, near = grid.ramp(self.depth, *_CORE_DEPTHS), grid.ramp(self.depth, *_HALO_DEPTHS)
        outside = (1 - lesion) * field
        # The small terms keep a region from being empty in a tiny lesion, or one that fills the frame.
        self.lesion = _normalised(lesion)
        self.core = _normalised(lesion * (inner + 1e-3))
        self.rim = _normalised(lesion * ((1 + 1e-3) - inner))
        self.halo = _normalised(outside * near + 1e-5 * field)
        self.skin = _normalised(field * ((1 + 1e-4) - near) + 0.02 * outside)

        x, y = (offset * (1 / self.radius) for offset in offsets(lesion))
        distance, harmonics = grid.polar(x, y, 0.25 / self.radius**2)
        self.reach: Map = np.minimum(distance, 1.5)
        """Each cell's distance from the lesion's centre, in radii."""
        self.harmonics: dict[int, Map] = dict(enumerate(harmonics, start=1))
        """`harmonics[k]` is the cosine and the sine of k times each cell's angle about the centre."""

    def in_box(self, maps: Map) -> Map:
        """A copy of the part of a map, or of a stack of them, that holds the lesion."""
        rows, columns = self.box
        return maps[..., rows, columns].copy()


def _normalised(weights: Map) -> Map:
    return np.asarray(weights * (1 / grid.total(weights)))
