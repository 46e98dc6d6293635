"""The size and the form of the lesion's outline. Lengths are in cells."""

from typing import NamedTuple

import numpy as np

from dermwave._native import grid
from dermwave.features.lesion.outline import Outline
from dermwave.features.lesion.regions import Regions


class Shape(NamedTuple):
    area: float
    share_of_field: float
    perimeter: float
    """Against the radius of a disc of the same area."""
    roughness: float
    """The perimeter against that of the blurred outline."""
    softness: float
    contrast: float
    sprawl: float
    """The second moment about the centre, in radii."""
    cut_off: float
    """How much of the lesion lies at the rim of the field."""
    two_lobes: float
    three_lobes: float
    four_lobes: float


NAMES = tuple(f"shape:{name}" for name in Shape._fields)


def shape_of(outline: Outline, regions: Regions) -> Shape:
    lesion, field = outline.lesion, outline.field
    perimeter = grid.edge_length(lesion) + 1
    away_from_rim = grid.erode(field, 2)[2:-2, 2:-2]
    outer_mass = regions.lesion * regions.reach**2

    def lobes(count: int) -> float:
        cosine, sine = (np.vdot(wave, outer_mass) for wave in regions.harmonics[count])
        return float(np.sqrt(np.hypot(cosine, sine) + 0.003))

    return Shape(
        area=np.log(regions.area + 1),
        share_of_field=np.sqrt(regions.area / grid.total(field)),
        perimeter=np.log(perimeter / regions.radius),
        roughness=np.log(perimeter / (grid.edge_length(grid.ramp(regions.depth, 0.3, 0.7)) + 1)),
        softness=1 - np.vdot(regions.lesion, lesion),
        contrast=np.log(outline.contrast + 0.01),
        sprawl=np.log(grid.total(outer_mass) + 0.1),
        cut_off=(regions.area - np.vdot(lesion[2:-2, 2:-2], away_from_rim)) / regions.radius,
        two_lobes=lobes(2),
        three_lobes=lobes(3),
        four_lobes=lobes(4),
    )
