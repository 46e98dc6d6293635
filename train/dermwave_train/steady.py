"""A scaler that mutes what varies from one photo of a lesion to the next."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from dermwave_train.metrics import Flags, Floats

_RIDGE_PER_PHOTO = 0.3
_MOST_DEVIATIONS = 3  # Or one odd feature from an unfamiliar camera would outweigh all the others.


class SteadyScaler(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Standardises and clips, shrinks the directions in which copies of a photo differ, and keeps few axes.

    The axes are the main ones of what is left, and one more: the direction among all the minor
    ones that best separates the classes. Few axes make the SVM small and cheap.
    """

    def __init__(self, muting: Sequence[float], axes: int, emphasis: Sequence[float] = (1,)) -> None:
        self.muting = muting
        """How strongly to mute the changes seen in each kind of copy."""
        self.axes = axes
        self.emphasis = emphasis
        """A weight for each standardised feature."""

    def fit(self, rows: Floats, is_melanoma: Flags, copies: Floats, sample_weight: Floats) -> Self:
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
        muted = scale[:, None] * directions / np.sqrt(1 + variances)

        steady = centred @ muted
        weighted = steady.T * sample_weight
        variances, directions = np.linalg.eigh(weighted @ steady)
        minor, major = directions[:, : 1 - self.axes], directions[:, 1 - self.axes :]
        telling = minor @ (
            minor.T
            @ weighted
            @ (2 * is_melanoma - 1)
            / (variances[: 1 - self.axes] + _RIDGE_PER_PHOTO * count)
        )
        kept = np.column_stack([major, telling / max(float(np.linalg.norm(telling)), 1e-9)])
        self.projection_ = muted @ kept / np.sqrt(max((steady @ kept).var(axis=0).mean(), 1e-12))
        return self

    def transform(self, rows: Floats) -> Floats:
        return np.asarray(self._centred(rows) @ self.projection_, np.float64)

    def _centred(self, rows: Floats) -> Floats:
        return np.asarray(np.clip(rows - self.mean_, -self.limit_, self.limit_), np.float64)
