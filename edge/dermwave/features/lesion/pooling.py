"""Statistics of maps over the lesion's regions. None is changed by a flip or a turn."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from dermwave._native.grid import weighted_sums
from dermwave.features.lesion.maps import Map, normalised
from dermwave.features.lesion.regions import Regions

STATISTICS = (
    *("lesion_mean", "core_less_rim", "halo_mean", "skin_mean"),
    *("lesion_spread", "core_spread", "rim_spread", "lopsidedness", "patchiness"),
)


def pool(maps: list[Map], regions: Regions, partners: Mapping[str, int]) -> dict[str, NDArray[np.float64]]:
    """For each of STATISTICS, a value for each map. All come from weighted sums of a map or its square.

    `partners` names further statistics: the correlation with the map at this index.
    """
    halo_mean, skin_mean = weighted_sums(maps, [regions.halo, regions.skin])

    # The other weights are nil outside the lesion, so the rest of the frame can be skipped.
    in_box = regions.in_box
    maps, reach = list(map(in_box, maps)), in_box(regions.reach)
    parts = [normalised(in_box(part)) for part in (regions.lesion, regions.core, regions.rim)]
    lesion_mean, core_mean, rim_mean = means = weighted_sums(maps, parts)
    squares = weighted_sums([values * values for values in maps], parts)
    lesion_spread, _, _ = spreads = np.sqrt(np.maximum(squares - means * means, 0) + 1e-4)
    lesion, _, _ = parts

    def contrasts(weights: list[Map]) -> NDArray[np.float64]:
        """Weighted sums of each map, once it is standardised over the lesion."""
        centred = [weight - weight.total() * lesion for weight in weights]
        return np.asarray(weighted_sums(maps, centred) / lesion_spread)

    def unevenness(*patterns: tuple[int, Map]) -> NDArray[np.float64]:
        """How far each map follows these numbers of lobes, each under its own weights."""
        moments = contrasts(
            [in_box(wave) * weights for lobes, weights in patterns for wave in regions.harmonics[lobes]]
        )
        return np.asarray(np.sqrt(np.add.reduce(moments * moments) + 0.002))

    outer, rim_against_core = reach * lesion, (3 * reach - 2) * lesion
    values = (
        *(lesion_mean, core_mean - rim_mean, halo_mean, skin_mean),
        *np.log(spreads),
        unevenness((1, outer)),
        unevenness((2, outer), (3, outer), (1, rim_against_core)),
        *(contrasts([maps[partner] * lesion])[0] / lesion_spread[partner] for partner in partners.values()),
    )
    return dict(zip((*STATISTICS, *partners), values, strict=True))
