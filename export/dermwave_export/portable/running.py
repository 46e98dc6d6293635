"""Runs a portable file as an app would, for the parity check, tests and measurements."""

import json

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from dermwave.model import Prediction
from dermwave_export.definition.screening import VERDICTS, Judgement
from dermwave_export.portable.tracing import IMAGE


class PortableModel:
    def __init__(self, file: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
        self.properties: dict[str, str] = self.session.get_modelmeta().custom_metadata_map
        self._reasons: list[str] = json.loads(self.properties["dermwave.reasons"])

    def predict(self, pixels: NDArray[np.uint8]) -> Prediction:
        score, verdict, reason = self.session.run(Judgement._fields, {IMAGE: pixels})
        return Prediction(
            None,
            VERDICTS[verdict],
            None if np.isnan(score) else float(score),
            self._reasons[reason] or None,
            model=self.properties["dermwave.model"],
        )
