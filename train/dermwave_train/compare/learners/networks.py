"""A multilayer perceptron, and a network of radial basis functions."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neural_network import MLPClassifier
from sklearn.utils.class_weight import compute_sample_weight

from dermwave_train.arrays import Bools, Floats
from dermwave_train.compare.learners import Learner

_EPOCHS = 200


@dataclass(eq=False, repr=False)
class Mlp(Learner):
    """With sigmoid units. It stops after _EPOCHS at the latest, converged or not."""

    hidden: tuple[int, ...] = (10,)
    solver: str = "lbfgs"
    penalty: float = 1.0
    seed: int = 0

    def fit(self, rows: Floats, is_melanoma: Bools) -> Self:
        self.network_ = MLPClassifier(
            self.hidden,
            "logistic",
            solver=self.solver,
            alpha=self.penalty,
            learning_rate_init=0.1 if self.solver == "sgd" else 0.01,
            max_iter=_EPOCHS,
            random_state=self.seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            # scikit-learn turns Ctrl-C into this warning, and hands back a half-trained network.
            warnings.filterwarnings("error", "Training interrupted")
            try:
                self.network_.fit(rows, is_melanoma, compute_sample_weight("balanced", is_melanoma))
            except UserWarning as interruption:
                raise KeyboardInterrupt from interruption
        return self

    def decision_function(self, rows: Floats) -> Floats:
        return np.asarray(2 * self.network_.predict_proba(rows)[:, 1] - 1)


@dataclass(eq=False, repr=False)
class RadialBasisNetwork(Learner):
    """Gaussian units at the centres that k-means finds, and a linear layer. Rows must be standardised."""

    units: int = 20
    width: float = 1.0
    seed: int = 0

    def fit(self, rows: Floats, is_melanoma: Bools) -> Self:
        units = min(self.units, len(np.unique(rows, axis=0)))
        self.centres_ = KMeans(units, random_state=self.seed).fit(rows).cluster_centers_
        self.output_ = RidgeClassifier(0.01, class_weight="balanced").fit(self._hidden(rows), is_melanoma)
        return self

    def decision_function(self, rows: Floats) -> Floats:
        return np.asarray(self.output_.decision_function(self._hidden(rows)))

    def _hidden(self, rows: Floats) -> Floats:
        return np.asarray(rbf_kernel(rows, self.centres_, gamma=1 / (2 * self.width**2 * rows.shape[1])))
