"""The learned gate: SVMs that tell a lesion under a dermatoscope from each other kind of picture."""

import binascii
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dermwave.errors import DermwaveError
from dermwave.features.lesion.recipe import VERSION_2
from dermwave.model.checks import BLURRED, CHANNELS_REVERSED
from dermwave.wavelets import FilterBank

FEATURES = VERSION_2
REFUSALS = {
    "reversed": CHANNELS_REVERSED,
    "close_up": "not taken through a dermatoscope; retake it with one, or show the lesion to a doctor",
    "other_picture": "not skin under a dermatoscope; retake it, or show the lesion to a doctor",
    "blurred": BLURRED,  # Noise and compression hide a blur from the plain rule.
    "bare_skin": "no lesion found; centre it, and show a faint one to a doctor",
}
ARRAYS = ("mean", "limit", "projection", "centres", "coefficients", "intercept")
_HALF_PRECISION = ("projection", "centres")  # Nearly all of its size.


class Detector:
    """One SVM with its scaler. With z = clip(row - mean, limit) @ projection, it decides by
    intercept + sum(coefficient / (1 + |z - centre|^2)), and refuses from 0 up.
    """

    def __init__(self, **arrays: NDArray[np.float32]) -> None:
        self.arrays = arrays
        mean, limit, self._projection, self._centres, self._coefficients, intercept = map(
            arrays.__getitem__, ARRAYS
        )
        self._mean, self._least, self._most, self._intercept = mean, -limit, limit, float(intercept)
        self._halved_squares = (1 + (self._centres * self._centres).sum(axis=1)) / 2

    def decide(self, row: NDArray[np.float32]) -> float:
        scaled = np.dot(np.minimum(np.maximum(row - self._mean, self._least), self._most), self._projection)
        halved = self._halved_squares - np.dot(self._centres, scaled) + np.dot(scaled, scaled) / 2
        return float(np.dot(np.reciprocal(halved), self._coefficients)) / 2 + self._intercept


class Gate(NamedTuple):
    bank: FilterBank
    detectors: dict[str, Detector]
    """By their keys in REFUSALS. The first that fires gives the reason."""
    licence: str

    def refusal(self, row: NDArray[np.floating[Any]]) -> str | None:
        """Takes a row of FEATURES with this gate's bank. None lets the photo through."""
        narrow = row.astype(np.float32)
        return next(
            (REFUSALS[kind] for kind, svm in self.detectors.items() if not svm.decide(narrow) < 0), None
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "feature_set": [FEATURES.name, FEATURES.version],
            "filter_bank": vars(self.bank),
            "detectors": {
                kind: {name: _packed(array, name in _HALF_PRECISION) for name, array in svm.arrays.items()}
                for kind, svm in self.detectors.items()
            },
            "licence": self.licence,
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Gate":
        if (
            stored["feature_set"] != [FEATURES.name, FEATURES.version]
            or stored["detectors"].keys() - REFUSALS
        ):
            raise DermwaveError("its gate is from a newer dermwave; upgrade dermwave")
        detectors = {
            kind: Detector(**{name: _unpacked(**packed) for name, packed in arrays.items()})
            for kind, arrays in stored["detectors"].items()
        }
        return cls(FilterBank.from_dict(stored["filter_bank"]), detectors, stored["licence"])


def _packed(array: NDArray[np.float32], halved: bool) -> dict[str, Any]:
    dtype = "<f2" if halved else "<f4"
    content = binascii.b2a_base64(array.astype(dtype).tobytes(), newline=False)
    return {"shape": array.shape, "dtype": dtype, "base64": content.decode()}


def _unpacked(shape: list[int], dtype: str, base64: str) -> NDArray[np.float32]:
    return np.frombuffer(binascii.a2b_base64(base64), dtype).astype(np.float32).reshape(shape)
