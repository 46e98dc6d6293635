"""The ordinary mole that an explanation compares a lesion with."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dermwave.features import extract_features
from dermwave.model.metadata import Metadata
from dermwave.synthetic import draw_lesion
from dermwave.wavelets import FilterBank


class OrdinaryMole(NamedTuple):
    description: str
    row: NDArray[np.float64]


def ordinary_row_of(
    nevi: NDArray[np.float64], scores: NDArray[np.float64], threshold: float
) -> tuple[float, ...]:
    """For a model file to keep. The median of all nevi can be suspicious, as many were biopsied ones."""
    cleared = nevi[scores < threshold]
    return tuple(np.median(cleared, axis=0).tolist()) if len(cleared) else ()


def ordinary_mole(metadata: Metadata) -> OrdinaryMole:
    if metadata.ordinary_row:
        return OrdinaryMole("an ordinary mole", np.array(metadata.ordinary_row))
    features = metadata.feature_set
    return OrdinaryMole("a drawn, even mole", _drawn_row(features.name, features.version, metadata.bank))


@lru_cache(maxsize=4)
def _drawn_row(feature_set: str, version: int, bank: FilterBank) -> NDArray[np.float64]:
    return extract_features(draw_lesion(), feature_set, bank, version)
