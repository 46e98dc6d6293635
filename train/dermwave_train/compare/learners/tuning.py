"""Chooses a classifier's settings on folds by lesion."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, PredefinedSplit

from dermwave_train.arrays import Bools, Floats, Ints
from dermwave_train.compare.learners import Learner
from dermwave_train.evaluation.folds import assign_folds, subsample
from dermwave_train.evaluation.metrics import auc

_FOLDS = 3
_TUNING_PHOTOS = 1000


def tuning_folds(is_melanoma: Bools, groups: Ints, photos: int, seed: int) -> tuple[Bools, Ints]:
    """A sample of the photos, and a fold for each one in it."""
    sample = subsample(is_melanoma, groups, photos, seed)
    return sample, assign_folds(is_melanoma[sample], groups[sample], _FOLDS, seed)


def merit(is_melanoma: Bools, decisions: Floats) -> float:
    """The mean of AUC and balanced accuracy. By AUC alone, a setting that flags nothing can win."""
    return (auc(is_melanoma, decisions) + auc(is_melanoma, (decisions >= 0).astype(float))) / 2


@dataclass(eq=False, repr=False)
class Tuned(Learner):
    """A grid search on a sample, then one fit to all the rows."""

    classifier: Any
    grid: Mapping[str, Sequence[Any]]
    seed: int = 0

    def fit(self, rows: Floats, is_melanoma: Bools, groups: Ints) -> Self:
        sample, folds = tuning_folds(is_melanoma, groups, _TUNING_PHOTOS, self.seed)
        search = GridSearchCV(
            self.classifier,
            self.grid,
            scoring=lambda fitted, rows, labels: merit(labels, fitted.decision_function(rows)),
            cv=PredefinedSplit(folds),
            refit=False,
            error_score="raise",
        )
        self.settings_ = search.fit(rows[sample], is_melanoma[sample]).best_params_
        self.classifier_ = clone(self.classifier).set_params(**self.settings_).fit(rows, is_melanoma)
        return self

    def decision_function(self, rows: Floats) -> Floats:
        decisions: Floats = self.classifier_.decision_function(rows)
        return decisions

    def choices(self, names: Sequence[str]) -> list[str]:
        return [", ".join(f"{name} {value}" for name, value in self.settings_.items())]
