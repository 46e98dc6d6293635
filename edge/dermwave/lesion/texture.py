"""Maps of what the lesion's wavelet details look like, at levels 2, 3 and 4."""

from collections.abc import Iterator

import numpy as np

from dermwave.lesion.energies import cell_energies
from dermwave.lesion.maps import Map
from dermwave.lesion.regions import Regions
from dermwave.lesion.scene import LOG_UNIT, Scene
from dermwave.wavelets import FilterBank, undecimated_bands

# Level 1 holds JPEG's artefacts and the sensor's noise, and so does the colour of level 2.
# The colour of level 4 adds nothing.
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

# A contrast this faint is noise. It keeps ratios calm where the skin is smooth.
_FAINT = 0.002 * 4 * LOG_UNIT / 2


def texture_maps(scene: Scene, regions: Regions, bank: FilterBank) -> Iterator[Map]:
    """In the order of NAMES."""
    columns = scene.colours.shape[2]
    for planes, count in zip(scene.pyramid, PLANES_BY_LEVEL.values(), strict=True):
        cell = planes.shape[2] // columns
        sums = cell_energies(undecimated_bands(planes[:count], bank), cell, columns)
        yield from _describe(sums, cell * cell, regions.waves[1])


def _describe(sums: Map, pixels: int, doubled_angle: Map) -> Iterator[Map]:
    faint, faint_squared = np.float32(pixels * _FAINT), np.float32(pixels * 2.5 * _FAINT**2)
    slope, bowl, line, dots, holes, dark, light, slope_squared, along, across = sums[:10]

    def strength(energy: Map) -> Map:
        """A fourth root evens out strong and weak textures much as a logarithm does, for far less."""
        return np.sqrt(np.sqrt(energy / faint + 1))

    yield strength(slope)
    yield strength(bowl)
    per_curvature = 1 / (bowl + line + faint)
    yield line * per_curvature
    yield np.sqrt((dots + faint * np.float32(0.4)) * per_curvature)
    yield np.sqrt((holes + faint * np.float32(0.4)) * per_curvature)
    yield (dark - light) / (dark + light + 4 * faint_squared)
    per_slope = 1 / (slope_squared + faint_squared)
    along, across = along * per_slope, across * per_slope * 2
    yield np.sqrt(along * along + across * across)
    yield along * doubled_angle[0] + across * doubled_angle[1]

    for edges, spots, with_edges, with_dark, with_light in sums[10:].reshape(-1, 5, *slope.shape):
        yield strength(edges)
        yield strength(spots)
        yield with_edges / (slope_squared + 10 * faint_squared)
        yield with_dark / (dark + 8 * faint_squared)
        yield with_light / (light + 8 * faint_squared)
