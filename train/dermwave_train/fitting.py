"""Fits a scaler and an SVM, and chooses their settings, calibration and threshold inside folds."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from dermwave.features import FeatureSet, lesion
from dermwave.photo import Frame
from dermwave_train import augment, svm
from dermwave_train.calibration import Sigmoid
from dermwave_train.folds import MIN_GROUPS, assign_folds, subsample
from dermwave_train.metrics import (
    Estimate,
    Flags,
    Floats,
    Ints,
    lesions_in_smaller_class,
    mean_fold_auc,
    resample,
    threshold_for,
)
from dermwave_train.steady import SteadyScaler
from dermwave_train.svm import Setting

SENSITIVITY = 0.95
_INNER_FOLDS = 4
_TRIALS = 10
_TUNING_PHOTOS = 5000
_USUAL_SETTINGS = {
    "linear": Setting("linear", 10),
    "polynomial": Setting("polynomial", 1, 2),
    "gaussian": Setting("gaussian", 1.3, 0.5),
}

Alteration: TypeAlias = Callable[[Frame, np.random.Generator], Frame]


class Scaling(NamedTuple):
    """SteadyScaler's settings. With nothing to mute, the scaler is scikit-learn's standard one."""

    muting: Sequence[float] = ()
    axes: int = 0
    emphasis: Sequence[float] = ()


# The altered copies that teach the lesion features' scaler, and how strongly each is muted.
_MUTING: dict[Alteration, float] = {augment.another_moment: 15.0, augment.another_camera: 0.5}
_EMPHASIS = {
    lesion.OVERALL: 2.0,
    "^(follows_.*|lopsidedness|patchiness):": 0.5,  # Many, and noisy.
    "^skin_mean:(light|red|yellow)ness$": 4.0,  # Three, which would be lost among the rest.
    "_2$": 1.4,  # The finest level says the most.
}
_AXES = 96


def alterations(feature_set: FeatureSet) -> list[Alteration]:
    return list(_MUTING) if feature_set.name == "lesion" else []


def scaling_for(feature_set: FeatureSet) -> Scaling:
    if not alterations(feature_set):
        return Scaling()
    emphasis = [
        math.prod(weight for pattern, weight in _EMPHASIS.items() if re.search(pattern, name))
        for name in feature_set.names
    ]
    return Scaling(list(_MUTING.values()), _AXES, emphasis)


@dataclass(frozen=True)
class Examples:
    views: NDArray[np.float32]
    """`views[0]` has a row of features for each photo, and the others for its altered copies."""
    is_melanoma: Flags
    groups: Ints
    sources: NDArray[np.str_]

    def __getitem__(self, chosen: Flags) -> "Examples":
        return Examples(
            self.views[:, chosen], self.is_melanoma[chosen], self.groups[chosen], self.sources[chosen]
        )

    @property
    def rows(self) -> Floats:
        return np.asarray(self.views[0], np.float64)

    @property
    def weights(self) -> Floats:
        """Both classes weigh the same in each source, so that knowing the clinic says nothing.

        A lesion that was photographed many times counts for more than one, but not for as many.
        """
        weights = np.asarray(np.bincount(self.groups)[self.groups] ** -0.5, np.float64)
        for source in np.unique(self.sources):
            classes = [(self.sources == source) & (self.is_melanoma == label) for label in (False, True)]
            totals = [weights[members].sum() for members in classes]
            if min(totals) > 0:
                for members, total in zip(classes, totals, strict=True):
                    weights[members] *= sum(totals) / 2 / total
        return weights / float(weights.mean())

    def sources_to_leave_out(self) -> list[str]:
        """Those with enough lesions of both classes in them, and in the rest."""

        def has_enough(part: Flags) -> bool:
            return lesions_in_smaller_class(self.is_melanoma[part], self.groups[part]) >= MIN_GROUPS

        names = dict.fromkeys(self.sources.tolist())
        return [
            name
            for name in names
            if has_enough(self.sources == name) and has_enough(self.apart_from(self.sources == name))
        ]

    def apart_from(self, held_out: Flags) -> Flags:
        """The photos that share no lesion or patient with these."""
        return ~np.isin(self.groups, self.groups[held_out])


@dataclass(frozen=True)
class Choice:
    setting: Setting
    sigmoid: Sigmoid
    threshold: float


def fit(scaling: Scaling, examples: Examples, setting: Setting) -> Pipeline:
    scaler = fit_scaler(scaling, examples)
    scaled = scaler.transform(examples.rows)
    classifier = setting.classifier(scaled.shape[1]).fit(scaled, examples.is_melanoma, examples.weights)
    return Pipeline([("scaler", scaler), ("svm", classifier)])


def choose(scaling: Scaling, examples: Examples, kernel: str, seed: int) -> Choice:
    """Sees nothing but these examples, and scores each only by an SVM that was fitted without it."""
    examples = examples[subsample(examples.is_melanoma, examples.groups, _TUNING_PHOTOS, seed)]

    def split(held_out: Flags) -> svm.Split:
        training = examples[~held_out]
        return svm.Split(fit_scaler(scaling, training).transform(examples.rows), held_out, training.weights)

    folds = assign_folds(examples.is_melanoma, examples.groups, _INNER_FOLDS, seed)
    splits = [split(folds == fold) for fold in range(_INNER_FOLDS)]
    (usual,) = svm.cross_validate(splits, examples.is_melanoma, [_USUAL_SETTINGS[kernel]])
    tuned = svm.best(svm.tune(splits, examples.is_melanoma, kernel, _TRIALS, seed))
    # The best of many trials is often only the luckiest, and luck does not carry over to another clinic.
    areas = [
        resample(partial(mean_fold_auc, examples.is_melanoma, t.decisions, folds), examples.groups)
        for t in (tuned, usual)
    ]
    best = tuned if Estimate.from_resamples(areas[0] - areas[1]).low > 0 else usual
    sigmoid = Sigmoid.fit(best.decisions, examples.is_melanoma)
    cut = threshold_for(SENSITIVITY, best.decisions[examples.is_melanoma])
    return Choice(best.setting, sigmoid, float(sigmoid(np.array(cut)).clip(1e-6, 1 - 1e-6)))


def fit_scaler(scaling: Scaling, examples: Examples) -> Any:
    if not scaling.muting:
        return StandardScaler().fit(examples.rows)
    return SteadyScaler(*scaling).fit(
        examples.rows, examples.is_melanoma, examples.views[1:].astype(np.float64), examples.weights
    )
