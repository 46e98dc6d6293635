"""The lesion's parts and geometry, over which every map is pooled."""

import math

from dermwave.features.lesion.maps import Map, normalised, offsets
from dermwave.features.lesion.outline import Outline

# The depths at which the core begins and the halo ends. Set by hand, by AUC on ham10000, isic2016, bcn-acral.
_CORE_DEPTHS, _HALO_DEPTHS = (0.7, 0.95), (0.02, 0.2)


class Regions:
    """`lesion`, `core`, `rim`, `halo` and `skin` are weights for the grid's cells. Each sums to 1."""

    def __init__(self, outline: Outline) -> None:
        lesion, field = outline.lesion, outline.field
        self.area = lesion.total()
        self.radius = math.sqrt(self.area / math.pi) + 0.5
        self._margins = lesion.margins_below(1e-3 * lesion.max())
        self.depth = lesion.blur(max(self.radius / 4, 0.8))
        """0 far outside the lesion, a half at its edge and 1 deep inside."""

        inner, near = self.depth.ramp(*_CORE_DEPTHS), self.depth.ramp(*_HALO_DEPTHS)
        outside = (1 - lesion) * field
        # The small terms keep a region from being empty in a tiny lesion, or one that fills the frame.
        self.lesion = normalised(lesion)
        self.core = normalised(lesion * (inner + 1e-3))
        self.rim = normalised(lesion * ((1 + 1e-3) - inner))
        self.halo = normalised(outside * near + 1e-5 * field)
        self.skin = normalised(field * ((1 + 1e-4) - near) + 0.02 * outside)

        x, y = offsets(lesion)
        distance = (x * x + y * y + 0.25).sqrt()  # Blunted, so that the angles fade out near the centre.
        self.reach = (distance * (1 / self.radius)).minimum(1.5)
        """Each cell's distance from the lesion's centre, in radii."""
        self.harmonics = _harmonics(x / distance, y / distance)
        """`harmonics[k]` is the cosine and the sine of k times each cell's angle about the centre."""

    def in_box(self, values: Map) -> Map:
        """The rows and the columns of a map that hold the lesion."""
        return values.without(*self._margins)


def _harmonics(cosine: Map, sine: Map) -> dict[int, tuple[Map, Map]]:
    """Up to the fourth, by Chebyshev's recurrence."""
    twice = 2 * cosine
    waves = {1: (cosine, sine), 2: (twice * cosine - 1, twice * sine)}
    for k in (3, 4):
        (cosine, sine), (earlier_cosine, earlier_sine) = waves[k - 1], waves[k - 2]
        waves[k] = twice * cosine - earlier_cosine, twice * sine - earlier_sine
    return waves
