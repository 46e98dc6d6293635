"""Fits a scaler and an SVM, and chooses their settings, calibration and threshold inside folds."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from dermwave.features.feature_set import Scaling
from dermwave_train.arrays import Bools, Floats, Ints
from dermwave_train.evaluation.folds import MIN_GROUPS, assign_folds, subsample
from dermwave_train.evaluation.metrics import (
    Estimate,
    lesions_in_smaller_class,
    mean_fold_auc,
    resample,
    threshold_for,
)
from dermwave_train.modelling import svm
from dermwave_train.modelling.calibration import Sigmoid
from dermwave_train.modelling.svm import Setting
from dermwave_train.modelling.whitening import NuisanceWhitenedPca

SENSITIVITY = 0.95
_INNER_FOLDS = 4
_TRIALS = 10
_TUNING_PHOTOS = 5000
# Near the best that tuning finds on ham10000, isic2016 and bcn-acral together.
_USUAL_SETTINGS = {
    "linear": Setting("linear", 10),
    "polynomial": Setting("polynomial", 1, 2),
    "gaussian": Setting("gaussian", 1.3, 0.5),
}


@dataclass(frozen=True)
class Examples:
    views: NDArray[np.float32]
    """`views[0]` has a row of features for each photo, and the others for its altered copies."""
    is_melanoma: Bools
    groups: Ints
    sources: NDArray[np.str_]

    def __getitem__(self, chosen: Bools) -> "Examples":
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

        def has_enough(part: Bools) -> bool:
            return lesions_in_smaller_class(self.is_melanoma[part], self.groups[part]) >= MIN_GROUPS

        names = dict.fromkeys(self.sources.tolist())
        return [
            name
            for name in names
            if has_enough(self.sources == name) and has_enough(self.apart_from(self.sources == name))
        ]

    def apart_from(self, held_out: Bools) -> Bools:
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

    def split(held_out: Bools) -> svm.Split:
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
    return NuisanceWhitenedPca(list(scaling.muting.values()), scaling.axes, scaling.emphasis).fit(
        examples.rows, examples.is_melanoma, examples.views[1:].astype(np.float64), examples.weights
    )
