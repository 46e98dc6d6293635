"""Fits a model's score and threshold to one clinic's own photos. The SVMs stay as they are."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx

from dermwave.errors import DermwaveError
from dermwave.model import Model
from dermwave_export import graph
from dermwave_export.writing import write_if_faithful
from dermwave_train.evaluation.verdicts import ALL_SOURCES, Evaluation
from dermwave_train.modelling.calibration import Sigmoid, logit_of
from dermwave_train.modelling.thresholds import LEAST_LESIONS, screening_threshold, support_in_words

_ROWS_CHECKED = 100


def calibrate(model_file: bytes, before: Evaluation, path: Path, sensitivity: float) -> Evaluation:
    """Writes the new model, and returns how it judges the photos that it was fitted to."""
    judged = ~np.isnan(before.scores)
    dataset, logits = before.dataset.where(judged), logit_of(before.scores[judged])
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
    support = support_in_words(sensitivity, int((labels == "melanoma").sum()))
    operating_point = (
        f"{support} It was calibrated at one site; the card's other figures are from before that."
    )
    hashes = {
        *old.training_hashes.split(),
        *(mark for sample in dataset.samples for mark in sample.marks),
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
