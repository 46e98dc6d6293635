"""Rows of features with their labels, and how much each counts in training."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dermwave_train.arrays import Bools, Floats, Ints
from dermwave_train.data import CANCERS, DataSet
from dermwave_train.evaluation.folds import assign_folds

# A source of little but melanomas teaches its camera as much as the disease. The weight is the best of
# 1, 0.2 and 0.03, by mean AUC with a clinic of the corpus left out.
_ONE_SIDED_SHARE, _ONE_SIDED_WEIGHT = 0.75, 0.2
_COMMONEST_FIRST = ("nevus", "other_harmless", "other_cancer", "melanoma")


@dataclass(frozen=True)
class Examples:
    views: NDArray[np.float32]
    """`views[0]` has a row for each photo. The others are of its augmented copies, or NaN if it has none."""
    labels: NDArray[np.str_]
    lesions: Ints
    groups: Ints
    sources: NDArray[np.str_]

    @classmethod
    def of(cls, views: NDArray[np.float32], dataset: DataSet) -> "Examples":
        return cls(views, dataset.labels, dataset.lesions, dataset.groups, dataset.sources)

    def __getitem__(self, chosen: Bools | Ints) -> "Examples":
        return Examples(
            self.views[:, chosen],
            self.labels[chosen],
            self.lesions[chosen],
            self.groups[chosen],
            self.sources[chosen],
        )

    @property
    def rows(self) -> Floats:
        return np.asarray(self.views[0], np.float64)

    @property
    def is_augmented(self) -> Bools:
        return np.asarray(~np.isnan(self.views[-1, :, 0]))

    @property
    def is_cancer(self) -> Bools:
        return np.isin(self.labels, CANCERS)

    @property
    def weights(self) -> Floats:
        weights = root_weights(self.labels, self.lesions, self.sources)
        for source in np.unique(self.sources):
            if (self.labels[self.sources == source] == "melanoma").mean() > _ONE_SIDED_SHARE:
                weights[self.sources == source] *= _ONE_SIDED_WEIGHT
        return weights / float(weights.mean())

    def count_groups(self, *labels: str) -> int:
        return len(np.unique(self.groups[np.isin(self.labels, labels)]))

    def count_lesions(self, label: str) -> int:
        return len(np.unique(self.lesions[self.labels == label]))

    def folds(self, count: int, seed: int) -> Ints:
        """By patient or lesion, with each class shared out."""
        classes = sum(rank * (self.labels == label) for rank, label in enumerate(_COMMONEST_FIRST))
        return assign_folds(np.asarray(classes), self.groups, count, seed)


def root_weights(labels: NDArray[np.str_], lesions: Ints, sources: NDArray[np.str_]) -> Floats:
    """A lesion counts by the root of its photos, and each class of a source by the root of its size."""
    weights = np.asarray(np.bincount(lesions)[lesions] ** -0.5, np.float64)
    for source in np.unique(sources):
        for label in np.unique(labels[sources == source]):
            members = (sources == source) & (labels == label)
            weights[members] /= weights[members].sum() ** 0.5
    return weights
