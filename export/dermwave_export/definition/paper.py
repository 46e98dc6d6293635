"""The 252 wavelet packet features of the resolution study (PLOS ONE, doi:10.1371/journal.pone.0211318)."""

from itertools import product

import numpy as np

from dermwave.wavelets import FilterBank
from dermwave_export.definition.arrays import Array, length, namespace, real, rounded, whole
from dermwave_export.definition.lines import mirrored, periodic, rows_at
from dermwave_export.definition.wavelets import Packets, fixed_point_filters

VERSION = 1
_NODES = ["".join(path) for depth in (0, 1, 2) for path in product("ahvd", repeat=depth)]
_BANDS = [node + band for node in _NODES for band in "ahvd"]
NAMES = tuple(
    f"{measure}_{node}{band}"
    for node in _NODES
    for measure in ("energy", "to_largest", "to_others")
    for band in "ahvd"
)


def features(planes: Array, bank: FilterBank) -> Array:
    """For the four bands of 21 nodes: E, E / max(E) and E / (sum(E) - E). No divisor is under 0.001."""
    xp = namespace(planes)
    energies = xp.reshape(packet_energies(luma(planes), bank), (-1, 4))
    largest, others = (
        xp.max(energies, axis=1, keepdims=True),
        xp.sum(energies, axis=1, keepdims=True) - energies,
    )
    ratios = [energies / xp.clip(divisor, min=1e-3) for divisor in (largest, others)]
    return xp.reshape(xp.concat([energies, *ratios], axis=1), (-1,))


def luma(planes: Array) -> Array:
    """(77 R + 150 G + 29 B) / 256 in grey levels (ITU-R BT.601), centred and mirrored out to 568x432."""
    xp = namespace(planes)
    red, green, blue = (planes[i, ...] for i in range(3))

    def widened(rows: Array, count: int) -> Array:
        return rows_at(rows, xp.arange(count) - whole(real(count - length(rows, 0)) / 2), mirrored)

    return widened(widened(rounded((77 * red + 150 * green + 29 * blue) / 256), 432).mT, 568).mT


def packet_energies(plane: Array, bank: FilterBank) -> Array:
    """The mean |coefficient| of the 84 bands of three periodic levels, in PyWavelets' scale and order.

    A sample is (grey level - 128) * `_sample_scale`. So a coefficient of 0 is where a black plane ends up.
    """
    xp, scale, filters = namespace(plane), _sample_scale(bank), fixed_point_filters(bank)
    level, black = Packets(bank, (plane[None, ...] - 128) * scale), np.float64(-128 * scale)
    names: list[str] = []
    energies = []
    for depth in (1, 2, 3):
        level = level.extended(periodic, levels=1).split()
        gain = filters["L" * depth].taps.sum()
        black = rounded(gain * rounded(gain * black))
        zeros = np.array([black if name == "a" * depth else 0 for name in level.names], np.float32)
        row_means = xp.mean(xp.abs(level.samples - zeros[:, None, None]), axis=2)
        energies.append(xp.mean(real(row_means), axis=1) / (scale * level.gains()))
        names += level.names
    return xp.take(xp.concat(energies), xp.asarray([names.index(band) for band in _BANDS]))


def _sample_scale(bank: FilterBank) -> int:
    """240 fills 16 bits. It is half for short symmetric filters, whose samples are added before weighing."""
    filters = fixed_point_filters(bank)
    is_symmetric = all(
        np.array_equal(taps[::-1], taps if path.endswith("L") else -taps)
        for path, (taps, _) in filters.items()
    )
    is_short = len(bank.low) <= 4 or (len(bank.low) <= 10 and np.count_nonzero(bank.high) == 2)
    return 120 if is_symmetric and is_short else 240
