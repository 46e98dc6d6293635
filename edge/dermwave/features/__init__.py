"""A frame becomes a row of features. Each feature set has a file or a folder, and is listed here."""

import numpy as np
from numpy.typing import NDArray

from dermwave.errors import DermwaveError
from dermwave.features import paper
from dermwave.features.feature_set import FeatureSet
from dermwave.features.lesion import recipe as lesion
from dermwave.imaging.frame import Photo
from dermwave.wavelets import FilterBank

__all__ = ["DEFAULT_FEATURE_SET", "FEATURE_SETS", "FeatureSet", "extract_features", "find_feature_set"]

FEATURE_SETS = (paper.VERSION_1, lesion.VERSION_1, lesion.VERSION_2)
DEFAULT_FEATURE_SET = "lesion"


def find_feature_set(name: str, version: int | None = None) -> FeatureSet:
    """The feature set of this name: its newest version, unless one is given."""
    for candidate in reversed(FEATURE_SETS):
        if candidate.name == name and version in (None, candidate.version):
            return candidate
    wanted = repr(name) if version is None else f"{name!r} version {version}"
    known = ", ".join(f"{known.name} (version {known.version})" for known in FEATURE_SETS)
    raise DermwaveError(f"unknown feature set {wanted}; this dermwave has {known}")


def extract_features(
    photo: Photo, feature_set: str, bank: FilterBank, version: int | None = None
) -> NDArray[np.float64]:
    """One row of features for a path, a PIL image or an RGB uint8 array; by default the newest version's.

    >>> extract_features("mole.jpg", "paper", filter_bank("rbio3.1")).shape
    (252,)
    """
    features = find_feature_set(feature_set, version)
    return features.extract(features.read(photo), bank)
