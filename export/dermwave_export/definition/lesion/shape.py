"""The size and the form of the lesion's outline. Lengths are in cells."""

from dermwave_export.definition.arrays import Array, namespace
from dermwave_export.definition.lesion.outline import Outline
from dermwave_export.definition.lesion.regions import Geometry
from dermwave_export.definition.maps import edge_length, erode, ramp


def shape_of(outline: Outline, geometry: Geometry) -> dict[str, Array]:
    """The small terms keep the logarithms and the roots calm near 0."""
    xp = namespace(outline.lesion)
    field, lesion, contrast = outline
    area, radius, depth, reach, waves = geometry
    perimeter = edge_length(lesion) + 1
    away_from_rim = xp.sum((lesion * erode(field, 2))[2:-2, 2:-2])
    outer_mass = lesion * reach * reach / area

    def lobes(count: int) -> Array:
        """sqrt(|the lesion's mean of r^2 e^(i count t)| + 0.003), with r the reach and t the angle."""
        parts = xp.sum(waves[count] * outer_mass, axis=(1, 2))
        return xp.sqrt(xp.sqrt(xp.sum(parts * parts)) + 0.003)

    return {
        "area": xp.log(area + 1),
        "share_of_field": xp.sqrt(area / xp.sum(field)),
        "perimeter": xp.log(perimeter / radius),
        "roughness": xp.log(perimeter / (edge_length(ramp(depth, 0.3, 0.7)) + 1)),
        "softness": 1 - xp.sum(lesion * lesion) / area,
        "contrast": xp.log(contrast + 0.01),
        "sprawl": xp.log(xp.sum(outer_mass) + 0.1),
        "cut_off": (area - away_from_rim) / radius,
        "two_lobes": lobes(2),
        "three_lobes": lobes(3),
        "four_lobes": lobes(4),
    }
