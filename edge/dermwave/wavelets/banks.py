"""A wavelet's filters as integers, and their scaling for the kernel."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dermwave._native import kernel

TAP_UNIT = 1 << 24
"""The integer that stands for 1.0 in a filter bank's taps."""

_KERNEL_UNIT = 1 << 15
LEVELS = (1, 2, 3)


@dataclass(frozen=True)
class FilterBank:
    """A wavelet's two decomposition filters, in PyWavelets' order and in units of 1 / TAP_UNIT."""

    name: str
    low: tuple[int, ...]
    high: tuple[int, ...]

    def __post_init__(self) -> None:
        length = len(self.low)
        if length != len(self.high) or length % 2 or not 2 <= length <= max(kernel.LENGTHS):
            raise ValueError(f"the filters need the same even number of taps, {max(kernel.LENGTHS)} at most")
        if not all(type(tap) is int and abs(tap) <= 4 * TAP_UNIT for tap in self.low + self.high):
            raise ValueError(f"taps must be integers no larger than {4 * TAP_UNIT}")
        passes_constants = sum(self.low) >= TAP_UNIT // 2
        blocks_constants = abs(sum(self.high)) <= length and max(self.high) >= TAP_UNIT // 64
        if not (passes_constants and blocks_constants):
            raise ValueError("the taps are not a low-pass and a high-pass filter")

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "FilterBank":
        """The inverse of `dataclasses.asdict`, after a trip through JSON."""
        return cls(stored["name"], tuple(stored["low"]), tuple(stored["high"]))


@lru_cache(maxsize=64)
def kernel_taps(bank: FilterBank) -> tuple[NDArray[np.int16], NDArray[np.float64]]:
    """`taps[node, band, k]` for the kernel, and for each band the sample that stands for 1.0.

    Each filter is scaled so that the whole cascade up to it has a worst-case gain of one. No
    image can then overflow a band, and each band uses all the bits that it has. The cascades
    are exact integers, so every machine arrives at the same taps.
    """
    if not isinstance(bank, FilterBank):
        raise TypeError(f"expected a FilterBank, such as dermwave_train.filter_bank({bank!r})")
    is_haar = bank.low == bank.low[:1] * 2 and bank.high == (bank.high[0], -bank.high[0])
    length = min(length for length in kernel.LENGTHS if length >= max(len(bank.low), 2 if is_haar else 4))
    padding = (0,) * ((length - len(bank.low)) // 2)
    filters = np.array([padding + taps[::-1] + padding for taps in (bank.low, bank.high)], np.int64)
    taps = np.zeros((7, 2, length), np.int16)
    cascades, gains = [np.ones(1, np.int64)], [1.0]
    for node, band in product(range(7), range(2)):
        depth = (node + 1).bit_length() - 1
        exact = filters[band]
        worst_gain = np.abs(_cascade(cascades[node], exact, depth)).sum() / _KERNEL_UNIT**depth
        # The other two bounds keep each tap in 16 bits and the growth of rounding errors in check.
        scale = _KERNEL_UNIT / max(worst_gain, 1.01 * np.abs(exact).max(), np.abs(exact).sum() / 4)
        rounded = np.rint(exact * scale).astype(np.int64)
        if band == 0:
            scale = rounded.sum() / exact.sum()
        else:  # Or the mean brightness would leak into the details.
            rounded[np.abs(rounded).argmax()] -= rounded.sum()
        taps[node, band] = rounded
        cascades.append(_cascade(cascades[node], rounded, depth))
        gains.append(gains[node] * float(scale) * TAP_UNIT / _KERNEL_UNIT)

    nodes, units = [(0, 0)], []
    for _ in LEVELS:
        nodes = [(2 * down + 1 + i % 2, 2 * across + 1 + i // 2) for down, across in nodes for i in range(4)]
        units += [kernel.SAMPLE_SCALE * gains[down] * gains[across] for down, across in nodes]
    return taps, np.array(units)


def _cascade(earlier: NDArray[np.int64], taps: NDArray[np.int64], depth: int) -> NDArray[np.int64]:
    """The one filter that does what `earlier` and then, `depth` halvings later, `taps` do."""
    spread = np.zeros(len(taps) << depth, np.int64)
    spread[:: 1 << depth] = taps
    return np.convolve(earlier, spread)
