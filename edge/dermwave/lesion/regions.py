"""The lesion's parts and geometry, over which every map is pooled."""

import math

import numpy as np

from dermwave.lesion import grid
from dermwave.lesion.maps import Map, offsets, ramp
from dermwave.lesion.outline import Outline

REGIONS = ("lesion", "core", "rim", "halo", "skin")


class Regions:
    def __init__(self, outline: Outline) -> None:
        lesion, field = outline.lesion, outline.field
        self.area = float(lesion.sum())
        self.radius = math.sqrt(self.area / math.pi) + 0.5
        self.depth: Map = grid.blur(lesion, max(self.radius / 4, 0.8))
        """0 far outside the lesion, a half at its edge and 1 deep inside."""

        inner, near, outside = ramp(self.depth, 0.7, 0.95), ramp(self.depth, 0.02, 0.2), (1 - lesion) * field
        # The small terms keep a region from being empty in a tiny lesion, or one that fills the frame.
        weights = np.array(
            [
                lesion,
                lesion * (inner + np.float32(1e-3)),
                lesion * (np.float32(1 + 1e-3) - inner),
                outside * near + np.float32(1e-5) * field,
                field * (np.float32(1 + 1e-4) - near) + np.float32(0.02) * outside,
            ]
        )
        self.weights: Map = weights * (1 / weights.sum(axis=(1, 2), keepdims=True))
        """One map for each of REGIONS, summing to 1."""

        x, y = (offset * np.float32(1 / self.radius) for offset in offsets(lesion))
        distance = np.sqrt(x * x + y * y + np.float32(0.25 / self.radius**2))
        self.reach: Map = np.minimum(distance, np.float32(1.5))
        """Each cell's distance from the lesion's centre, in radii."""
        cosine, sine = x / distance, y / distance
        waves = [(cosine, sine)]
        for _ in range(3):
            last_cosine, last_sine = waves[-1]
            waves.append((last_cosine * cosine - last_sine * sine, last_sine * cosine + last_cosine * sine))
        self.waves: Map = np.array(waves)
        """`waves[k - 1]` is the cosine and sine of k times each cell's angle about the centre."""
