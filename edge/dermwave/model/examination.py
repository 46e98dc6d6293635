"""From a frame to all that a verdict rests on. A device and training both go this way."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dermwave.features import FeatureSet
from dermwave.features.lesion.recipe import Lesion, Version2
from dermwave.imaging.frame import Frame
from dermwave.model.checks import check_lesion, check_size
from dermwave.wavelets import FilterBank


class Evidence(NamedTuple):
    lesion: Lesion
    row: NDArray[np.float64]
    gate_row: NDArray[np.float64]
    """The features that the gate reads. Without a gate, the model's own."""


def examine_frame(
    frame: Frame, feature_set: FeatureSet, bank: FilterBank, gate_bank: FilterBank | None
) -> Evidence:
    """Raises UnusablePhotoError for a frame that fails one of the plain rules."""
    check_size(frame)
    prepared = feature_set.prepare(frame)
    # The rules and the gate read the newest lesion features, whatever the model's own are.
    lesion = prepared if isinstance(prepared, Version2) else Version2(frame)
    check_lesion(lesion)
    row = gate_row = prepared.measure(bank)
    if gate_bank and (lesion is not prepared or gate_bank != bank):
        gate_row = lesion.measure(gate_bank)
    return Evidence(prepared if isinstance(prepared, Lesion) else lesion, row, gate_row)
