"""Fits a model's score and threshold to one clinic's own photos. The SVM stays as it is."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from scipy.special import logit

from dermwave.errors import DermwaveError
from dermwave.imaging.frame import read_frame
from dermwave.model import Model, Prediction
from dermwave_export import graph
from dermwave_export.pipeline import write_if_faithful
from dermwave_train.arrays import Floats
from dermwave_train.evaluation.metrics import threshold_for
from dermwave_train.evaluation.verdicts import ALL_SOURCES, Evaluation
from dermwave_train.modelling.calibration import Sigmoid
from dermwave_train.modelling.fitting import SENSITIVITY

# With fewer, even a threshold under every melanoma seen cannot be expected to reach 95%.
MIN_LESIONS = 20
_ROWS_CHECKED = 100


def calibrate(model_file: bytes, before: Evaluation, path: Path) -> Evaluation:
    """Writes the new model, and returns how it judges the photos that it was fitted to."""
    judged = before.parts.get(ALL_SOURCES, np.zeros(len(before.dataset), bool))
    dataset, scores = before.dataset.where(judged), before.scores[judged]
    is_melanoma, groups = dataset.is_melanoma, dataset.groups
    melanomas, nevi = (len(set(groups[members])) for members in (is_melanoma, ~is_melanoma))
    if min(melanomas, nevi) < MIN_LESIONS:
        raise DermwaveError(
            f"too few photos to tell: calibration needs {MIN_LESIONS} separate lesions of each class "
            f"that the model can judge and has not seen, and these have {melanomas} melanomas and {nevi} nevi"
        )
    if (area := before.figures[ALL_SOURCES]["auc"]).low <= 0.5:
        raise DermwaveError(f"the model does not tell these photos apart (AUC {area}); check the labels")

    sigmoid = Sigmoid.fit(_logit(scores), is_melanoma)
    new_scores = sigmoid(_logit(scores))
    # Each lesion counts once, by its lowest score. The margin keeps that photo above it in float32.
    lowest = [new_scores[is_melanoma & (groups == group)].min() for group in set(groups[is_melanoma])]
    threshold = 0.9999 * threshold_for(SENSITIVITY, np.array(lowest))

    old = Model(model_file).metadata
    card = {
        **old.card,
        "operating_point": (
            f"Calibrated to {SENSITIVITY:.0%} sensitivity on {melanomas} melanomas "
            f"and {nevi} nevi from one site. "
            "Other figures on this card are for the threshold that it was trained with."
        ),
    }
    hashes = {
        *old.training_hashes.split(),
        *(mark for sample in dataset.samples for mark in sample.fingerprints),
    }
    onnx_model = onnx.load_from_string(model_file)
    graph.recalibrate(onnx_model, sigmoid)
    file = graph.to_file(
        onnx_model, replace(old, threshold=threshold, card=card, training_hashes=" ".join(sorted(hashes)))
    )
    rows = [
        old.feature_set.extract(read_frame(sample.path), old.bank)
        for sample in dataset.samples[:_ROWS_CHECKED]
    ]
    write_if_faithful(path, file, Model(file).score(rows), new_scores[:_ROWS_CHECKED])
    predictions = [
        Prediction.of_score(str(s.path), score, threshold)
        for s, score in zip(dataset.samples, new_scores.tolist(), strict=True)
    ]
    return Evaluation(dataset, predictions, threshold)


def _logit(scores: Floats) -> Floats:
    return np.asarray(logit(scores.clip(graph.SCORE_MARGIN, 1 - graph.SCORE_MARGIN)), np.float64)
