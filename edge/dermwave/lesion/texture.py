"""Maps of what the lesion's wavelet details look like, at levels 2, 3 and 4."""

from dermwave.lesion.energies import cell_energies, describe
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

# A contrast this faint is noise.
_FAINT = 0.004 * LOG_UNIT


def texture_maps(scene: Scene, regions: Regions, bank: FilterBank) -> list[Map]:
    """One stack of maps for each level, in the order of NAMES."""
    columns, stacks = scene.colours.shape[2], []
    for planes, count in zip(scene.pyramid, PLANES_BY_LEVEL.values(), strict=True):
        cell = planes.shape[2] // columns
        sums = cell_energies(undecimated_bands(planes[:count], bank), cell, columns)
        stacks.append(describe(sums, regions.waves[1], cell * cell, _FAINT))
    return stacks
