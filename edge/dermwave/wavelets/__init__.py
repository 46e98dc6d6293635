"""Integer filter banks, and the fixed-point transforms that run on them."""

from dermwave.wavelets.banks import TAP_UNIT, FilterBank, kernel_taps
from dermwave.wavelets.transform import (
    BAND_NAMES,
    SECOND_LEVEL,
    packet_energies,
    packet_magnitudes,
    undecimated_bands,
)

__all__ = [
    "BAND_NAMES",
    "SECOND_LEVEL",
    "TAP_UNIT",
    "FilterBank",
    "kernel_taps",
    "packet_energies",
    "packet_magnitudes",
    "undecimated_bands",
]
