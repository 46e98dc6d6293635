"""What every model's ONNX graph shares: float64 features in, one score from 0 to 1 out."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from dermwave.model.metadata import HEADS_NAME, OUTPUT_NAME
from dermwave_train.modelling.calibration import SCORE_MARGIN, Sigmoid

# The newest that onnxruntime 1.17 reads.
IR_VERSION = 8
OPSETS = {"": 15, "ai.onnx.ml": 2}


def take_score(model: onnx.ModelProto) -> str:
    """Undoes `finish`, so that more can be done with the score."""
    return str(model.graph.node.pop().input[0])


def logit(model: onnx.ModelProto, score: str) -> str:
    score = add_node(model, "Max", score, np.float32(SCORE_MARGIN))
    score = add_node(model, "Min", score, np.float32(1 - SCORE_MARGIN))
    return add_node(model, "Log", add_node(model, "Div", score, add_node(model, "Sub", np.float32(1), score)))


def recalibrate(model: onnx.ModelProto, sigmoid: Sigmoid) -> None:
    """Maps the logit of the model's score through another sigmoid."""
    finish(model, squash(model, logit(model, take_score(model)), sigmoid))


def squash(model: onnx.ModelProto, value: str, sigmoid: Sigmoid) -> str:
    scaled = add_node(model, "Mul", value, np.float32(sigmoid.slope))
    return add_node(model, "Sigmoid", add_node(model, "Add", scaled, np.float32(sigmoid.offset)))


def add_node(
    model: onnx.ModelProto, operator: str, *inputs: str | np.generic | NDArray[Any], **attributes: Any
) -> str:
    """Appends a node, whose inputs are names or constants, and returns the name of its output."""
    output = f"{operator.lower()}_{len(model.graph.node)}"
    names = [value if isinstance(value, str) else f"{output}_constant" for value in inputs]
    for name, value in zip(names, inputs, strict=True):
        if not isinstance(value, str):
            model.graph.initializer.append(numpy_helper.from_array(np.array(value, order="C"), name))
    model.graph.node.append(helper.make_node(operator, names, [output], **attributes))
    return output


def finish(model: onnx.ModelProto, score: str) -> None:
    """Makes this the graph's score, by its last node."""
    model.graph.node.append(helper.make_node("Identity", [score], [OUTPUT_NAME]))
    heads = [output for output in model.graph.output if output.name == HEADS_NAME]
    del model.graph.output[:]
    model.graph.output.extend(
        [helper.make_tensor_value_info(OUTPUT_NAME, onnx.TensorProto.FLOAT, [None]), *heads]
    )
    if not any(opset.domain == "" for opset in model.opset_import):
        model.opset_import.append(helper.make_opsetid("", OPSETS[""]))
