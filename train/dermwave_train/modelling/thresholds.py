"""The threshold of a screen: one that holds for every cancer, at the hardest source."""

import numpy as np
from numpy.typing import NDArray

from dermwave_train.arrays import Floats, Ints
from dermwave_train.data import CANCERS
from dermwave_train.evaluation.metrics import threshold_for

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
