"""The learned gate: SVMs that tell a lesion under a dermatoscope from each other kind of picture."""

import binascii
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dermwave.errors import DermwaveError
from dermwave.features.lesion.recipe import VERSION_2
from dermwave.model.checks import CHANNELS_REVERSED
from dermwave.wavelets import FilterBank

FEATURES = VERSION_2
REFUSALS = {
    "close_up": "not taken through a dermatoscope, it seems; retake it with one, or show the lesion to a doctor",
    "other_picture": "not skin under a dermatoscope; retake it, or show the lesion to a doctor",
    "bare_skin": "no lesion found; centre it, and show a faint one to a doctor",
    "reversed": CHANNELS_REVERSED,
}


class Gate(NamedTuple):
    """With z = clip(row - mean, limit) @ projection, each SVM is sum(coefficient / (1 + |z - centre|^2))."""

    bank: FilterBank
    kinds: tuple[str, ...]
    """For each SVM, the key in REFUSALS of what it finds."""
    licence: str
    mean: NDArray[np.float32]
    limit: NDArray[np.float32]
    projection: NDArray[np.float32]
    centres: NDArray[np.float32]
    coefficients: NDArray[np.float32]
    """Indexed [centre, SVM]."""
    intercepts: NDArray[np.float32]

    def refusal(self, row: NDArray[np.floating[Any]]) -> str | None:
        """Takes a row of FEATURES with this gate's bank. None lets the photo through."""
        centred = np.minimum(np.maximum(row.astype(np.float32) - self.mean, -self.limit), self.limit)
        offsets = self.centres - centred @ self.projection
        decisions = 1 / (1 + np.einsum("ij,ij->i", offsets, offsets)) @ self.coefficients + self.intercepts
        return None if decisions.max() < 0 else REFUSALS[self.kinds[decisions.argmax()]]

    def to_dict(self) -> dict[str, Any]:
        return {
            "feature_set": [FEATURES.name, FEATURES.version],
            "filter_bank": vars(self.bank),
            "kinds": self.kinds,
            "licence": self.licence,
            **{name: _packed(getattr(self, name)) for name in _ARRAYS},
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Gate":
        if stored["feature_set"] != [FEATURES.name, FEATURES.version] or set(stored["kinds"]) - set(REFUSALS):
            raise DermwaveError("its gate is from a newer dermwave; upgrade dermwave")
        arrays = {name: _unpacked(stored[name]) for name in _ARRAYS}
        return cls(FilterBank.from_dict(stored["filter_bank"]), tuple(stored["kinds"]), stored["licence"], **arrays)


_ARRAYS = ("mean", "limit", "projection", "centres", "coefficients", "intercepts")


def _packed(array: NDArray[np.float32]) -> dict[str, Any]:
    content = binascii.b2a_base64(array.astype("<f4").tobytes(), newline=False)
    return {"shape": array.shape, "float32": content.decode()}


def _unpacked(stored: dict[str, Any]) -> NDArray[np.float32]:
    return np.frombuffer(binascii.a2b_base64(stored["float32"]), "<f4").reshape(stored["shape"])
