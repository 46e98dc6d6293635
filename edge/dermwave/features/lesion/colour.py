"""Maps of the lesion's colour against that of the skin around it, and their percentiles."""

from dermwave.features.lesion.maps import Map
from dermwave.features.lesion.pyramid import Colours
from dermwave.features.lesion.regions import Regions

NAMES = (*Colours._fields, "pigment_redness", "pigment_yellowness")
_PERCENTILES = (2, 10, 50, 90, 98)
PERCENTILE_NAMES = tuple(f"percentile_{percentile}:{name}" for name in NAMES for percentile in _PERCENTILES)


def skin_colour(colours: Colours, regions: Regions) -> list[float]:
    return [plane.dot(regions.skin) for plane in colours]


def colour_maps(colours: Colours, skin: list[float]) -> list[Map]:
    """In the order of NAMES."""
    lightness, redness, yellowness = (plane - own for plane, own in zip(colours, skin, strict=True))
    # Colour for each unit of darkness tells brown from grey and blue, however deep the pigment.
    per_darkness = 1 / (0.25 - lightness.minimum(0))
    return [lightness, redness, yellowness, redness * per_darkness, yellowness * per_darkness]


def percentiles(maps: list[Map], regions: Regions) -> list[float]:
    """Within the lesion, in the order of PERCENTILE_NAMES."""
    shares, lesion = tuple(percent / 100 for percent in _PERCENTILES), regions.in_box(regions.lesion)
    return [value for plane in maps for value in regions.in_box(plane).quantiles(lesion, shares)]
