"""A run's classifier as an ONNX graph: the scaler, one row of kernel values, and the heads."""

import numpy as np
import onnx
from onnx import helper

from dermwave.model import HEADS
from dermwave.model.metadata import HEADS_NAME, INPUT_NAME
from dermwave_export.graph import IR_VERSION, OPSETS, add_node, finish, logit, take_score
from dermwave_train.modelling.adaptation import Adapted
from dermwave_train.modelling.classifier import Classifier
from dermwave_train.modelling.reduced_svm import ReducedSvms


def classifier_graph(classifier: Classifier) -> onnx.ModelProto:
    rows = helper.make_tensor_value_info(
        INPUT_NAME, onnx.TensorProto.DOUBLE, [None, len(classifier.logits.scaler.mean)]
    )
    model = helper.make_model(
        helper.make_graph([], "dermwave", [rows], []),
        opset_imports=[helper.make_opsetid("", OPSETS[""])],
        ir_version=IR_VERSION,
    )
    logits = _decisions(model, classifier.logits)
    if len(classifier.heads) == 1:
        finish(model, add_node(model, "Sigmoid", add_node(model, "Gather", logits, np.int64(0), axis=1)))
        return model
    heads = add_node(model, "Gather", logits, np.arange(len(classifier.heads)), axis=1)
    model.graph.node.append(helper.make_node("Sigmoid", [heads], [HEADS_NAME]))
    model.graph.output.append(
        helper.make_tensor_value_info(HEADS_NAME, onnx.TensorProto.FLOAT, [None, len(classifier.heads)])
    )
    finish(model, _combined(model, classifier.contrasts, logits))
    return model


def adapted_graph(adapted: Adapted) -> onnx.ModelProto:
    """The base model's graph, and then `adaptation.corrected`."""
    model = onnx.load_from_string(adapted.base)
    score, corrections = logit(model, take_score(model)), _decisions(model, adapted.logits)
    if last := next((node for node in model.graph.node if HEADS_NAME in node.output), None):
        last.output[0] = f"{HEADS_NAME}_{len(model.graph.node)}"
        before = logit(model, last.output[0])
        to_heads = np.eye(len(adapted.contrasts), len(HEADS), dtype=np.float32)
        after = add_node(model, "Add", before, add_node(model, "MatMul", corrections, to_heads))
        model.graph.node.append(helper.make_node("Sigmoid", [after], [HEADS_NAME]))
        change = add_node(
            model,
            "Sub",
            *(add_node(model, "ReduceLogSumExp", x, axes=[1], keepdims=0) for x in (after, before)),
        )
    else:
        change = add_node(model, "Gather", corrections, np.int64(0), axis=1)
    finish(model, add_node(model, "Sigmoid", add_node(model, "Add", score, change)))
    return model


def _decisions(model: onnx.ModelProto, svms: ReducedSvms) -> str:
    mean, limit, projection = svms.scaler
    # Centring is in float64, as float32 would lose a near-constant feature.
    centred = add_node(
        model, "Min", add_node(model, "Max", add_node(model, "Sub", INPUT_NAME, mean), -limit), limit
    )
    centred = add_node(model, "Cast", centred, to=onnx.TensorProto.FLOAT)
    per_axis = np.float32(svms.centres.shape[1] ** -0.5)
    scaled = add_node(
        model, "MatMul" if projection.ndim == 2 else "Mul", centred, np.float32(projection * per_axis)
    )
    values = add_node(
        model, "Cast", _kernel(model, svms, scaled, svms.centres * per_axis), to=onnx.TensorProto.DOUBLE
    )
    decisions = add_node(model, "Add", add_node(model, "MatMul", values, svms.coefficients), svms.intercepts)
    return add_node(model, "Cast", decisions, to=onnx.TensorProto.FLOAT)


def _kernel(
    model: onnx.ModelProto, svms: ReducedSvms, scaled: str, centres: np.typing.NDArray[np.float32]
) -> str:
    """As `Setting.kernel_values`."""
    kernel, _, shape = svms.setting
    if kernel in ("linear", "polynomial"):
        products = add_node(model, "MatMul", scaled, centres.T)
        if kernel == "linear":
            return products
        return add_node(model, "Pow", add_node(model, "Add", products, np.float32(1)), np.float32(shape))
    gamma = np.float32(shape)
    own = add_node(model, "Mul", add_node(model, "ReduceSumSquare", scaled, axes=[1]), gamma)
    crossed = add_node(
        model,
        "Add",
        add_node(model, "MatMul", scaled, -2 * gamma * centres.T),
        gamma * (centres**2).sum(axis=1),
    )
    distances = add_node(model, "Add", crossed, own)
    if kernel == "gaussian":
        return add_node(model, "Exp", add_node(model, "Neg", distances))
    return add_node(model, "Reciprocal", add_node(model, "Add", distances, np.float32(1)))


def _combined(model: onnx.ModelProto, contrasts: tuple[str, ...], logits: str) -> str:
    """As `classifier.combined`: each cancer's odds are 1 / sum(exp(-logit)) over its own SVMs."""
    is_other = np.array(contrasts) == "other_cancer"
    against = add_node(model, "Exp", add_node(model, "Neg", logits))
    odds = add_node(
        model,
        "Reciprocal",
        add_node(model, "MatMul", against, np.float32(np.column_stack([~is_other, is_other]))),
    )
    total = add_node(model, "ReduceSum", odds, np.array([1]), keepdims=0)
    return add_node(model, "Div", total, add_node(model, "Add", total, np.float32(1)))
