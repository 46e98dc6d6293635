"""Runs the definition on a photo that is not there yet, which leaves its graph."""

from functools import lru_cache

import ndonnx
import onnx
import spox

import dermwave_export.portable.operators  # noqa: F401 (registers them)
from dermwave.model import Model
from dermwave.model.metadata import INPUT_NAME, OUTPUT_NAME
from dermwave.wavelets import FilterBank
from dermwave_export.definition.arrays import Array
from dermwave_export.definition.screening import Evidence, examine, judge
from dermwave_export.portable.tidying import tidy

IMAGE = "image"
UNREFUSED_SCORE = "unrefused_score"
"""An output for the parity check alone: a model may refuse every photo that the check can draw."""


def portable_graph(model: Model, classifier: onnx.ModelProto) -> onnx.ModelProto:
    """`classifier` is the graph in the model's own file."""
    gate_bank = (model.gate or model.metadata).bank  # Without a gate its row is not read, and drops out.
    image, evidence = _examination(model.metadata.feature_set.name, model.metadata.bank, gate_bank)
    scores = spox.inline(classifier)(**{INPUT_NAME: evidence.row[None, :].unwrap_spox()})[OUTPUT_NAME]
    score = ndonnx.reshape(ndonnx.asarray(scores), ())
    graph = ndonnx.build({IMAGE: image}, judge(evidence, score, model)._asdict() | {UNREFUSED_SCORE: score})
    tidy(graph)
    height, width, _ = graph.graph.input[0].type.tensor_type.shape.dim
    height.dim_param, width.dim_param = "height", "width"
    return graph


@lru_cache(maxsize=4)
def _examination(feature_set: str, bank: FilterBank, gate_bank: FilterBank) -> tuple[Array, Evidence]:
    """Nearly all of the tracing, and the same for every model with these features."""
    image = ndonnx.argument(shape=(None, None, 3), dtype=ndonnx.uint8)
    return image, examine(image, feature_set, bank, gate_bank)
