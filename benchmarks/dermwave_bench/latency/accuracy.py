"""AUC as computed on the measured machine, and its parity with the host and with floating point."""

from typing import Any

import numpy as np

from dermwave.errors import DermwaveError
from dermwave.model import Model
from dermwave_bench.emulation.machines import Machine
from dermwave_bench.rivals import contenders
from dermwave_bench.rivals.floating_point import FLOATING_POINT
from dermwave_train.data import DataSet
from dermwave_train.evaluation.folds import subsample
from dermwave_train.evaluation.metrics import auc
from dermwave_train.evaluation.verdicts import groups_seen_by


def accuracy(machine: Machine, model_file: str, dataset: DataSet, limit: int) -> dict[str, Any]:
    model, dataset = Model.load(model_file), dataset.melanomas_and_nevi()
    seen = groups_seen_by(model, dataset)
    dataset = dataset.where(subsample(dataset.is_melanoma, dataset.groups, limit, seed=0))
    photos = [sample.path.resolve() for sample in dataset.samples]
    guest = np.array(machine.probe("scores", contender=("dermwave", model_file), photos=photos), np.float64)
    host = np.array([model.predict(photo).score for photo in photos], np.float64)
    judged = ~np.isnan(guest + host)
    if len(set(dataset.is_melanoma[judged])) < 2:
        raise DermwaveError("--data needs photos of both melanomas and nevi that the model can judge")
    frames = (
        model.metadata.feature_set.read(photo)
        for photo, is_judged in zip(photos, judged, strict=True)
        if is_judged
    )
    prepare, bank = model.metadata.feature_set.prepare, model.metadata.bank
    floating = model.score([prepare(frame).measure(bank, FLOATING_POINT) for frame in frames])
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


def portable_parity(machine: Machine, file: str, dataset: DataSet, limit: int) -> dict[str, Any]:
    """A portable file does not know its training photos, so it gets no AUC."""
    chosen = dataset.where(subsample(dataset.is_melanoma, dataset.groups, limit, seed=0))
    photos = [str(sample.path.resolve()) for sample in chosen.samples]
    guest = np.array(machine.probe("scores", contender=("portable", file), photos=photos))
    host = np.array(list(map(contenders.portable(file), photos)))
    return {
        "meaning": "parity check, not accuracy",
        "photos": int((~np.isnan(guest + host)).sum()),
        "judged_on_one_side_only": int((np.isnan(guest) != np.isnan(host)).sum()),
        "largest_score_difference_from_host": float(np.nan_to_num(np.abs(guest - host)).max()),
    }
