"""The size and the form of the lesion's outline. Lengths are in cells."""

from math import hypot, log, sqrt
from typing import NamedTuple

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
    perimeter = lesion.edge_length() + 1
    away_from_rim = (lesion * field.erode(2)).without(2, 2, 2, 2)
    outer_mass = regions.lesion * regions.reach * regions.reach

    def lobes(count: int) -> float:
        return sqrt(hypot(*map(outer_mass.dot, regions.harmonics[count])) + 0.003)

    return Shape(
        area=log(regions.area + 1),
        share_of_field=sqrt(regions.area / field.total()),
        perimeter=log(perimeter / regions.radius),
        roughness=log(perimeter / (regions.depth.ramp(0.3, 0.7).edge_length() + 1)),
        softness=1 - regions.lesion.dot(lesion),
        contrast=log(outline.contrast + 0.01),
        sprawl=log(outer_mass.total() + 0.1),
        cut_off=(regions.area - away_from_rim.total()) / regions.radius,
        two_lobes=lobes(2),
        three_lobes=lobes(3),
        four_lobes=lobes(4),
    )
