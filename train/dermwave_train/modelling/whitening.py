"""The scaler: nuisance whitening, then PCA. It mutes what varies between photos of one lesion."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dermwave.features.feature_set import Scaling
from dermwave_train.arrays import Bools, Floats

# Both set by hand, by AUC on ham10000, isic2016 and bcn-acral.
_RIDGE_PER_PHOTO = 0.3
_MOST_DEVIATIONS = 3  # Or one odd feature from an unfamiliar camera would outweigh all the others.
_LEAST_ROWS_FOR_A_MEAN = 100
_NO_LIMIT = 1e30


class Scaler(NamedTuple):
    mean: Floats
    limit: Floats
    projection: Floats
    """A matrix or, for a scaler that only standardises, its diagonal."""

    def centred(self, rows: Floats) -> Floats:
        return np.asarray(np.clip(rows - self.mean, -self.limit, self.limit), np.float64)

    def __call__(self, rows: Floats) -> Floats:
        centred = self.centred(rows)
        return centred @ self.projection if self.projection.ndim == 2 else centred * self.projection


def standardising(rows: Floats) -> Scaler:
    spread = rows.std(axis=0)
    spread[spread <= 1e-12 * np.abs(rows[0])] = 1
    return Scaler(rows.mean(axis=0), np.full(len(spread), _NO_LIMIT), 1 / spread)


def whitened_pca(
    scaling: Scaling,
    rows: Floats,
    targets: Floats,
    weights: Floats,
    nuisance: list[tuple[float, Floats, Floats]],
) -> Scaler:
    """Standardises and clips, shrinks the directions of nuisance, and keeps few axes for a cheap SVM.

    Each of `nuisance` is a strength and two tables, whose rows differ by nothing that matters. The axes are
    the principal components of what is left and, for each column of `targets`, the ridge discriminant
    within all the minor ones.
    """
    spread = np.maximum(rows.std(axis=0), 1e-6)
    scaler = Scaler(rows.mean(axis=0), _MOST_DEVIATIONS * spread, np.array(scaling.emphasis or 1) / spread)
    changes = np.vstack(
        [
            (scaler.centred(after) - scaler.centred(before))
            * scaler.projection
            * np.sqrt(strength / max(len(after), 1))
            for strength, before, after in nuisance
        ]
    )
    variances, directions = np.linalg.eigh(changes.T @ changes)
    whitening = scaler.projection[:, None] * directions / np.sqrt(1 + variances)

    whitened = scaler.centred(rows) @ whitening
    weighted = whitened.T * weights
    variances, directions = np.linalg.eigh(weighted @ whitened)
    dropped = len(spread) - scaling.axes + targets.shape[1]
    minor, major = np.hsplit(directions, [dropped])
    ridged = variances[:dropped, None] + _RIDGE_PER_PHOTO * len(rows)
    discriminants, _ = np.linalg.qr(minor.T @ (weighted @ targets) / ridged)
    kept = np.hstack([major, minor @ discriminants])
    return scaler._replace(
        projection=whitening @ kept / np.sqrt(max((whitened @ kept).var(axis=0).mean(), 1e-12))
    )


def centred_targets(targets: Floats, weights: Floats) -> Floats:
    """Or the commoner class's mean would pass for a difference. A target of 0 stays 0."""
    return np.asarray(targets - np.abs(targets) * (weights @ targets) / (weights @ np.abs(targets)))


def source_differences(
    rows: Floats, sources: NDArray[np.str_], classes: list[Bools]
) -> tuple[Floats, Floats]:
    """As nuisance: each source's mean row of each class, beside the mean of all the sources' own."""
    own, common = [], []
    for members in classes:
        parts = (members & (sources == source) for source in np.unique(sources))
        means = [rows[part].mean(axis=0) for part in parts if part.sum() >= _LEAST_ROWS_FOR_A_MEAN]
        own += means
        common += [np.mean(means, axis=0) for _ in means]
    return np.reshape(own, (-1, rows.shape[1])), np.reshape(common, (-1, rows.shape[1]))
