"""The work on one cell of a study: the paper's tuned SVM, or the model that `train` fits."""

from collections.abc import Iterable, Sequence

import numpy as np

from dermwave.features.feature_set import Scaling
from dermwave_train.arrays import Ints
from dermwave_train.evaluation.metrics import auc
from dermwave_train.execution.cache import Arrays
from dermwave_train.modelling import svm
from dermwave_train.modelling.calibration import USUAL_SLOPE
from dermwave_train.modelling.classifier import (
    SETTINGS,
    Design,
    classes_of,
    combined,
    contrasts_for,
    fit_heads,
)
from dermwave_train.modelling.examples import Examples
from dermwave_train.modelling.svm import Setting, Trial

_CENTRES = 384  # Fewer than a model has, as a study makes thousands of fits.


def tune(
    examples: Examples, scaling: Scaling, fold_of: Ints, kernels: list[str], budget: int, seed: int
) -> Arrays:
    if scaling.muting:
        return score(examples, scaling, fold_of, [SETTINGS[kernel] for kernel in kernels], seed)
    folds = list(svm.splits(examples.rows, fold_of))
    return _pack([svm.tune(folds, examples.is_cancer, kernel, budget, seed) for kernel in kernels])


def score(examples: Examples, scaling: Scaling, fold_of: Ints, settings: list[Setting], seed: int) -> Arrays:
    if scaling.muting:
        designs = (Design(scaling, setting.kernel, seed=seed, most_centres=_CENTRES) for setting in settings)
        return _pack([[_as_trained(design, examples, fold_of)] for design in designs])
    trials = svm.cross_validate(svm.splits(examples.rows, fold_of), examples.is_cancer, settings)
    return _pack([[trial] for trial in trials])


def _as_trained(design: Design, examples: Examples, fold_of: Ints) -> Trial:
    """With `train`'s scaler, weights and heads. A photo whose fold is negative is never held out."""
    contrasts, decisions, areas = contrasts_for(examples), np.zeros(len(fold_of)), []
    is_known = np.isin(examples.labels, classes_of(contrasts))
    for fold in np.unique(fold_of[fold_of >= 0]):
        held_out = fold_of == fold
        heads = fit_heads(design, contrasts, examples[~held_out & is_known])
        decisions[held_out] = combined(contrasts, USUAL_SLOPE * heads(examples[held_out].rows))
        areas.append(auc(examples.is_cancer[held_out], decisions[held_out]))
    return Trial(heads.setting, float(np.mean(areas)), decisions, len(heads.centres), unconverged=0)


def _pack(searches: Iterable[Sequence[Trial]]) -> Arrays:
    figures, decisions = [], []
    for trials in searches:
        best = svm.best(trials)
        unconverged = sum(trial.unconverged for trial in trials)
        figures.append(
            [best.setting.c, best.setting.shape, best.auc, best.support_vectors, len(trials), unconverged]
        )
        decisions.append(best.decisions)
    return {"figures": np.array(figures), "decisions": np.array(decisions)}
