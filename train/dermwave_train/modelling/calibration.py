"""Platt's sigmoid, from an SVM's decision value to a score between 0 and 1."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from dermwave_train.arrays import Bools, Floats

# With no signal in the data the fit may slope downwards, which would turn the ranking over.
_LEAST_SLOPE = 0.05
USUAL_SLOPE = 2.5
"""Near every head's on the corpus. It stands in where a calibration would cost too many fits."""
SCORE_MARGIN = 2.0**-20
"""Keeps a score's logit finite."""


def logit_of(scores: Floats) -> Floats:
    return np.asarray(logit(scores.clip(SCORE_MARGIN, 1 - SCORE_MARGIN)), np.float64)


class Sigmoid(NamedTuple):
    slope: float = 1.0
    offset: float = 0.0

    def __call__(self, decisions: Floats) -> Floats:
        return np.asarray(expit(self.slope * decisions + self.offset), np.float64)

    @classmethod
    def fit(cls, decisions: Floats, is_cancer: Bools, weights: Floats | None = None) -> "Sigmoid":
        """`decisions` must come from an SVM that has not seen these photos."""
        line = LogisticRegression().fit(decisions[:, None], is_cancer, weights)
        return cls(max(float(line.coef_[0, 0]), _LEAST_SLOPE), float(line.intercept_[0]))
