"""The out-of-train ensemble: each member is the best of six families on lesions that it did not train on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

from dermwave_train.arrays import Bools, Floats, Ints
from dermwave_train.compare.learners import Learner
from dermwave_train.compare.learners.networks import Mlp
from dermwave_train.compare.learners.tuning import merit
from dermwave_train.evaluation.folds import assign_folds

_PARTS = 4


@dataclass(eq=False, repr=False)
class OutOfTrainEnsemble(Learner):
    """The mean of its members' votes. Rows must be standardised."""

    size: int = 9
    seed: int = 0

    def fit(self, rows: Floats, is_melanoma: Bools, groups: Ints) -> Self:
        random = np.random.default_rng(self.seed)
        self.members_ = []
        for seed in random.integers(2**32, size=self.size).tolist():
            out = assign_folds(is_melanoma, groups, _PARTS, seed) == 0
            rivals = {
                name: model.fit(rows[~out], is_melanoma[~out]) for name, model in families(seed).items()
            }
            merits = {
                name: merit(is_melanoma[out], _vote(model, rows[out])) for name, model in rivals.items()
            }
            best = max(merits, key=merits.__getitem__)
            self.members_.append((best, rivals[best]))
        return self

    def decision_function(self, rows: Floats) -> Floats:
        return np.asarray(np.mean([_vote(model, rows) for _, model in self.members_], axis=0))

    def choices(self, names: Sequence[str]) -> list[str]:
        counts = Counter(family for family, _ in self.members_)
        return [f"{count} of the {self.size} members: {family}" for family, count in counts.most_common()]


def families(seed: int) -> dict[str, Any]:
    """One model of each, with settings drawn at random."""
    random = np.random.default_rng(seed)
    penalty, units = 10 ** random.uniform(-1, 1), int(random.integers(5, 21))
    leaf = random.uniform(0.01, 0.05)
    tree = {"min_samples_leaf": leaf, "class_weight": "balanced", "random_state": seed}
    return {
        "linear discriminant": LinearDiscriminantAnalysis("lsqr", shrinkage=penalty / 50, priors=[0.5, 0.5]),
        "polynomial kernel ridge": PolynomialRidge(int(random.integers(2, 4)), penalty),
        "multilayer perceptron": Mlp((units,), "adam", penalty / 10, seed),
        "second-order perceptron": LogisticRegression(
            C=1 / penalty, solver="newton-cholesky", class_weight="balanced"
        ),
        "entropy tree": DecisionTreeClassifier(criterion="entropy", **tree),
        "Gini tree": DecisionTreeClassifier(criterion="gini", **tree),
    }


@dataclass(eq=False, repr=False)
class PolynomialRidge(Learner):
    degree: int
    penalty: float

    def fit(self, rows: Floats, is_melanoma: Bools) -> Self:
        ridge = KernelRidge(self.penalty, kernel="polynomial", degree=self.degree)
        self.ridge_ = ridge.fit(rows, 2.0 * is_melanoma - 1, compute_sample_weight("balanced", is_melanoma))
        return self

    def decision_function(self, rows: Floats) -> Floats:
        return np.asarray(np.tanh(self.ridge_.predict(rows)))


def _vote(model: Any, rows: Floats) -> Floats:
    """From -1 to 1."""
    is_ours = isinstance(model, Learner)
    return np.asarray(model.decision_function(rows) if is_ours else 2 * model.predict_proba(rows)[:, 1] - 1)
