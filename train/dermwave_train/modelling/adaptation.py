"""Adapts a model to a user's photos, with no access to its training data or to how it works.

An SVM for each head learns what the base model's logit gets wrong, and is added to it. Refitting with the
base model's centres as weighted examples did worse than the base itself up to 200 photos.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logsumexp

from dermwave.model import Model
from dermwave_train.arrays import Floats
from dermwave_train.evaluation.metrics import auc
from dermwave_train.modelling.calibration import USUAL_SLOPE, logit_of
from dermwave_train.modelling.classifier import INNER_FOLDS, Design, contrasts_for, fit_scaler, targets_of
from dermwave_train.modelling.examples import Examples
from dermwave_train.modelling.reduced_svm import ReducedSvms, fit_svms
from dermwave_train.modelling.svm import Setting
from dermwave_train.modelling.thresholds import can_show, screening_threshold

_SETTING = Setting(
    "cauchy", 0.2, 0.5
)  # C is between the best for 200 and for 1,000 photos of a corpus clinic.
_STEPS = (0.5, 1.0)
_LEAST_GAIN = 0.001  # In AUC. Below it, the base model stays as it is.


class Adapted(NamedTuple):
    base: bytes
    """The model's file."""
    contrasts: tuple[str, ...]
    """The heads that are corrected: the first of the base model's, or both."""
    logits: ReducedSvms
    """What is added to each of them."""
    threshold: float

    def score_with_heads(self, rows: Floats) -> tuple[Floats, Floats]:
        return corrected(*Model(self.base).score_with_heads(rows), self.logits(rows))


def corrected(score: Floats, heads: Floats, corrections: Floats) -> tuple[Floats, Floats]:
    """The score's odds move as the sum of the heads' does, so an uncorrected head keeps its say."""
    before = logit_of(heads)
    after = before + np.pad(corrections, ((0, 0), (0, heads.shape[1] - corrections.shape[1])))
    return expit(logit_of(score) + logsumexp(after, axis=1) - logsumexp(before, axis=1)), expit(after)


def adaptable_heads(base: Model, examples: Examples) -> tuple[str, ...]:
    return tuple(head for head in base.metadata.heads if head in contrasts_for(examples))


def fit_adapted(design: Design, base_file: bytes, contrasts: tuple[str, ...], examples: Examples) -> Adapted:
    """Inner folds decide how far to move, and set the threshold."""
    base, folds = Model(base_file), examples.folds(INNER_FOLDS, design.seed)
    score, heads = base.score_with_heads(examples.rows)
    logits, held_out = logit_of(heads[:, : len(contrasts)]), np.empty((len(score), len(contrasts)))
    for fold in range(INNER_FOLDS):
        correction = _fit_correction(design, contrasts, examples[folds != fold], logits[folds != fold])
        held_out[folds == fold] = correction(examples[folds == fold].rows)

    def area(step: float) -> float:
        return auc(examples.is_cancer, corrected(score, heads, step * held_out)[0])

    best = max(_STEPS, key=area)
    step = best if area(best) >= area(0) + _LEAST_GAIN else 0.0
    scores, _ = corrected(score, heads, step * held_out)
    threshold = screening_threshold(
        design.sensitivity, scores, examples.labels, examples.lesions, examples.sources
    )
    if not can_show(design.sensitivity, examples.count_lesions("melanoma")):
        threshold = min(threshold, base.threshold)  # A few melanomas are no reason to raise it.
    steps = np.full(len(contrasts), step)
    return Adapted(
        base_file,
        contrasts,
        _fit_correction(design, contrasts, examples, logits).rescaled(steps, 0 * steps),
        threshold,
    )


def _fit_correction(
    design: Design, contrasts: tuple[str, ...], examples: Examples, logits: Floats
) -> ReducedSvms:
    """In logits, and nil on average, so that the base model's scale still holds."""
    targets, weights, rows = targets_of(contrasts, examples), examples.weights, examples.rows
    prior = logits / USUAL_SLOPE
    prior -= weights @ ((prior - targets) * np.abs(targets)) / (weights @ np.abs(targets))
    scaler = fit_scaler(design.scaling, examples, targets, weights)
    svms = fit_svms(scaler, rows, targets, weights, _SETTING, design.most_centres, design.seed, prior)
    return svms.rescaled(np.full(len(contrasts), USUAL_SLOPE), -USUAL_SLOPE * svms(rows).mean(axis=0))
