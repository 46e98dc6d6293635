"""AUC as computed on the measured machine, and its parity with the host and with floating point."""

from typing import Any
from unittest import mock

import numpy as np
import pywt
from numpy.typing import NDArray

from dermwave.errors import DermwaveError
from dermwave.model import Model
from dermwave.photo import read_frame
from dermwave.wavelets import TAP_UNIT, FilterBank
from dermwave_bench.contenders import pywavelets_energies
from dermwave_bench.machines import Machine
from dermwave_train.data import DataSet
from dermwave_train.evaluation import groups_seen_by
from dermwave_train.folds import subsample
from dermwave_train.metrics import auc


def accuracy(machine: Machine, model_file: str, dataset: DataSet, limit: int) -> dict[str, Any]:
    model, dataset = Model.load(model_file), dataset.melanomas_and_nevi()
    seen = groups_seen_by(model, dataset)
    dataset = dataset.where(subsample(dataset.is_melanoma, dataset.groups, limit, seed=0))
    photos = [sample.path.resolve() for sample in dataset.samples]
    guest = np.array(machine.probe("scores", model=model_file, photos=photos), np.float64)
    host = np.array([model.predict(photo).score for photo in photos], np.float64)
    judged = ~np.isnan(guest + host)
    if len(set(dataset.is_melanoma[judged])) < 2:
        raise DermwaveError("--data needs photos of both melanomas and nevi that the model can judge")
    frames = (read_frame(photo) for photo, is_judged in zip(photos, judged, strict=True) if is_judged)
    with (
        mock.patch(
            "dermwave.features.paper.packet_energies",
            lambda plane, bank: pywavelets_energies(plane, _wavelet(bank)),
        ),
        mock.patch("dermwave.lesion.texture.cell_energies", float_cell_energies),
        mock.patch("dermwave.lesion.texture.undecimated_bands", pywavelets_bands),
    ):
        floating = model.score(
            [model.metadata.feature_set.extract(frame, model.metadata.bank) for frame in frames]
        )
    return {
        "meaning": "parity check, not accuracy: the model was trained on these photos"
        if seen & set(dataset.groups)
        else "accuracy",
        "photos": int(judged.sum()),
        "judged_on_one_side_only": int((np.isnan(guest) != np.isnan(host)).sum()),
        "auc": auc(dataset.is_melanoma[judged], guest[judged]),
        "auc_on_host": auc(dataset.is_melanoma[judged], host[judged]),
        "largest_score_difference_from_host": float(np.abs(guest - host)[judged].max()),
        "largest_score_difference_from_pywavelets": float(np.abs(guest[judged] - floating).max()),
    }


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
    ((approximation, details),) = pywt.swt2(padded, _wavelet(bank, normalised=True), level=1)
    bands = np.stack([approximation, *details], axis=2)
    return bands[:, margin - 1 : margin + height, :, margin - 1 : margin + width]


def float_cell_energies(bands: NDArray[np.float64], cell: int, columns: int) -> NDArray[np.float32]:
    """`cell_energies` from the definitions, for bands that are not integers."""

    def differences(band: NDArray[np.float64]) -> tuple[NDArray[np.float64], ...]:
        """The sum over a pixel's four corners, and its differences across and down."""
        a, b, c, d = band[:, :-1, :-1], band[:, :-1, 1:], band[:, 1:, :-1], band[:, 1:, 1:]
        return a + b + c + d, b + d - a - c, c + d - a - b

    (dy, yx, yy), (dx, xx, xy) = (differences(bands[:, :, band, : columns * cell + 1]) for band in (1, 2))
    bowl, slope = xx + yy, np.hypot(dx, dy)
    line = np.hypot(xx - yy, xy + yx)[0]
    dark, light, dots, holes = (
        2 * np.maximum(v, 0) for v in (bowl[0], -bowl[0], bowl[0] - line, -bowl[0] - line)
    )
    energies = [
        slope[0],
        abs(bowl[0]),
        line,
        dots,
        holes,
        dark**2,
        light**2,
        slope[0] ** 2,
        dx[0] ** 2 - dy[0] ** 2,
        dx[0] * dy[0],
    ]
    for i in range(1, len(bands)):
        energies += [slope[i], abs(bowl[i]), dx[i] * dx[0] + dy[i] * dy[0], bowl[i] * dark, bowl[i] * light]
    return np.asarray(
        np.reshape(energies, (len(energies), -1, cell, columns, cell)).sum(axis=(2, 4)), np.float32
    )
