"""Finds data in which a model could score well without looking at the lesion."""

import math
from functools import partial

import numpy as np

from dermwave.errors import DermwaveError
from dermwave_train.data import DataSet
from dermwave_train.evaluation.folds import assign_folds
from dermwave_train.evaluation.metrics import Estimate, mean_fold_auc, resample

_CHANCE = 0.005


def shortcut_warnings(dataset: DataSet) -> list[str]:
    """Says so if the photo's size or its source alone predicts the label."""
    dataset = dataset.melanomas_and_nevi()
    is_melanoma, groups = dataset.is_melanoma, dataset.groups
    try:
        folds = assign_folds(is_melanoma, groups, 5, seed=0)
    except DermwaveError:
        return []  # Too few photos to tell.
    warnings = []
    for what, values in (("size", [str(s.size) for s in dataset.samples]), ("source", dataset.sources)):
        kinds, kind_of = np.unique(values, return_inverse=True)
        guesses = np.empty(len(dataset))
        for fold in range(5):
            seen, labels = kind_of[folds != fold], is_melanoma[folds != fold]
            melanomas, photos = (np.bincount(seen, weights, len(kinds)) for weights in (labels, None))
            guesses[folds == fold] = ((melanomas + labels.mean()) / (photos + 1))[kind_of[folds == fold]]
        area = Estimate.from_resamples(resample(partial(mean_fold_auc, is_melanoma, guesses, folds), groups))
        if area.low > 0.5:
            warnings.append(
                f"The photo's {what} alone predicts the label, with AUC {area}. "
                "Part of any pooled figure may come from that and not from the lesion."
            )
    return warnings + _one_class_at_an_extreme(dataset)


def _one_class_at_an_extreme(dataset: DataSet) -> list[str]:
    """A few very large photos barely move an AUC, but they are all that a high resolution leaves."""
    warnings = []
    is_melanoma, pixels = (
        dataset.is_melanoma,
        np.array([math.prod(sample.size) for sample in dataset.samples]),
    )
    for extreme, rank in (("largest", pixels), ("smallest", -pixels)):
        for label, members in (("melanomas", is_melanoma), ("nevi", ~is_melanoma)):
            beyond = rank > rank[~members].max()
            if members.mean() ** len(set(dataset.groups[beyond])) < _CHANCE:
                warnings.append(
                    f"The photo's size predicts the label: the {beyond.sum()} {extreme} are all {label}."
                )
    return warnings
