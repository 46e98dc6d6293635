"""Maps of what the lesion's wavelet details look like, at levels 2, 3 and 4."""

import numpy as np

from dermwave._native.energies import describe
from dermwave.features.feature_set import Transform
from dermwave.features.lesion.maps import Map, maps_of
from dermwave.features.lesion.pyramid import FAINT, Pyramid
from dermwave.features.lesion.regions import Regions
from dermwave.wavelets import FilterBank

# Level 1 holds JPEG's artefacts and the sensor's noise, and so does the colour of level 2.
# The colour of level 4 added no AUC on ham10000, isic2016 and bcn-acral.
PLANES_BY_LEVEL = {2: 1, 3: 3, 4: 1}
_LIGHTNESS = ("edges", "spots", "lines", "dark_dots", "light_holes", "darkness", "coherence", "radiance")
_COLOUR = ("edges", "spots", "of_edges", "of_dark_spots", "of_light_spots")

NAMES = tuple(
    f"{name}_{level}"
    for level, planes in PLANES_BY_LEVEL.items()
    for name in (
        *_LIGHTNESS,
        *(f"{hue}_{name}" for hue in ("redness", "yellowness")[: planes - 1] for name in _COLOUR),
    )
)


def texture_maps(pyramid: Pyramid, regions: Regions, bank: FilterBank, transform: Transform) -> list[Map]:
    """In the order of NAMES."""
    columns, doubled_angle, maps = pyramid.eighth.shape[-1], np.stack(regions.harmonics[2]), []
    for planes, count in zip(pyramid, PLANES_BY_LEVEL.values(), strict=True):
        cell = planes.shape[-1] // columns
        sums = transform.cell_energies(transform.undecimated_bands(planes[:count], bank), cell, columns)
        maps += maps_of(describe(sums, doubled_angle, cell * cell, FAINT))
    return maps
