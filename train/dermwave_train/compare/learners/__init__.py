"""Classifiers of rows with boolean labels. A decision of 0 or more is suspicious."""

from collections.abc import Sequence

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from dermwave_train.arrays import Bools, Floats


class Learner(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    classes_ = np.array([False, True])

    def decision_function(self, rows: Floats) -> Floats:
        raise NotImplementedError

    def predict(self, rows: Floats) -> Bools:
        return self.decision_function(rows) >= 0

    def choices(self, names: Sequence[str]) -> list[str]:
        """What it learned or chose, in words. `names` are its features'."""
        return []
