"""A model file and the verdicts that it gives."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import onnxruntime
from numpy.typing import ArrayLike, NDArray

from dermwave.errors import DermwaveError, ModelError, PhotoError, UnusablePhotoError
from dermwave.features import FeatureSet
from dermwave.features.feature_set import Measurement
from dermwave.features.lesion.recipe import Lesion
from dermwave.imaging.frame import Frame, Photo, read_frame
from dermwave.model.checks import check_lesion, check_size
from dermwave.model.metadata import INPUT_NAME, OUTPUT_NAME, Metadata
from dermwave.wavelets import FilterBank

BUILT_IN_MODEL = Path(__file__).with_name("builtin.onnx")
MAX_MODEL_BYTES = 256 << 20

Verdict: TypeAlias = Literal["suspicious", "not_suspicious", "unusable", "error"]


class Evidence(NamedTuple):
    lesion: Lesion
    measurement: Measurement


@dataclass(frozen=True)
class Prediction:
    image: str | None
    """The photo's path, if it came from one."""
    verdict: Verdict
    score: float | None = None
    """From 0 to 1, higher for melanoma. It is not a patient's risk."""
    reason: str | None = None
    """Why there is no score."""

    @classmethod
    def of_score(cls, image: str | None, score: float, threshold: float) -> "Prediction":
        return cls(image, "not_suspicious" if score < threshold else "suspicious", score)


def examine_frame(frame: Frame, feature_set: FeatureSet, bank: FilterBank) -> Evidence:
    """Raises UnusablePhotoError for a frame that no model could judge."""
    check_size(frame)
    prepared = feature_set.prepare(frame)
    lesion = prepared if isinstance(prepared, Lesion) else Lesion(frame)
    check_lesion(lesion)
    return Evidence(lesion, prepared.measure(bank))


class Model:
    """Judges photos.

    >>> Model.load().predict("mole.jpg").verdict
    'suspicious'
    """

    def __init__(self, file: bytes) -> None:
        """Takes a model file's content. Raises ModelError for one that is not sound."""
        options = onnxruntime.SessionOptions()
        # A thread pool costs more to start than many predictions. Cores are used across photos.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        # The optimiser finds nothing to do, but copies the support vectors many times as it looks.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_cpu_mem_arena = False
        try:
            self._session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
            properties = self._session.get_modelmeta().custom_metadata_map
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise ModelError("damaged, or not an ONNX model that this onnxruntime can read") from error
        self.metadata = Metadata.from_properties(properties, file)
        # Once glibc has freed a block this large, it keeps each photo's buffers for the next. Else it
        # gives them back, and faulting them in again takes a third of a prediction's time.
        bytes(6 << 20)

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> "Model":
        """The model in this file, or the built-in one."""
        path = BUILT_IN_MODEL if path is None else Path(path)
        try:
            if path.stat().st_size > MAX_MODEL_BYTES:
                raise ModelError(f"larger than the limit of {MAX_MODEL_BYTES >> 20} MB")
            return cls(path.read_bytes())
        except (OSError, DermwaveError) as error:
            raise ModelError(f"cannot use the model {path}: {getattr(error, 'strerror', error)}") from error

    @property
    def threshold(self) -> float:
        """A score at or above this is suspicious."""
        return self.metadata.threshold

    def predict(self, photo: Photo) -> Prediction:
        """Judges a path, a file's bytes, a PIL image or an RGB uint8 array. A bad photo never raises."""
        return self.examine(photo)[0]

    def examine(self, photo: Photo) -> tuple[Prediction, Evidence | None]:
        """The prediction and, if the photo was judged, what it rests on."""
        name = os.fspath(photo) if isinstance(photo, str | os.PathLike) else None
        try:
            evidence = examine_frame(read_frame(photo), self.metadata.feature_set, self.metadata.bank)
            return Prediction.of_score(name, self._judge(evidence.measurement.row), self.threshold), evidence
        except PhotoError as error:
            return Prediction(name, "error", reason=str(error)), None
        except UnusablePhotoError as error:
            return Prediction(name, "unusable", reason=str(error)), None

    def _judge(self, row: NDArray[np.float64]) -> float:
        score, novelty = float(self.score(row[None])[0]), self.metadata.novelty
        if (novelty and not novelty.is_familiar(row)) or math.isnan(score):
            raise UnusablePhotoError(
                "unlike the photos that the model was trained on; show the lesion to a doctor"
            )
        return score

    def score(self, rows: ArrayLike) -> NDArray[np.float64]:
        """One score for each row of features."""
        (scores,) = self._session.run([OUTPUT_NAME], {INPUT_NAME: np.asarray(rows, np.float64)})
        return np.asarray(scores, np.float64).clip(0, 1)  # A sum in float32 can just pass 1.
