"""The threshold of a screen: one that holds for every cancer, at the hardest source."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from dermwave_train.arrays import Floats, Ints
from dermwave_train.data import CANCERS
from dermwave_train.evaluation.metrics import may_miss, threshold_for

SENSITIVITY = 0.95
LEAST_LESIONS = 20
"""With fewer, even a threshold under every cancer seen cannot be expected to reach 95%."""


def screening_threshold(
    sensitivity: float, scores: Floats, labels: NDArray[np.str_], lesions: Ints, sources: NDArray[np.str_]
) -> float:
    """The lowest of those for each cancer: over all the photos, and in each source that has enough of it.

    Pooled, one clinic's obvious melanomas would hide another's early ones.
    """
    cancers = [labels == cancer for cancer in CANCERS if cancer in labels]
    by_source = [cancer & (sources == source) for cancer in cancers for source in np.unique(sources)]
    parts = cancers + [part for part in by_source if len(np.unique(lesions[part])) >= LEAST_LESIONS]
    return float(np.clip(min(threshold_for(sensitivity, scores[part]) for part in parts), 1e-6, 1 - 1e-6))


def can_show(sensitivity: float, lesions: int) -> bool:
    """Whether a threshold under all these cancers can be expected to reach this sensitivity."""
    return may_miss(sensitivity, lesions) > 0


def supported(sensitivity: float, lesions: int) -> tuple[float, float]:
    """The sensitivity to expect of a threshold from this many lesions, and its lower 95% bound.

    The share of new cases above the k-th lowest of n has the distribution Beta(n + 1 - k, k).
    """
    rank = max(may_miss(sensitivity, lesions), 1)
    return 1 - rank / (lesions + 1), float(betaincinv(lesions + 1 - rank, rank, 0.05))


def support_in_words(sensitivity: float, melanomas: int) -> str:
    expected, least = supported(sensitivity, melanomas)
    aim = f"The threshold aims at {100 * sensitivity:g}% sensitivity"
    aim += "." if can_show(sensitivity, melanomas) else f", which {melanomas} melanomas are too few to show."
    return (
        f"{aim} From {melanomas} melanoma lesions, expect {expected:.0%} or more at the same sources; "
        f"with 95% confidence it is at least {np.floor(100 * least):.0f}%."
    )
