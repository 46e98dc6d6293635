"""Nuisance whitening, then PCA: a scaler that mutes what varies between photos of one lesion."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from dermwave_train.arrays import Bools, Floats

# Both set by hand, by AUC with each of ham10000, isic2016 and bcn-acral left out.
_RIDGE_PER_PHOTO = 0.3
_MOST_DEVIATIONS = 3  # Or one odd feature from an unfamiliar camera would outweigh all the others.


class NuisanceWhitenedPca(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Standardises and clips, shrinks the directions in which copies of a photo differ, and keeps few axes.

    The axes are the principal components of what is left, and one more: the ridge discriminant
    within all the minor ones. Few axes make the SVM small and cheap.
    """

    def __init__(self, muting: Sequence[float], axes: int, emphasis: Sequence[float] = (1,)) -> None:
        self.muting = muting
        """How strongly to mute the changes seen in each kind of copy."""
        self.axes = axes
        self.emphasis = emphasis
        """A weight for each standardised feature."""

    def fit(self, rows: Floats, is_melanoma: Bools, copies: Floats, sample_weight: Floats) -> Self:
        """`copies[kind]` holds a row for each of `rows`, from an altered copy of the same photo."""
        count, self.n_features_in_ = rows.shape
        self.mean_ = rows.mean(axis=0)
        spread = np.maximum(rows.std(axis=0), 1e-6)
        self.limit_ = _MOST_DEVIATIONS * spread
        centred, scale = self._centred(rows), np.array(self.emphasis) / spread
        changes = np.vstack(
            [
                (self._centred(copy) - centred) * scale * np.sqrt(m / count)
                for copy, m in zip(copies, self.muting, strict=True)
            ]
        )
        variances, directions = np.linalg.eigh(changes.T @ changes)
        whitening = scale[:, None] * directions / np.sqrt(1 + variances)

        whitened = centred @ whitening
        weighted = whitened.T * sample_weight
        variances, directions = np.linalg.eigh(weighted @ whitened)
        minor, major = directions[:, : 1 - self.axes], directions[:, 1 - self.axes :]
        discriminant = minor @ (
            minor.T
            @ weighted
            @ (2 * is_melanoma - 1)
            / (variances[: 1 - self.axes] + _RIDGE_PER_PHOTO * count)
        )
        kept = np.column_stack([major, discriminant / max(float(np.linalg.norm(discriminant)), 1e-9)])
        self.projection_ = whitening @ kept / np.sqrt(max((whitened @ kept).var(axis=0).mean(), 1e-12))
        return self

    def transform(self, rows: Floats) -> Floats:
        return np.asarray(self._centred(rows) @ self.projection_, np.float64)

    def _centred(self, rows: Floats) -> Floats:
        return np.asarray(np.clip(rows - self.mean_, -self.limit_, self.limit_), np.float64)
