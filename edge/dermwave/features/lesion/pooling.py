"""Statistics of maps over the lesion's regions. None is changed by a flip or a turn."""

from collections.abc import Mapping
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from dermwave._native import grid
from dermwave.features.lesion.maps import Map
from dermwave.features.lesion.regions import Regions

STATISTICS = (
    *("lesion_mean", "core_less_rim", "halo_mean", "skin_mean"),
    *("lesion_spread", "core_spread", "rim_spread", "lopsidedness", "patchiness"),
)


def pool(maps: Map, regions: Regions, partners: Mapping[str, int]) -> dict[str, NDArray[np.float64]]:
    """For each of STATISTICS, a value for each map. All come from weighted sums of a map or its square.

    `partners` names further statistics: the correlation with the map at this index.
    """
    halo_mean, skin_mean = grid.weighted_sums(maps, np.array([regions.halo, regions.skin]))

    # The other weights are nil outside the lesion, so the rest of the frame can be skipped.
    maps, reach = regions.in_box(maps), regions.in_box(regions.reach)
    parts = np.array([regions.in_box(part) for part in (regions.lesion, regions.core, regions.rim)])
    parts /= parts.sum(axis=(1, 2), keepdims=True)
    lesion, _, _ = parts
    one_lobe, two_lobes, three_lobes = (regions.in_box(regions.harmonics[count]) for count in (1, 2, 3))
    outer, rim_against_core = reach * lesion, (3 * reach - 2) * lesion
    partner_rows = list(partners.values())
    contrasts = (
        one_lobe * outer,
        np.concatenate([two_lobes * outer, three_lobes * outer, one_lobe * rim_against_core]),
        maps[partner_rows] * lesion,
    )

    means, *sums = _weighted_sums(maps, parts, *contrasts)
    spreads = np.sqrt(np.maximum(grid.weighted_sums(np.square(maps, out=maps), parts) - means**2, 0) + 1e-4)
    (lesion_mean, core_mean, rim_mean), (lesion_spread, _, _) = means, spreads
    one_sided, patchy, covariances = (
        (summed - np.array(list(map(grid.total, weights)))[:, None] * lesion_mean) / lesion_spread
        for summed, weights in zip(sums, contrasts, strict=True)
    )
    values = (
        *(lesion_mean, core_mean - rim_mean, halo_mean, skin_mean),
        *np.log(spreads),
        *(np.sqrt((moments**2).sum(axis=0) + 0.002) for moments in (one_sided, patchy)),
        *covariances / lesion_spread[partner_rows, None],
    )
    return dict(zip((*STATISTICS, *partners), values, strict=True))


def _weighted_sums(maps: Map, *stacks: Map) -> list[NDArray[np.float64]]:
    """`sums[weight, map]` for each stack of weights, in one pass over the maps."""
    sums, ends = grid.weighted_sums(maps, np.concatenate(stacks)), accumulate(map(len, stacks))
    return [sums[end - len(stack) : end] for stack, end in zip(stacks, ends, strict=True)]
