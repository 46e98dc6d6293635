"""Where a lesion's traits stand among those of the training nevi."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from dermwave.features import FeatureSet

Percentiles: TypeAlias = dict[str, list[float]]
"""For each of a feature set's traits, every fifth percentile."""


def percentiles_of(feature_set: FeatureSet, rows: NDArray[np.float64]) -> Percentiles:
    return {
        trait: np.percentile(rows[:, feature_set.names.index(name)], range(0, 101, 5)).tolist()
        for trait, name in feature_set.traits
        if len(rows)
    }


def shares_below(feature_set: FeatureSet, table: Percentiles, row: NDArray[np.float64]) -> dict[str, float]:
    """For each trait, the share of the table's lesions that have less of it than this one."""
    return {
        trait: float(np.interp(row[feature_set.names.index(name)], steps, np.linspace(0, 1, len(steps))))
        for trait, name in feature_set.traits
        if (steps := table.get(trait))
    }
