"""Wavelet packet energies of lightness, pooled over the lesion's regions."""

from itertools import product

import numpy as np

from dermwave.wavelets import FilterBank
from dermwave_export.definition.arrays import Array, namespace
from dermwave_export.definition.lesion.pooling import weighted_sums
from dermwave_export.definition.lesion.pyramid import FAINT
from dermwave_export.definition.lesion.regions import Regions
from dermwave_export.definition.lines import mirrored
from dermwave_export.definition.wavelets import Packets

_TRANSPOSED = str.maketrans("hv", "vh")
_BANDS = ["".join(path) for path in product("ahvd", repeat=2)]
_PAIRS = sorted({min(band, band.translate(_TRANSPOSED)) for band in _BANDS} - {"aa"})
NAMES = tuple(f"packet_{pair}" for pair in _PAIRS)


def packet_statistics(lightness: Array, regions: Regions, bank: FilterBank) -> dict[str, Array]:
    """For each of NAMES, a region's energy is ln(mean |coefficient| + f), with f the faint contrast.

    Two levels of the half frame give 16 bands, with a coefficient for each cell, in PyWavelets' scale. A band
    is averaged with its transpose, so that a quarter turn changes nothing. `aa` is left to the colour maps.
    """
    xp = namespace(lightness)
    level = Packets(bank, lightness[None, ...]).extended(mirrored, levels=2).split().split()
    weights = xp.stack([regions.lesion, regions.core, regions.rim, regions.skin])
    means = weighted_sums(xp.abs(level.samples), weights) / level.gains()
    pairs = np.array([[level.names.index(b) for b in (pair, pair.translate(_TRANSPOSED))] for pair in _PAIRS])
    lesion, core, rim, skin = xp.unstack(
        xp.log(xp.mean(xp.take(means, xp.asarray(pairs), axis=1), axis=2) + FAINT)
    )
    return {"lesion_mean": lesion, "core_less_rim": core - rim, "skin_mean": skin}
