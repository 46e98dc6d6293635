"""Wavelet transforms in fixed point. Each pass of a filter is rounded to whole samples.

That rounding is part of the features: without it, the energies of smooth skin are 1 to 2% off. Bands have
PyWavelets' names. `a` is low-pass along both axes, `h` high-pass down the rows, `v` high-pass across the
columns, `d` both, and `ah` is band `h` of band `a`.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dermwave.wavelets import FilterBank
from dermwave_export.definition.arrays import Array, length, namespace, rounded
from dermwave_export.definition.lines import Edge, mirrored, rows_at, separably, weighed

_BANK_UNIT, _TAP_UNIT = 2**24, 2**15
"""The integers that stand for 1.0 in a FilterBank and in a fixed-point filter."""
_DOWN, _ACROSS = str.maketrans("ahvd", "LHLH"), str.maketrans("ahvd", "LLHH")


class Filter(NamedTuple):
    taps: NDArray[np.float64]
    """Multiples of 2^-15, in the order of the samples that they weigh."""
    gain: float
    """What the passes up to and including this one multiply PyWavelets' coefficient by."""


def fixed_point_filters(bank: FilterBank) -> dict[str, Filter]:
    """The last filter of each path of up to three low-pass and high-pass steps along one axis, such as "LH".

    Each is scaled so that its path as a whole has a worst-case gain of one, and so no band overflows. That
    is eased where a tap would pass 1/1.01, or their magnitudes would sum to more than 4. A high-pass filter's
    largest tap takes up the rounding errors, or the mean brightness would leak into the details.
    """
    exact = {"L": np.array(bank.low[::-1], np.float64), "H": np.array(bank.high[::-1], np.float64)}
    filters, responses, gains = {}, {"": np.ones(1)}, {"": 1.0}
    for path in ("".join(steps) for depth in (1, 2, 3) for steps in product("LH", repeat=depth)):
        earlier, taps = path[:-1], exact[path[-1]]
        worst_gain = np.abs(_followed_by(responses[earlier], taps, len(earlier))).sum()
        scale = _TAP_UNIT / max(worst_gain, 1.01 * np.abs(taps).max(), np.abs(taps).sum() / 4)
        integers = np.rint(scale * taps)
        if path.endswith("L"):
            scale = integers.sum() / taps.sum()
        else:
            integers[np.abs(integers).argmax()] -= integers.sum()
        responses[path] = _followed_by(responses[earlier], integers / _TAP_UNIT, len(earlier))
        gains[path] = gains[earlier] * float(scale) * _BANK_UNIT / _TAP_UNIT
        filters[path] = Filter(integers / _TAP_UNIT, gains[path])
    return filters


def _followed_by(response: NDArray[np.float64], taps: NDArray[np.float64], halvings: int) -> Array:
    """The one filter that does what `response` and then, so many halvings later, `taps` do."""
    return np.convolve(response, np.kron(taps, np.eye(1, 2**halvings)[0]))


def details(planes: Array, bank: FilterBank) -> tuple[Array, Array]:
    """Bands `h` and `v` of one undecimated level, at each corner of a pixel. The edges are mirrored."""
    xp = namespace(planes)
    low, high = (fixed_point_filters(bank)[path].taps for path in "LH")

    def at_corners(rows: Array) -> Array:
        offsets = xp.asarray(np.arange(len(low)) - len(low) // 2)
        return rows_at(rows, xp.arange(length(rows, -2) + 1)[:, None] + offsets, mirrored)

    down = at_corners(planes)
    h, v = (
        rounded(weighed(at_corners(rounded(weighed(down, first)).mT), second)).mT
        for first, second in ((high, low), (low, high))
    )
    return h, v


class Packets(NamedTuple):
    """One level of the wavelet packet tree, in which every band is split again."""

    bank: FilterBank
    samples: Array
    """`[band, row, column]`"""
    names: tuple[str, ...] = ("",)

    def extended(self, edge: Edge, levels: int) -> "Packets":
        """With the margins that so many splits use up."""
        xp = namespace(self.samples)
        margin = (2**levels - 1) * (len(self.bank.low) // 2 - 1)

        def extend(rows: Array) -> Array:
            return rows_at(rows, xp.arange(-margin, length(rows, -2) + margin), edge)

        return self._replace(samples=separably(extend, self.samples)) if margin else self

    def split(self) -> "Packets":
        """The next level: each band through both filters along both axes, at every second sample."""
        columns = self._split_rows(self.samples, [name.translate(_DOWN) for name in self.names]).mT
        bands = self._split_rows(columns, [name.translate(_ACROSS) for name in self.names for _ in "LH"]).mT
        return Packets(self.bank, bands, tuple(name + band for name in self.names for band in "avhd"))

    def _split_rows(self, bands: Array, paths: list[str]) -> Array:
        xp, filters, size = namespace(bands), fixed_point_filters(self.bank), len(self.bank.low)
        taps = np.array([[filters[path + step].taps for step in "LH"] for path in paths])
        starts = xp.arange(0, length(bands, 1) - size + 1, 2)
        rows = xp.take(bands, starts[:, None] + xp.arange(size), axis=1)
        halves = rounded(weighed(rows[:, None, ...], taps[:, :, None, :]))
        return xp.reshape(halves, (2 * len(paths), -1, length(bands, 2)))

    def gains(self) -> NDArray[np.float32]:
        """For each band, the sample that stands for a coefficient of 1 in PyWavelets' scale."""
        filters = fixed_point_filters(self.bank)
        paths = [(name.translate(_DOWN), name.translate(_ACROSS)) for name in self.names]
        return np.array([filters[down].gain * filters[across].gain for down, across in paths], np.float32)
