"""Fits a model's score and threshold to one clinic's own photos. The SVMs stay as they are."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from scipy.special import logit

from dermwave.errors import DermwaveError
from dermwave.model import Model
from dermwave_export import graph
from dermwave_export.writing import write_if_faithful
from dermwave_train.arrays import Floats
from dermwave_train.evaluation.verdicts import ALL_SOURCES, Evaluation
from dermwave_train.modelling.calibration import Sigmoid
from dermwave_train.modelling.thresholds import LEAST_LESIONS, screening_threshold

_ROWS_CHECKED = 100


def calibrate(model_file: bytes, before: Evaluation, path: Path, sensitivity: float) -> Evaluation:
    """Writes the new model, and returns how it judges the photos that it was fitted to."""
    judged = ~np.isnan(before.scores)
    dataset, logits = before.dataset.where(judged), _logit(before.scores[judged])
    melanomas, nevi = (len(set(dataset.groups[dataset.labels == label])) for label in ("melanoma", "nevus"))
    if min(melanomas, nevi) < LEAST_LESIONS:
        raise DermwaveError(
            f"too few photos to tell: calibration needs {LEAST_LESIONS} separate lesions of each class "
            f"that the model can judge and has not seen, and these have {melanomas} melanomas and {nevi} nevi"
        )
    if (area := before.figures[ALL_SOURCES]["auc"]).low <= 0.5:
        raise DermwaveError(f"the model does not tell these photos apart (AUC {area}); check the labels")

    sigmoid = Sigmoid.fit(logits, dataset.is_cancer)
    scores = sigmoid(logits)
    # Each lesion counts once, by its lowest score. The margin keeps that photo above it in float32.
    by_score = np.argsort(scores)
    lowest = by_score[np.unique(dataset.lesions[by_score], return_index=True)[1]]
    labels, lesions, sources = dataset.labels[lowest], dataset.lesions[lowest], dataset.sources[lowest]
    threshold = 0.9999 * screening_threshold(sensitivity, scores[lowest], labels, lesions, sources)

    old = Model(model_file).metadata
    operating_point = (
        f"Calibrated to {100 * sensitivity:g}% sensitivity at one site: {dataset.counts_in_words()}. "
        "Other figures on this card are for the threshold that it was trained with."
    )
    hashes = {
        *old.training_hashes.split(),
        *(mark for sample in dataset.samples for mark in sample.fingerprints),
    }
    new = replace(
        old,
        threshold=threshold,
        card=old.card | {"operating_point": operating_point},
        training_hashes=" ".join(sorted(hashes)),
    )
    onnx_model = onnx.load_from_string(model_file)
    graph.recalibrate(onnx_model, sigmoid)
    features, checked = old.feature_set, dataset.samples[:_ROWS_CHECKED]
    rows = np.array([features.extract(features.read(sample.path), old.bank) for sample in checked])
    write_if_faithful(path, onnx_model, new, rows, scores[:_ROWS_CHECKED])
    rescored = iter(scores.tolist())
    predictions = [p if p.score is None else replace(p, score=next(rescored)) for p in before.predictions]
    return Evaluation(before.dataset, predictions, threshold).at_its_threshold()


def _logit(scores: Floats) -> Floats:
    return np.asarray(logit(scores.clip(graph.SCORE_MARGIN, 1 - graph.SCORE_MARGIN)), np.float64)
