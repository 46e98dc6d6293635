"""Kernel fuzzy C-means, and spectral clustering on a graph that its memberships weigh."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from dermwave_train.arrays import Floats

_MOST_STEPS = 100
_TOLERANCE = 1e-3


@dataclass(eq=False, repr=False)
class KernelFuzzyCMeans(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """With a Gaussian kernel as wide as the points' spread, and a fuzziness of 2. Far points barely pull."""

    clusters: int = 2
    seed: int = 0

    def fit(self, points: Floats, _: None = None) -> Self:
        gamma = 1 / (2 * points.var(axis=0).sum() + 1e-12)
        centres, _ = kmeans_plusplus(points, self.clusters, random_state=self.seed)
        for _step in range(_MOST_STEPS):
            likeness = np.exp(-gamma * cdist(points, centres, "sqeuclidean"))
            nearness = 1 / (1 - likeness + 1e-12)
            self.memberships_ = nearness / nearness.sum(axis=1, keepdims=True)
            pull = self.memberships_**2 * likeness
            before, centres = centres, pull.T @ points / pull.sum(axis=0)[:, None]
            if np.sqrt(gamma) * np.abs(centres - before).max() < _TOLERANCE:
                break
        self.cluster_centers_, self.labels_ = centres, self.memberships_.argmax(axis=1)
        return self


@dataclass(eq=False, repr=False)
class FuzzySpectralClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Near neighbours are joined fully if they share a fuzzy cluster, and else by their overlap."""

    clusters: int = 2
    neighbours: int = 10
    seed: int = 0

    def fit(self, points: Floats, _: None = None) -> Self:
        fuzzy = KernelFuzzyCMeans(self.clusters, seed=self.seed).fit(points)
        near = kneighbors_graph(points, min(self.neighbours, len(points) - 1)).toarray() > 0
        overlap = fuzzy.memberships_ @ fuzzy.memberships_.T
        together = fuzzy.labels_[:, None] == fuzzy.labels_
        self.affinity_ = (near | near.T) * np.where(together, 1, 2**overlap - 1)

        # Ng, Jordan and Weiss's steps. scikit-learn's own warn of a graph in pieces, which is the best case.
        scale = (self.affinity_.sum(axis=1) + 1e-12) ** -0.5
        leading = (len(points) - self.clusters, len(points) - 1)
        _, vectors = linalg.eigh(scale[:, None] * self.affinity_ * scale, subset_by_index=leading)
        self.labels_ = KMeans(self.clusters, random_state=self.seed).fit_predict(normalize(vectors))
        return self
