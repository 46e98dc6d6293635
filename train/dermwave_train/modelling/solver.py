"""The one call into a library's private module: the solver behind scikit-learn's SVC.

A study makes some 80,000 small fits. On 180 photos one takes 0.2 ms here and 1.0 ms through SVC, even
with its checks turned off. `test_svm.py` holds the answers to SVC's, on the newest scikit-learn too.
"""

from typing import NamedTuple

import numpy as np
from sklearn.svm import _libsvm

from dermwave_train.arrays import Bools, Floats, Ints


class Solution(NamedTuple):
    """As SVC's `support_`, `dual_coef_[0]` and `intercept_[0]`."""

    support: Ints
    coefficients: Floats
    intercept: float
    unconverged: int


def solve(gram: Floats, labels: Bools, weights: Floats, c: float, most_steps: int) -> Solution:
    _libsvm.set_verbosity_wrap(0)
    support, _, _, (coefficients,), (intercept,), _, _, unconverged, _ = _libsvm.fit(
        gram, labels.astype(np.float64), kernel="precomputed", C=c, sample_weight=weights, max_iter=most_steps
    )
    return Solution(support, -coefficients, -intercept, unconverged)  # libsvm favours the first class.
