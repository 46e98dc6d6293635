"""What a model's training photos looked like, to tell a stranger from them and to explain a score."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dermwave.features import FeatureSet

# Few training photos understate how far a normal one can lie.
_LEAST_LIMIT = 2.5


class Reference(NamedTuple):
    columns: NDArray[np.intp]
    """The features that `mean` and `spread` describe."""
    mean: NDArray[np.float64]
    spread: NDArray[np.float64]
    limit: float
    """The largest root-mean-square z-score that is still familiar."""
    nevi: dict[str, list[float]]
    """For each of the feature set's traits, every fifth percentile among the training nevi."""

    @classmethod
    def of(
        cls, feature_set: FeatureSet, rows: NDArray[np.float64], is_nevus: NDArray[np.bool_]
    ) -> "Reference":
        columns = np.flatnonzero([bool(re.search(feature_set.overall, name)) for name in feature_set.names])
        mean, spread = rows[:, columns].mean(axis=0), rows[:, columns].std(axis=0)
        spread = np.maximum(spread, 1e-3 * np.abs(mean) + 1e-6)
        limit = np.quantile(np.sqrt((((rows[:, columns] - mean) / spread) ** 2).mean(axis=1)), 0.999)
        nevi = {
            trait: np.percentile(rows[is_nevus, feature_set.names.index(name)], range(0, 101, 5)).tolist()
            for trait, name in feature_set.traits
            if is_nevus.any()
        }
        return cls(columns, mean, spread, max(float(limit), _LEAST_LIMIT), nevi)

    def is_familiar(self, row: NDArray[np.float64]) -> bool:
        scores = (row[self.columns] - self.mean) / self.spread
        return bool(scores @ scores <= self.limit**2 * len(scores))

    def to_dict(self) -> dict[str, Any]:
        def brief(values: NDArray[np.float64]) -> list[float]:
            return [float(f"{value:.5g}") for value in values]

        return {
            "columns": self.columns.tolist(),
            "mean": brief(self.mean),
            "spread": brief(self.spread),
            "limit": self.limit,
            "nevi": self.nevi,
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Reference":
        return cls(
            np.array(stored["columns"]),
            np.array(stored["mean"]),
            np.array(stored["spread"]),
            stored["limit"],
            stored["nevi"],
        )
