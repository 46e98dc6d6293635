"""Integer filter banks from PyWavelets, and the wavelets that the resolution study compares."""

from functools import cache

import pywt

from dermwave.errors import DermwaveError
from dermwave.wavelets import TAP_UNIT, FilterBank

_BIORTHOGONAL_ORDERS = "1.1 1.3 1.5 2.2 2.4 2.6 2.8 3.1 3.3 3.5 3.7 3.9 4.4 5.5 6.8"

WAVELETS = (
    "haar",
    *(f"db{order}" for order in range(1, 11)),
    *(f"sym{order}" for order in range(2, 9)),
    *(f"coif{order}" for order in range(1, 6)),
    *(family + order for family in ("bior", "rbio") for order in _BIORTHOGONAL_ORDERS.split()),
)
"""The paper's 53 wavelets, in the order in which it numbers them."""


@cache
def filter_bank(name: str) -> FilterBank:
    """The integer taps of one of PyWavelets' discrete wavelets, such as "rbio3.1"."""
    name = name.strip().lower()
    if name not in pywt.wavelist(kind="discrete"):
        raise DermwaveError(f"unknown wavelet {name!r}; choose from {', '.join(WAVELETS)}")
    wavelet = pywt.Wavelet(name)
    low, high = (tuple(round(tap * TAP_UNIT) for tap in taps) for taps in (wavelet.dec_lo, wavelet.dec_hi))
    try:
        return FilterBank(name, low, high)
    except ValueError as error:
        raise DermwaveError(f"cannot use the wavelet {name}: {error}") from error
