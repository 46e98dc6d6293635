"""The heads, how they make one score, and the fitting of all that: scaler, SVMs, calibration, threshold."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from dermwave.features.feature_set import Scaling
from dermwave.model import HEADS
from dermwave_train.arrays import Floats
from dermwave_train.evaluation.folds import MIN_GROUPS
from dermwave_train.modelling.calibration import Sigmoid
from dermwave_train.modelling.examples import Examples
from dermwave_train.modelling.reduced_svm import ReducedSvms, fit_svms
from dermwave_train.modelling.svm import Setting
from dermwave_train.modelling.thresholds import SENSITIVITY, screening_threshold
from dermwave_train.modelling.whitening import (
    Scaler,
    centred_targets,
    source_differences,
    standardising,
    whitened_pca,
)

# Each SVM's positive class and its negative ones. Keratoses among the melanoma head's negatives cost it
# 0.02 of AUC at a new clinic, so they have an SVM of their own, which only lowers the combined score.
CONTRASTS = {
    "melanoma": ("melanoma", ("nevus",)),
    "other_cancer": ("other_cancer", ("nevus", "other_harmless")),
    "not_keratosis": ("melanoma", ("other_harmless",)),
}
# The Cauchy kernel, 1 / (1 + gamma d^2), led the Gaussian by 0.003 of mean AUC with a clinic of the corpus
# left out. C, gamma and the centres are each the best of three by the same measure.
SETTINGS = {
    "cauchy": Setting("cauchy", 0.5, 0.5),
    "gaussian": Setting("gaussian", 0.5, 0.5),
    "polynomial": Setting("polynomial", 0.25, 2),
    "linear": Setting("linear", 2),
}
DEFAULT_KERNEL = "cauchy"
MOST_CENTRES = 2048
# Added to that SVM's logit. On the corpus it gave 0.01 of melanoma AUC at a new clinic, for 0.003 of the
# AUC for any cancer.
_BENEFIT_OF_THE_DOUBT = 1.2
INNER_FOLDS = 4


class Design(NamedTuple):
    """All that is settled before any fitting."""

    scaling: Scaling
    kernel: str = DEFAULT_KERNEL
    sensitivity: float = SENSITIVITY
    seed: int = 0
    most_centres: int = MOST_CENTRES


class Classifier(NamedTuple):
    contrasts: tuple[str, ...]
    logits: ReducedSvms
    """Calibrated, with a column for each contrast."""
    threshold: float

    @property
    def heads(self) -> tuple[str, ...]:
        return tuple(name for name in self.contrasts if name in HEADS)

    def score_with_heads(self, rows: Floats) -> tuple[Floats, Floats]:
        logits = self.logits(rows)
        return expit(combined(self.contrasts, logits)), expit(logits[:, : len(self.heads)])


def combined(contrasts: tuple[str, ...], logits: Floats) -> Floats:
    """The log odds of any cancer against any harmless lesion, by Bayes' rule from those of the pairs."""
    of = dict(zip(contrasts, logits.T, strict=True))
    melanoma = -np.logaddexp(-of["melanoma"], -of.get("not_keratosis", np.inf))
    return np.asarray(np.logaddexp(melanoma, of.get("other_cancer", -np.inf)))


def contrasts_for(examples: Examples) -> tuple[str, ...]:
    """The melanoma head alone, unless there are enough other cancers for theirs."""
    if examples.count_groups("other_cancer") < MIN_GROUPS:
        return ("melanoma",)
    return tuple(
        name for name, (_, others) in CONTRASTS.items() if examples.count_groups(*others) >= MIN_GROUPS
    )


def classes_of(contrasts: tuple[str, ...]) -> list[str]:
    """Those that a model with these contrasts is trained on."""
    return sorted({label for name in contrasts for label in (CONTRASTS[name][0], *CONTRASTS[name][1])})


def fit_classifier(design: Design, contrasts: tuple[str, ...], examples: Examples) -> Classifier:
    """Calibration and threshold rest on decisions for photos that the deciding SVMs were fitted without."""
    folds, targets = examples.folds(INNER_FOLDS, design.seed), targets_of(contrasts, examples)
    decisions = np.empty(targets.shape)
    for fold in range(INNER_FOLDS):
        decisions[folds == fold] = fit_heads(design, contrasts, examples[folds != fold])(
            examples[folds == fold].rows
        )
    weights = examples.weights
    slopes, offsets = np.transpose(
        [
            Sigmoid.fit(decision[target != 0], target[target != 0] > 0, weights[target != 0])
            for decision, target in zip(decisions.T, targets.T, strict=True)
        ]
    )
    offsets += _BENEFIT_OF_THE_DOUBT * (np.array(contrasts) == "not_keratosis")
    scores = expit(combined(contrasts, decisions * slopes + offsets))
    threshold = screening_threshold(
        design.sensitivity, scores, examples.labels, examples.lesions, examples.sources
    )
    return Classifier(contrasts, fit_heads(design, contrasts, examples).rescaled(slopes, offsets), threshold)


def fit_heads(design: Design, contrasts: tuple[str, ...], examples: Examples) -> ReducedSvms:
    targets, weights = targets_of(contrasts, examples), examples.weights
    scaler = fit_scaler(design.scaling, examples, targets, weights)
    return fit_svms(
        scaler, examples.rows, targets, weights, SETTINGS[design.kernel], design.most_centres, design.seed
    )


def targets_of(contrasts: tuple[str, ...], examples: Examples) -> Floats:
    sides = (CONTRASTS[name] for name in contrasts)
    return np.column_stack(
        [1.0 * (examples.labels == one) - np.isin(examples.labels, others) for one, others in sides]
    )


def fit_scaler(scaling: Scaling, examples: Examples, targets: Floats, weights: Floats) -> Scaler:
    if not scaling.muting:
        return standardising(examples.rows)
    originals, *copies = examples.views[:, examples.is_augmented].astype(np.float64)
    nuisance = [
        (strength, originals, copy) for strength, copy in zip(scaling.muting.values(), copies, strict=True)
    ]
    classes = [examples.labels == label for label in ("melanoma", "nevus")]
    nuisance.append((scaling.source_muting, *source_differences(examples.rows, examples.sources, classes)))
    return whitened_pca(scaling, examples.rows, centred_targets(targets, weights), weights, nuisance)
