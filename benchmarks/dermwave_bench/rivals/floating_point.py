"""The wavelet arithmetic in floating point, from PyWavelets and the definitions."""

from typing import Any

import numpy as np
import pywt
from numpy.typing import NDArray

from dermwave.features.feature_set import Transform
from dermwave.wavelets import SECOND_LEVEL, TAP_UNIT, FilterBank
from dermwave_bench.rivals.contenders import pywavelets_energies


def _wavelet(bank: FilterBank, normalised: bool = False) -> Any:
    low, high = (
        np.array(taps) / (np.abs(taps).sum() if normalised else TAP_UNIT) for taps in (bank.low, bank.high)
    )
    return pywt.Wavelet(bank.name, filter_bank=(low, high, low, high))


def pywavelets_bands(planes: NDArray[np.int16], bank: FilterBank) -> NDArray[np.float64]:
    """`undecimated_bands` in floating point, with no padding."""
    margin, (_, height, width) = len(bank.low), planes.shape
    padded = np.pad(
        planes.astype(float),
        ((0, 0), (margin, margin + height % 2), (margin, margin + width % 2)),
        "symmetric",
    )
    ((_, (h, v, _)),) = pywt.swt2(padded, _wavelet(bank, normalised=True), level=1)
    bands = np.stack([h, v], axis=2)
    return bands[:, margin - 1 : margin + height, :, margin - 1 : margin + width]


def float_cell_energies(bands: NDArray[np.float64], cell: int, columns: int) -> NDArray[np.float32]:
    """`cell_energies` from the definitions, for bands that are not integers."""

    def differences(band: NDArray[np.float64]) -> tuple[NDArray[np.float64], ...]:
        """The sum over a pixel's four corners, and its differences across and down."""
        a, b, c, d = band[:, :-1, :-1], band[:, :-1, 1:], band[:, 1:, :-1], band[:, 1:, 1:]
        return a + b + c + d, b + d - a - c, c + d - a - b

    (dy, yx, yy), (dx, xx, xy) = (differences(bands[:, :, band, : columns * cell + 1]) for band in (0, 1))
    laplacian, slope = xx + yy, np.hypot(dx, dy)
    anisotropy = np.hypot(xx - yy, xy + yx)[0]
    dark, light, dots, holes = (
        2 * np.maximum(v, 0)
        for v in (laplacian[0], -laplacian[0], laplacian[0] - anisotropy, -laplacian[0] - anisotropy)
    )
    energies = [
        slope[0],
        abs(laplacian[0]),
        anisotropy,
        dots,
        holes,
        dark**2,
        light**2,
        slope[0] ** 2,
        dx[0] ** 2 - dy[0] ** 2,
        dx[0] * dy[0],
    ]
    for i in range(1, len(bands)):
        energies += [
            slope[i],
            abs(laplacian[i]),
            dx[i] * dx[0] + dy[i] * dy[0],
            laplacian[i] * dark,
            laplacian[i] * light,
        ]
    return np.asarray(
        np.reshape(energies, (len(energies), -1, cell, columns, cell)).sum(axis=(2, 4)), np.float32
    )


def pywavelets_magnitudes(plane: NDArray[np.int16], bank: FilterBank) -> NDArray[np.float32]:
    """`packet_magnitudes` in floating point. Wide mirrored margins keep the periodic edges out of it."""
    margin = len(bank.low)
    tree = pywt.WaveletPacket2D(
        np.pad(plane.astype(float), 4 * margin, "symmetric"), _wavelet(bank), "periodization"
    )
    return np.abs(
        np.array([tree[band].data[margin:-margin, margin:-margin] for band in SECOND_LEVEL], np.float32)
    )


FLOATING_POINT = Transform(
    lambda plane, bank: pywavelets_energies(plane, _wavelet(bank)),
    pywavelets_bands,
    pywavelets_magnitudes,
    float_cell_energies,
)
