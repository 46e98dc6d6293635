"""What other thresholds would have done to the same photos."""

from typing import NamedTuple

import numpy as np

from dermwave_train.arrays import Bools, Floats

_SENSITIVITIES = (0.8, 0.9, 0.95, 0.98, 1.0)


class OperatingPoint(NamedTuple):
    threshold: float
    sensitivity: float
    specificity: float
    """Among all the harmless lesions."""
    referrals_per_melanoma: float
    """All the photos that are not cleared, for each melanoma among them."""


def operating_points(
    is_melanoma: Bools, is_harmless: Bools, ranks: Floats, own: float
) -> list[OperatingPoint]:
    """At the model's own threshold, and at the highest that catches each of a few shares of melanomas."""
    if not (is_melanoma.any() and is_harmless.any()):
        return []
    falling = np.sort(ranks[is_melanoma])[::-1]
    thresholds = {own, *(min(float(falling[int(np.ceil(s * len(falling))) - 1]), 1) for s in _SENSITIVITIES)}
    points = []
    for threshold in sorted(thresholds, reverse=True):
        referred = ranks >= threshold
        found = int(referred[is_melanoma].sum())
        specificity = 1 - float(referred[is_harmless].mean())
        points.append(
            OperatingPoint(threshold, found / len(falling), specificity, int(referred.sum()) / max(found, 1))
        )
    return points
