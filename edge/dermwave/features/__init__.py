"""A feature set is a named, versioned function of a frame and a filter bank."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dermwave.errors import DermwaveError
from dermwave.features import lesion, paper
from dermwave.photo import Frame, Photo, read_frame
from dermwave.wavelets import FilterBank


class FeatureSet(NamedTuple):
    name: str
    version: int
    """Covers the making of the frame too. Stored models name it, so a released one never changes."""
    names: tuple[str, ...]
    extract: Callable[[Frame, FilterBank], NDArray[np.float64]]
    filtered_samples: int
    """How many outputs the wavelet filters compute for one frame: its cost, per tap."""
    traits: tuple[tuple[str, str], ...] = ()
    """Plain words for the few features that an explanation shows."""
    overall: str = ""
    """A pattern for the names of the features by which a photo is judged familiar or not."""


FEATURE_SETS = (
    FeatureSet("paper", 1, paper.NAMES, paper.extract, paper.FILTERED_SAMPLES),
    FeatureSet(
        "lesion", 1, lesion.NAMES, lesion.extract, lesion.FILTERED_SAMPLES, lesion.TRAITS, lesion.OVERALL
    ),
)
DEFAULT_FEATURE_SET = "lesion"


def find_feature_set(name: str, version: int | None = None) -> FeatureSet:
    """The feature set of this name: its newest version, unless one is given."""
    for candidate in reversed(FEATURE_SETS):
        if candidate.name == name and version in (None, candidate.version):
            return candidate
    wanted = repr(name) if version is None else f"{name!r} version {version}"
    known = ", ".join(f"{known.name} (version {known.version})" for known in FEATURE_SETS)
    raise DermwaveError(f"unknown feature set {wanted}; this dermwave has {known}")


def extract_features(photo: Photo, feature_set: str, bank: FilterBank) -> NDArray[np.float64]:
    """One row of features for a path, a PIL image or an RGB uint8 array.

    >>> extract_features("mole.jpg", "paper", filter_bank("rbio3.1")).shape
    (252,)
    """
    return find_feature_set(feature_set).extract(read_frame(photo), bank)
