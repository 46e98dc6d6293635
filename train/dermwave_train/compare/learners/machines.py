"""Two SVMs: the one that `dermwave train` fits, and one whose features and settings a search chooses."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.utils.class_weight import compute_sample_weight

from dermwave.features.feature_set import Scaling
from dermwave_train.arrays import Bools, Floats, Ints
from dermwave_train.compare.learners import Learner
from dermwave_train.compare.learners.tuning import tuning_folds
from dermwave_train.compare.selection.optimiser import minimise
from dermwave_train.evaluation.metrics import mcc
from dermwave_train.modelling import svm
from dermwave_train.modelling.classifier import Design, fit_classifier
from dermwave_train.modelling.examples import Examples
from dermwave_train.modelling.svm import Setting

_SEARCH_PHOTOS = 500


@dataclass(eq=False, repr=False)
class ScreeningSvm(Learner):
    """Its cut-off aims at 95% sensitivity. Training rows go on with the copies that `scaling` mutes."""

    scaling: Scaling = field(default_factory=Scaling)
    seed: int = 0

    def fit(self, rows: Floats, is_melanoma: Bools, groups: Ints, sources: NDArray[np.str_]) -> Self:
        examples = examples_of(rows, self.scaling, is_melanoma, groups, sources)
        self.classifier_ = fit_classifier(Design(self.scaling, seed=self.seed), ("melanoma",), examples)
        return self

    def decision_function(self, rows: Floats) -> Floats:
        return np.asarray(self.classifier_.logits(rows)[:, 0] - logit(self.classifier_.threshold))

    def choices(self, names: Sequence[str]) -> list[str]:
        return [_in_words(self.classifier_.logits.setting)]


@dataclass(eq=False, repr=False)
class SearchedSvm(Learner):
    """Seeks the best MCC by the improved neural network algorithm. Rows must be standardised."""

    kernel: str
    population: int = 30
    iterations: int = 30
    seed: int = 0

    def fit(self, rows: Floats, is_melanoma: Bools, groups: Ints) -> Self:
        sample, folds = tuning_folds(is_melanoma, groups, _SEARCH_PHOTOS, self.seed)
        sampled, labels = rows[sample], is_melanoma[sample]
        parts = [
            (folds == k, compute_sample_weight("balanced", labels[folds != k])) for k in np.unique(folds)
        ]

        def cost(point: Floats) -> float:
            kept, setting = self._decode(point)
            splits = (svm.Split(sampled[:, kept], held_out, weights) for held_out, weights in parts)
            (trial,) = svm.cross_validate(splits, labels, [setting])
            return -mcc(labels, trial.decisions >= 0)

        best = minimise(cost, rows.shape[1] + 2, self.population, self.iterations, self.seed)
        self.kept_, self.setting_ = self._decode(best)
        classifier = self.setting_.classifier(int(self.kept_.sum())).set_params(class_weight="balanced")
        self.classifier_ = classifier.fit(rows[:, self.kept_], is_melanoma)
        return self

    def decision_function(self, rows: Floats) -> Floats:
        return np.asarray(self.classifier_.decision_function(rows[:, self.kept_]))

    def choices(self, names: Sequence[str]) -> list[str]:
        return [f"features: {', '.join(np.array(names)[self.kept_])}", _in_words(self.setting_)]

    def _decode(self, point: Floats) -> tuple[Bools, Setting]:
        """A point has a switch for each feature, then C from 0.01 to 100, then the kernel's shape."""
        switches, (c, shape) = point[:-2], point[-2:].tolist()
        shapes = {"linear": 1, "polynomial": round(3 + shape)}
        setting = Setting(self.kernel, 100**c, shapes.get(self.kernel, 0.3 * 30**shape))
        return switches >= min(0, switches.max()), setting


def examples_of(
    rows: Floats, scaling: Scaling, is_melanoma: Bools, groups: Ints, sources: NDArray[np.str_]
) -> Examples:
    """Parts training rows into the photos' own features and those of each augmented copy."""
    views = np.array(np.hsplit(rows, 1 + len(scaling.muting)), np.float32)
    return Examples(views, np.where(is_melanoma, "melanoma", "nevus"), groups, groups, sources)


def _in_words(setting: Setting) -> str:
    shape = {"linear": "", "polynomial": f", degree {setting.shape}"}
    return f"C {setting.c:.3g}" + shape.get(
        setting.kernel, f", gamma {setting.shape:.3g} / number of features"
    )
