"""Stored models depend on these numbers. If a change moves one, it is a new version of the feature set."""

import numpy as np
import pytest
from known import ASYMMETRIC, SYMMETRIC, integer_mole

from dermwave.features import FEATURE_SETS
from dermwave.photo import read_frame

CASES = {
    "4:3": ((600, 450), SYMMETRIC),
    "square": ((1024, 1024), ASYMMETRIC),
    "large portrait": ((1900, 2500), SYMMETRIC),
}
# Sums of every third feature, with alternating signs.
ANSWERS = {
    ("paper", 1, "4:3"): [2291.8713645, 104.9807791, 197.1871903],
    ("paper", 1, "square"): [2412.0648523, 25.5405084, 304.4569753],
    ("paper", 1, "large portrait"): [2023.7153795, 151.5129347, 217.6535126],
    ("lesion", 1, "4:3"): [-5.675, 9.79, 13.403],
    ("lesion", 1, "square"): [-5.006, 10.46, 8.448],
    ("lesion", 1, "large portrait"): [-5.542, 12.668, 11.736],
}


def fingerprint(feature_set, case):
    size, bank = CASES[case]
    row = feature_set.extract(read_frame(integer_mole(*size)), bank)
    assert len(row) == len(set(feature_set.names))
    return [row[start::3] @ (-1.0) ** np.arange(len(row) // 3) for start in range(3)]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(
    "feature_set", FEATURE_SETS, ids=lambda features: f"{features.name} {features.version}"
)
def test_known_answers(feature_set, case):
    # The paper's features are integers until their last division. The lesion's float32 sums depend on the vectors' width.
    tolerance = 1e-6 if feature_set.name == "paper" else 0.02
    assert fingerprint(feature_set, case) == pytest.approx(
        ANSWERS[feature_set.name, feature_set.version, case], abs=tolerance
    )
