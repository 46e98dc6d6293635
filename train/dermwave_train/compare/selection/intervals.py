"""ChiMerge, which cuts each feature into a few intervals, and Promise, which ranks features so cut."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin

from dermwave_train.arrays import Bools, Floats

_CHI_SQUARE_AT_90_PERCENT = 2.706
_FIRST_INTERVALS = 32


@dataclass(eq=False, repr=False)
class ChiMerge(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Merges the neighbours whose classes differ the least. A value becomes the start of its interval."""

    most_intervals: int = 5

    def fit(self, rows: Floats, is_melanoma: Bools) -> Self:
        self.n_features_in_ = rows.shape[1]
        self.starts_ = [self._starts(values, is_melanoma) for values in rows.T]
        return self

    def transform(self, rows: Floats) -> Floats:
        pairs = zip(self.starts_, rows.T, strict=True)
        return np.column_stack([starts[starts[1:].searchsorted(values, "right")] for starts, values in pairs])

    def _starts(self, values: Floats, is_melanoma: Bools) -> Floats:
        starts = np.unique(
            np.quantile(values, np.arange(_FIRST_INTERVALS) / _FIRST_INTERVALS, method="lower")
        )
        interval = starts.searchsorted(values, "right") - 1
        counts = (
            np.bincount(2 * interval + is_melanoma, minlength=2 * len(starts)).reshape(-1, 2).astype(float)
        )
        while len(starts) > 1:
            differences = chi_squares(counts)
            least = differences.argmin()
            if len(starts) <= self.most_intervals and differences[least] >= _CHI_SQUARE_AT_90_PERCENT:
                break
            counts[least] += counts[least + 1]
            starts, counts = np.delete(starts, least + 1), np.delete(counts, least + 1, axis=0)
        return starts


def chi_squares(counts: Floats) -> Floats:
    """Pearson's statistic for each pair of neighbours in `counts[interval, class]`."""
    (a, b), (c, d) = counts[:-1].T, counts[1:].T
    margins = (a + b) * (c + d) * (a + c) * (b + d)
    return np.asarray((a + b + c + d) * (a * d - b * c) ** 2 / np.maximum(margins, 1))


def promise(rows: Floats, is_melanoma: Bools) -> Floats:
    """For each feature, the mean purity of its values: a score function for `SelectKBest`."""
    scores = []
    for values in rows.T:
        _, value_of = np.unique(values, return_inverse=True)
        shares = np.array([np.bincount(value_of, side) / side.sum() for side in (is_melanoma, ~is_melanoma)])
        scores.append((shares.max(axis=0) / shares.sum(axis=0)).mean())
    return np.array(scores)
