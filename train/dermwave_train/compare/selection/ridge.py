"""The features to which ridge regression gives the most weight."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import RFE, SelectorMixin
from sklearn.linear_model import RidgeClassifier, RidgeClassifierCV

from dermwave_train.arrays import Bools, Floats, Ints

_PENALTIES = np.geomspace(1e-2, 1e4, 40)


@dataclass(eq=False, repr=False)
class RidgeSelection(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Drops the lightest features a few at a time, until `count` are left. Rows must be standardised."""

    count: int

    def fit(self, rows: Floats, is_melanoma: Bools, groups: Ints) -> Self:
        # Leave-one-out picks the penalty, so it must not see a second photo of the lesion that it left out.
        _, one_each = np.unique(2 * groups + is_melanoma, return_index=True)
        search = RidgeClassifierCV(_PENALTIES, class_weight="balanced")
        ridge = RidgeClassifier(
            search.fit(rows[one_each], is_melanoma[one_each]).alpha_, class_weight="balanced"
        )
        self.elimination_ = RFE(ridge, n_features_to_select=self.count, step=0.05).fit(rows, is_melanoma)
        self.n_features_in_ = rows.shape[1]
        return self

    def _get_support_mask(self) -> Bools:
        return np.asarray(self.elimination_.support_)
