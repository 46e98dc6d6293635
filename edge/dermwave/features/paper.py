"""The 252 wavelet packet features of the resolution study (PLOS ONE, doi:10.1371/journal.pone.0211318)."""

import numpy as np
from numpy.typing import NDArray

from dermwave._native import pixels
from dermwave.features.feature_set import FIXED_POINT, FeatureSet, Transform
from dermwave.imaging.frame import Frame
from dermwave.wavelets import BAND_NAMES, FilterBank

NAMES = tuple(
    f"{measure}_{band}"
    for node in range(0, len(BAND_NAMES), 4)
    for measure in ("energy", "to_largest", "to_others")
    for band in BAND_NAMES[node : node + 4]
)

# Far below what the kernel can resolve. It only keeps a flat node's ratios from being 0/0.
_LEAST_ENERGY = 1e-3


class Luma:
    def __init__(self, frame: Frame) -> None:
        self.plane = luma_plane(frame)

    def measure(self, bank: FilterBank, transform: Transform = FIXED_POINT) -> NDArray[np.float64]:
        return of_plane(self.plane, bank, transform)


def of_plane(
    plane: NDArray[np.uint8], bank: FilterBank, transform: Transform = FIXED_POINT
) -> NDArray[np.float64]:
    """For each of 21 nodes: four energies, their ratios to the largest, and to the other three."""
    energies = transform.packet_energies(plane, bank).reshape(-1, 4)
    largest = energies.max(axis=1, keepdims=True)
    others = energies.sum(axis=1, keepdims=True) - energies
    ratios = [energies / np.maximum(whole, _LEAST_ENERGY) for whole in (largest, others)]
    return np.hstack([energies, *ratios]).ravel()


def luma_plane(frame: Frame) -> NDArray[np.uint8]:
    """The frame's luma, mirrored out to the whole frame and on to sides that are multiples of 8."""
    luma: NDArray[np.uint8] = pixels.luma(frame.rgb)
    margins = [-(-side // 8) * 8 - have for side, have in zip(frame.size[::-1], luma.shape, strict=True)]
    return np.pad(luma, [(margin // 2, margin - margin // 2) for margin in margins], mode="symmetric")


def _always(_name: str) -> bool:
    return True


VERSION_1 = FeatureSet(
    "paper",
    1,
    NAMES,
    Luma,
    default_wavelet="rbio3.1",  # The paper's own choice.
    filtered_samples=3 * 2 * 568 * 432,  # Levels, axes, pixels.
    shows_novelty=_always,
)
