"""Fits the gate: one small SVM for each kind of picture that it refuses."""

from typing import NamedTuple

import numpy as np

from dermwave.model.gate import ARRAYS, FEATURES, REFUSALS, Detector, Gate
from dermwave.wavelets import FilterBank
from dermwave_train.arrays import Floats
from dermwave_train.evaluation.folds import MIN_GROUPS, assign_folds
from dermwave_train.modelling.gate_examples import DERMOSCOPY, GateExamples
from dermwave_train.modelling.reduced_svm import ReducedSvms, fit_svms
from dermwave_train.modelling.svm import Setting
from dermwave_train.modelling.whitening import centred_targets, source_differences, whitened_pca

_SETTING = Setting("cauchy", 2, 0.5)
_INNER_FOLDS = 3


class _Design(NamedTuple):
    caught: float
    """The share of its kind that it refuses out of fold, among those that pass the plain rules."""
    axes: int
    centres: int
    view_muting: float
    """How strongly to mute what differs between the views of one dermoscopy photo."""
    weight: float
    """Of all its examples together, against 1 for all the dermoscopy."""
    view_weight: float = 1
    """Of an altered example, against 1 for a picture as it came."""


# Chosen by hand, for the fewest refusals at a clinic of the corpus left out. A close-up differs from
# dermoscopy in much the way that one camera does from another, so muting views only blinds that SVM.
_DESIGNS = {
    "reversed": _Design(0.85, axes=32, centres=192, view_muting=0, weight=0.05),
    "close_up": _Design(0.951, axes=64, centres=512, view_muting=0, weight=0.5, view_weight=0.15),
    "other_picture": _Design(0.993, axes=48, centres=256, view_muting=4, weight=0.1),
    "blurred": _Design(0.93, axes=24, centres=192, view_muting=0, weight=0.1),
    "bare_skin": _Design(0.86, axes=64, centres=384, view_muting=2, weight=0.1),
}


def fit_gate(examples: GateExamples, bank: FilterBank, licence: str, seed: int) -> Gate:
    examples = examples.where(~np.isnan(examples.rows[:, 0]))
    detectors = {
        kind: _fit_detector(kind, examples.where(np.isin(examples.kinds, [kind, DERMOSCOPY])), seed)
        for kind in REFUSALS
        if len(np.unique(examples.groups[examples.kinds == kind])) >= MIN_GROUPS
    }
    return Gate.from_dict(Gate(bank, detectors, licence).to_dict())  # Rounded, as a file holds it.


def _fit_detector(kind: str, examples: GateExamples, seed: int) -> Detector:
    is_kind, design = examples.kinds == kind, _DESIGNS[kind]
    folds = assign_folds(is_kind, examples.groups, _INNER_FOLDS, seed)
    is_real = is_kind & examples.is_original if examples.is_original[is_kind].any() else is_kind
    held_out = [
        _fit_svm(design, examples.where(folds != fold), seed)(
            examples.rows[is_real & (folds == fold)].astype(float)
        )
        for fold in range(_INNER_FOLDS)
    ]
    cut = np.quantile(np.concatenate(held_out), 1 - design.caught)
    (mean, limit, projection), _, centres, coefficients, intercepts = _fit_svm(design, examples, seed)
    scale = (_SETTING.shape / design.axes) ** 0.5  # Takes the kernel's gamma into the scaler.
    arrays = (mean, limit, projection * scale, centres * scale, coefficients[:, 0], intercepts[0] - cut)
    return Detector(
        **{name: np.asarray(array, np.float32) for name, array in zip(ARRAYS, arrays, strict=True)}
    )


def _fit_svm(design: _Design, examples: GateExamples, seed: int) -> ReducedSvms:
    rows, is_dermoscopy = examples.rows.astype(np.float64), examples.kinds == DERMOSCOPY
    targets, weights = np.where(is_dermoscopy, -1.0, 1.0)[:, None], _weights(design, examples)
    views = is_dermoscopy & ~examples.is_original & ~np.isnan(examples.originals[:, 0])
    real = is_dermoscopy & examples.is_original & (examples.sources != "")
    nuisance = [
        (design.view_muting, examples.originals[views].astype(np.float64), rows[views]),
        (FEATURES.scaling.source_muting, *source_differences(rows, examples.sources, [real])),
    ]
    scaling = FEATURES.scaling._replace(axes=design.axes)
    scaler = whitened_pca(scaling, rows, centred_targets(targets, weights), weights, nuisance)
    return fit_svms(scaler, rows, targets, weights, _SETTING, design.centres, seed)


def _weights(design: _Design, examples: GateExamples) -> Floats:
    """Each source of dermoscopy counts by the root of its size."""
    is_dermoscopy = examples.kinds == DERMOSCOPY
    weights = np.where(examples.is_original, 1.0, design.view_weight)
    _, source_of, sizes = np.unique(examples.sources[is_dermoscopy], return_inverse=True, return_counts=True)
    weights[is_dermoscopy] = sizes[source_of] ** -0.5 / (sizes**0.5).sum()
    weights[~is_dermoscopy] *= design.weight / weights[~is_dermoscopy].sum()
    return weights / float(weights.mean())
