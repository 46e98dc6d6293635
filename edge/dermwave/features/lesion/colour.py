"""Maps of the lesion's colour against that of the skin around it, and their percentiles."""

from typing import Any

import numpy as np

from dermwave._native import grid
from dermwave.features.lesion.maps import Map
from dermwave.features.lesion.pyramid import Colours
from dermwave.features.lesion.regions import Regions

NAMES = (*Colours._fields, "pigment_redness", "pigment_yellowness")
_PERCENTILES = (2, 10, 50, 90, 98)
PERCENTILE_NAMES = tuple(f"percentile_{percentile}:{name}" for name in NAMES for percentile in _PERCENTILES)


def skin_colour(colours: Colours, regions: Regions) -> list[np.floating[Any]]:
    return [np.vdot(plane, regions.skin) for plane in colours]


def colour_maps(colours: Colours, skin: list[np.floating[Any]]) -> Map:
    """In the order of NAMES."""
    lightness, redness, yellowness = map(np.subtract, colours, skin)
    # Colour for each unit of darkness tells brown from grey and blue, however deep the pigment.
    per_darkness = 1 / (grid.positive(-lightness) + 0.25)
    return np.array([lightness, redness, yellowness, redness * per_darkness, yellowness * per_darkness])


def percentiles(maps: Map, regions: Regions) -> list[float]:
    """Within the lesion, in the order of PERCENTILE_NAMES."""
    shares, lesion = tuple(percent / 100 for percent in _PERCENTILES), regions.in_box(regions.lesion)
    return [value for plane in maps for value in grid.quantiles(regions.in_box(plane), lesion, shares)]
