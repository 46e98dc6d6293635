"""Tells a photo that is unlike all that a model was trained on."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dermwave.features import FeatureSet

UNFAMILIAR = "unlike the photos that the model was trained on; show the lesion to a doctor"

# Few training photos understate how far a normal one can lie. Set by hand.
_LEAST_LIMIT = 2.5
# A model of 200 photos then refuses under 1% more of its own source's.
_TOO_FAR_TO_CLEAR = 3


class NoveltyDetector(NamedTuple):
    columns: NDArray[np.intp]
    """The features that `mean` and `spread` describe."""
    mean: NDArray[np.float64]
    spread: NDArray[np.float64]
    limit: float
    """The largest root-mean-square z-score that is still familiar: all but 1 in 1,000 training rows are."""
    limit_to_clear: float
    """The same, for a photo that would be cleared. With few training photos it is much the lower."""

    @classmethod
    def fit(cls, feature_set: FeatureSet, rows: NDArray[np.float64]) -> "NoveltyDetector":
        columns = np.flatnonzero(list(map(feature_set.shows_novelty, feature_set.names)))
        mean, spread = rows[:, columns].mean(axis=0), rows[:, columns].std(axis=0)
        spread = np.maximum(spread, 1e-3 * np.abs(mean) + 1e-6)
        distances = np.sort(np.sqrt((((rows[:, columns] - mean) / spread) ** 2).mean(axis=1)))
        limit = max(float(np.quantile(distances, 0.999)), _LEAST_LIMIT)
        return cls(columns, mean, spread, limit, min(limit, float(distances[-_TOO_FAR_TO_CLEAR:].min())))

    def is_familiar(self, row: NDArray[np.float64], would_clear: bool = False) -> bool:
        scores = (row[self.columns] - self.mean) / self.spread
        return bool(
            scores @ scores <= (self.limit_to_clear if would_clear else self.limit) ** 2 * len(scores)
        )

    def to_dict(self) -> dict[str, Any]:
        def brief(values: NDArray[np.float64]) -> list[float]:
            return [float(f"{value:.5g}") for value in values]

        return {
            "columns": self.columns.tolist(),
            "mean": brief(self.mean),
            "spread": brief(self.spread),
            "limit": self.limit,
            "limit_to_clear": self.limit_to_clear,
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "NoveltyDetector":
        columns, mean, spread = (np.array(stored[key]) for key in ("columns", "mean", "spread"))
        return cls(columns, mean, spread, stored["limit"], stored["limit_to_clear"])
