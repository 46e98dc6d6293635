"""The lesion's parts and geometry, over which every map is pooled."""

import math

import numpy as np

from dermwave.lesion import grid
from dermwave.lesion.maps import Map, offsets
from dermwave.lesion.outline import Outline


class Regions:
    def __init__(self, outline: Outline) -> None:
        lesion, field = outline.lesion, outline.field
        self.area = grid.total(lesion)
        self.radius = math.sqrt(self.area / math.pi) + 0.5
        is_lesion = lesion >= 1e-3 * lesion.max()
        self.box = tuple(
            slice(*np.flatnonzero(is_lesion.any(axis=axis))[[0, -1]] + [0, 1]) for axis in (1, 0)
        )
        """The rows and the columns that hold the lesion."""
        self.depth: Map = grid.blur(lesion, max(self.radius / 4, 0.8))
        """0 far outside the lesion, a half at its edge and 1 deep inside."""

        inner, near, outside = (
            grid.ramp(self.depth, 0.7, 0.95),
            grid.ramp(self.depth, 0.02, 0.2),
            (1 - lesion) * field,
        )
        # The small terms keep a region from being empty in a tiny lesion, or one that fills the frame.
        weights = [
            lesion,
            lesion * (inner + 1e-3),
            lesion * ((1 + 1e-3) - inner),
            outside * near + 1e-5 * field,
            field * ((1 + 1e-4) - near) + 0.02 * outside,
        ]
        self.weights: Map = np.array([region * (1 / grid.total(region)) for region in weights])
        """For the lesion, its core, its rim, its halo and the skin. Each sums to 1."""

        x, y = (offset * (1 / self.radius) for offset in offsets(lesion))
        distance = np.sqrt(x * x + y * y + (0.25 / self.radius**2))
        self.reach: Map = np.minimum(distance, 1.5)
        """Each cell's distance from the lesion's centre, in radii."""
        cosine, sine = x / distance, y / distance
        first, twice_cosine = np.array([cosine, sine]), 2 * cosine
        second = twice_cosine * first  # Chebyshev's recurrence.
        second[0] -= 1
        third = twice_cosine * second - first
        self.waves: Map = np.array([first, second, third, twice_cosine * third - second])
        """`waves[k - 1]` is the cosine and sine of k times each cell's angle about the centre."""
