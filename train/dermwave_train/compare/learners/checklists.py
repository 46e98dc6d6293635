"""The clinicians' scores. Their weights and cut-offs are the published ones, so fitting changes nothing."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dermwave_train.arrays import Bools, Floats
from dermwave_train.compare.learners import Learner


class _Checklist(Learner):
    def fit(self, rows: Floats, is_melanoma: Bools) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True


@dataclass(eq=False, repr=False)
class Points(_Checklist):
    weights: tuple[float, ...]
    suspicious_from: float

    def decision_function(self, rows: Floats) -> Floats:
        # Rounded, so that equal scores tie however they were summed.
        return np.asarray((rows @ self.weights - self.suspicious_from).round(6))


class Menzies(_Checklist):
    """The two negative features come first. Suspicious is neither of them, and a positive one."""

    def decision_function(self, rows: Floats) -> Floats:
        return np.asarray((1 - rows[:, :2].max(axis=1)) * rows[:, 2:].sum(axis=1) - 1)
