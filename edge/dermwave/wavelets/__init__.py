"""Integer filter banks, and the fixed-point transforms that run on them."""

from dermwave.wavelets.banks import TAP_UNIT, FilterBank, kernel_taps
from dermwave.wavelets.transform import BAND_NAMES, packet_energies, undecimated_bands

__all__ = ["BAND_NAMES", "TAP_UNIT", "FilterBank", "kernel_taps", "packet_energies", "undecimated_bands"]
