"""Wavelet packet energies of lightness, pooled over the lesion's regions.

Two packet levels of the frame's first approximation give 16 bands with one coefficient for each cell.
An energy is log(mean |coefficient| + 1 grey level). A band and its transpose are averaged, so that a
quarter turn changes nothing, and the approximation `aa` is left to the colour maps.
"""

import numpy as np
from numpy.typing import NDArray

from dermwave._native.grid import maps_of, weighted_sums
from dermwave.features.feature_set import Transform
from dermwave.features.lesion.pyramid import FAINT, Pyramid
from dermwave.features.lesion.regions import Regions
from dermwave.wavelets import SECOND_LEVEL, FilterBank

_TRANSPOSED = str.maketrans("hv", "vh")
_PAIRS = sorted({min(band, band.translate(_TRANSPOSED)) for band in SECOND_LEVEL} - {"aa"})
_BANDS = np.array(
    [[SECOND_LEVEL.index(band) for band in (pair, pair.translate(_TRANSPOSED))] for pair in _PAIRS]
)

NAMES = tuple(
    f"{statistic}:packet_{pair}"
    for statistic in ("lesion_mean", "core_less_rim", "skin_mean")
    for pair in _PAIRS
)


def packet_features(
    pyramid: Pyramid, regions: Regions, bank: FilterBank, transform: Transform
) -> NDArray[np.float64]:
    """In the order of NAMES."""
    magnitudes = maps_of(transform.packet_magnitudes(pyramid.half[0], bank))
    means = weighted_sums(magnitudes, [regions.lesion, regions.core, regions.rim, regions.skin])
    lesion, core, rim, skin = np.log(means[:, _BANDS].sum(axis=-1) / 2 + FAINT)
    return np.concatenate([lesion, core - rim, skin])
