"""Writes a model file, and only if onnxruntime gives the scores that it should."""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper

from dermwave.errors import DermwaveError, ModelError
from dermwave.model import Model
from dermwave.model.metadata import Metadata, seal
from dermwave.services.files import write_atomically
from dermwave_train.arrays import Floats

TOLERANCE = 1e-4
_ROWS_AT_ONCE = 1024


def check_destination(path: Path) -> None:
    if path.exists() and path.suffix.lower() != ".onnx":
        raise DermwaveError(f"{path} exists and is not a model file; name an .onnx file")


def sealed(graph: onnx.ModelProto, metadata: Metadata) -> bytes:
    """A model file's content."""
    helper.set_model_props(graph, metadata.to_properties())
    return seal(graph.SerializeToString())


def write_if_faithful(
    path: Path, graph: onnx.ModelProto, metadata: Metadata, rows: Floats, expected: Floats, advice: str = ""
) -> float:
    """Returns the largest difference. `expected[row]` is the score and then, if given, each head's."""
    check_destination(path)
    file = sealed(graph, metadata)
    try:
        model = Model(file)
    except ModelError as error:
        raise DermwaveError(f"onnxruntime cannot run the converted model: {error.__cause__}") from error
    parts = np.array_split(rows, 1 + len(rows) // _ROWS_AT_ONCE)
    scores, expected = (
        np.vstack([np.column_stack(model.score_with_heads(part)) for part in parts]),
        np.c_[expected],
    )
    difference = float(np.abs(scores[:, : expected.shape[1]] - expected).max())
    if not difference <= TOLERANCE:
        raise DermwaveError(
            f"nothing written: onnxruntime's scores differ from the fitted model's by {difference:.2g}, "
            f"more than {TOLERANCE}{advice}"
        )
    write_atomically(path, file)
    return difference
