"""The ONNX graph: float64 features in, one score from 0 to 1 out."""

import warnings
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from skl2onnx import convert_sklearn, update_registered_converter
from skl2onnx.common.data_types import DoubleTensorType
from skl2onnx.sklapi import CastTransformer
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, NuSVC

from dermwave.errors import DermwaveError
from dermwave.model.metadata import INPUT_NAME, OUTPUT_NAME, Metadata, seal
from dermwave_train.modelling.calibration import Sigmoid
from dermwave_train.modelling.whitening import NuisanceWhitenedPca

# The newest that onnxruntime 1.17 reads.
_IR_VERSION = 8
_OPSETS = {"": 15, "ai.onnx.ml": 2}

SCORE_MARGIN = 2.0**-20
"""Keeps a score's logit finite."""


def _convert_whitening(scope: object, operator: Any, container: Any) -> None:
    scaler, value = operator.raw_operator, operator.inputs[0].full_name
    steps = {"Sub": scaler.mean_, "Max": -scaler.limit_, "Min": scaler.limit_, "MatMul": scaler.projection_}
    for kind, constant in steps.items():
        name = f"{operator.onnx_name}_{kind}"
        result = operator.outputs[0].full_name if kind == "MatMul" else f"{name}_result"
        container.add_initializer(
            f"{name}_constant", onnx.TensorProto.DOUBLE, constant.shape, constant.ravel()
        )
        container.add_node(kind, [value, f"{name}_constant"], result, op_version=13, name=name)
        value = result


def _shape_of_whitening(operator: Any) -> None:
    operator.outputs[0].type = DoubleTensorType([None, operator.raw_operator.axes])


update_registered_converter(
    NuisanceWhitenedPca, "NuisanceWhitenedPca", _shape_of_whitening, _convert_whitening
)


def convert(pipeline: Pipeline, features: int, melanoma_column: int, sigmoid: Sigmoid) -> onnx.ModelProto:
    """A classifier without probabilities gets its score from `sigmoid` of its decision value."""
    *scaling, (name, classifier) = pipeline.steps
    # The SVM runs in float32, but the scaler cannot: it would lose a near-constant feature.
    narrowing = CastTransformer(dtype=np.float32).fit(np.zeros((1, classifier.n_features_in_)))
    has_probabilities = hasattr(classifier, "predict_proba")
    options: dict[str, Any] = (
        {"zipmap": False} if has_probabilities or isinstance(classifier, SVC | NuSVC) else {}
    )
    try:
        # skl2onnx reads attributes that scikit-learn deprecates.
        with warnings.catch_warnings(action="ignore"):
            model: onnx.ModelProto = convert_sklearn(
                Pipeline([*scaling, ("to_float32", narrowing), (name, classifier)]),
                name="dermwave",
                initial_types=[(INPUT_NAME, DoubleTensorType([None, features]))],
                options={id(classifier): options},
                target_opset=_OPSETS,
            )
    except Exception as error:  # skl2onnx's errors share no narrower base.
        raise DermwaveError(f"skl2onnx cannot convert this pipeline: {str(error).splitlines()[0]}") from error
    model.ir_version = min(model.ir_version, _IR_VERSION)

    outputs = model.graph.output[1].name
    if has_probabilities:
        _finish(model, _add(model, "Gather", outputs, np.int64(melanoma_column), axis=1))
    else:
        # A bare SVC has its decision value in column 0 and the negative of it in column 1.
        decision = _add(
            model, "Gather", outputs, np.int64(0 if isinstance(classifier, SVC | NuSVC) else -1), axis=1
        )
        _finish(
            model,
            _squash(model, decision, sigmoid if melanoma_column else sigmoid._replace(slope=-sigmoid.slope)),
        )
    return model


def recalibrate(model: onnx.ModelProto, sigmoid: Sigmoid) -> None:
    """Maps the logit of the model's score through another sigmoid."""
    old = model.graph.node.pop().input[0]
    old = _add(model, "Min", _add(model, "Max", old, np.float32(SCORE_MARGIN)), np.float32(1 - SCORE_MARGIN))
    logit = _add(model, "Log", _add(model, "Div", old, _add(model, "Sub", np.float32(1), old)))
    _finish(model, _squash(model, logit, sigmoid))


def to_file(model: onnx.ModelProto, metadata: Metadata) -> bytes:
    helper.set_model_props(model, metadata.to_properties())
    return seal(model.SerializeToString())


def _squash(model: onnx.ModelProto, value: str, sigmoid: Sigmoid) -> str:
    scaled = _add(model, "Mul", value, np.float32(sigmoid.slope))
    return _add(model, "Sigmoid", _add(model, "Add", scaled, np.float32(sigmoid.offset)))


def _add(model: onnx.ModelProto, operator: str, *inputs: str | np.generic, **attributes: Any) -> str:
    """Appends a node, whose inputs are names or constants, and returns the name of its output."""
    output = f"{operator.lower()}_{len(model.graph.node)}"
    names = [value if isinstance(value, str) else f"{output}_constant" for value in inputs]
    for name, value in zip(names, inputs, strict=True):
        if not isinstance(value, str):
            model.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
    model.graph.node.append(helper.make_node(operator, names, [output], **attributes))
    return output


def _finish(model: onnx.ModelProto, score: str) -> None:
    model.graph.node.append(helper.make_node("Identity", [score], [OUTPUT_NAME]))
    del model.graph.output[:]
    model.graph.output.append(helper.make_tensor_value_info(OUTPUT_NAME, onnx.TensorProto.FLOAT, [None]))
    if not any(opset.domain == "" for opset in model.opset_import):
        model.opset_import.append(helper.make_opsetid("", _OPSETS[""]))
