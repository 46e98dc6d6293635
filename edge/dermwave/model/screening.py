"""A model file and the verdicts that it gives."""

import math
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import ArrayLike, NDArray

from dermwave.errors import DermwaveError, ModelError, PhotoError, UnusablePhotoError
from dermwave.imaging.frame import Photo
from dermwave.model.examination import Evidence, examine_frame
from dermwave.model.gate import Gate
from dermwave.model.metadata import BORROWED, HEADS_NAME, INPUT_NAME, OUTPUT_NAME, Metadata
from dermwave.model.novelty import UNFAMILIAR, NoveltyDetector
from dermwave.model.prediction import Prediction

BUILT_IN_MODEL = Path(__file__).with_name("builtin.onnx")
MAX_MODEL_BYTES = 256 << 20


def model_path(name: str | os.PathLike[str] | None) -> Path:
    """A model is named by its file, or by the word `builtin`."""
    return BUILT_IN_MODEL if name is None or name == "builtin" else Path(name)


def refusal(
    gate: Gate | None,
    gate_row: NDArray[np.float64],
    novelty: NoveltyDetector | None,
    row: NDArray[np.float64],
    would_clear: bool = False,
) -> str | None:
    """Why a photo that has passed the plain rules still gets no score, if it does not."""
    reason = gate.refusal(gate_row) if gate else None
    return reason or (UNFAMILIAR if novelty and not novelty.is_familiar(row, would_clear) else None)


def _id_of(file: bytes) -> str:
    import hashlib

    return hashlib.sha256(file).hexdigest()[:12]


class Model:
    """Judges photos.

    >>> Model.load().predict("mole.jpg").verdict
    'suspicious'
    """

    def __init__(self, file: bytes | Path, with_id: bool = True) -> None:
        """Takes a model file, or its content. Raises ModelError for one that is not sound."""
        # Once glibc has freed a block this large, it keeps each photo's buffers for the next. Else it
        # gives them back, and faulting them in again takes a third of a prediction's time.
        bytes(6 << 20)
        options = onnxruntime.SessionOptions()
        # A thread pool costs more to start than many predictions. Cores are used across photos.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        # The optimiser finds nothing to do, but copies the support vectors many times as it looks.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        # Both hold memory, to speed up batches larger than ours.
        options.enable_cpu_mem_arena = False
        options.add_session_config_entry("session.disable_prepacking", "1")
        options.add_session_config_entry("session.load_model_format", "ONNX")  # Whatever its name.
        try:
            self._session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
            properties = self._session.get_modelmeta().custom_metadata_map
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise ModelError("damaged, or not an ONNX model that this onnxruntime can read") from error
        # Had the file been replaced meanwhile, it would fail the checksum that the session holds.
        content = file if isinstance(file, bytes) else file.read_bytes()
        self.metadata = Metadata.from_properties(properties, content)
        self.id = _id_of(content) if with_id else ""
        """What each prediction names it by."""
        self.gate: Gate | None = (
            Model.load(with_id=False).gate if self.metadata.gate == BORROWED else self.metadata.gate
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None, with_id: bool = True) -> "Model":
        """The model in this file, or the built-in one.

        Its id adds 4 MB and an eighth to a Pi 4's cold start, so a caller that shows none can do without.
        """
        path = model_path(path)
        try:
            if path.exists() and not (path.is_file() or path.is_dir()):
                raise ModelError("not a file")  # Reading a pipe or a device may never end.
            if path.stat().st_size > MAX_MODEL_BYTES:
                raise ModelError(f"larger than the limit of {MAX_MODEL_BYTES >> 20} MB")
            path.open("rb").close()  # onnxruntime would not say why it cannot.
            # It keeps for good any bytes that it is given, but takes a name only as UTF-8.
            return cls(path if str(path).isascii() else path.read_bytes(), with_id)
        except (OSError, DermwaveError) as error:
            kind = type(error) if isinstance(error, ModelError) else ModelError
            raise kind(f"cannot use the model {path}: {getattr(error, 'strerror', error)}") from error

    @property
    def threshold(self) -> float:
        """A score at or above this is suspicious."""
        return self.metadata.threshold

    def predict(self, photo: Photo) -> Prediction:
        """Judges a path, a file's bytes, a PIL image or an RGB uint8 array. A bad photo never raises."""
        return self.examine(photo)[0]

    def predict_lesion(self, photos: Iterable[Photo]) -> Prediction:
        """One prediction from several photos of one lesion. Any that cannot be judged are left out."""
        if isinstance(photos, str | bytes | os.PathLike) or getattr(photos, "ndim", 4) != 4:
            raise TypeError("predict_lesion takes a list of photos; for one photo, call predict")
        if not (predictions := [self.predict(photo) for photo in photos]):
            raise DermwaveError("a lesion needs at least one photo")
        return Prediction.of_lesion(predictions, self.threshold)

    def examine(self, photo: Photo) -> tuple[Prediction, Evidence | None]:
        """The prediction and, if the photo was judged, what it rests on."""
        name = os.fspath(photo) if isinstance(photo, str | os.PathLike) else None
        features, gate = self.metadata.feature_set, self.gate
        try:
            evidence = examine_frame(
                features.read(photo), features, self.metadata.bank, gate.bank if gate else None
            )
            score, scores = self._judge(evidence)
        except (PhotoError, UnusablePhotoError) as error:
            return Prediction.of_refusal(name, error, self.id), None
        return Prediction.of_score(name, score, scores, self.threshold, self.id), evidence

    def _judge(self, evidence: Evidence) -> tuple[float, dict[str, float]]:
        row = evidence.row
        (score,), (heads,) = self.score_with_heads(row[None])
        if reason := refusal(
            self.gate, evidence.gate_row, self.metadata.novelty, row, score < self.threshold
        ):
            raise UnusablePhotoError(reason)
        if math.isnan(score):
            raise UnusablePhotoError(UNFAMILIAR)
        return float(score), dict(zip(self.metadata.heads, heads.tolist(), strict=True))

    def score(self, rows: ArrayLike) -> NDArray[np.float64]:
        """One score for each row of features."""
        return self.score_with_heads(rows)[0]

    def score_with_heads(self, rows: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each row's score, and `scores[row, head]`. A lone head's is the score itself."""
        names = [OUTPUT_NAME, HEADS_NAME] if len(self.metadata.heads) > 1 else [OUTPUT_NAME]
        outputs = self._session.run(names, {INPUT_NAME: np.asarray(rows, np.float64)})
        score = np.asarray(outputs[0], np.float64).clip(0, 1)  # A sum in float32 can just pass 1.
        return score, np.asarray(outputs[1], np.float64) if outputs[1:] else score[:, None]
