"""A scikit-learn pipeline as an ONNX graph, by skl2onnx."""

import warnings
from typing import Any

import numpy as np
import onnx
from skl2onnx import convert_sklearn
from skl2onnx.common.data_types import DoubleTensorType
from skl2onnx.sklapi import CastTransformer
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, NuSVC

from dermwave.errors import DermwaveError
from dermwave.model.metadata import INPUT_NAME
from dermwave_export.graph import IR_VERSION, OPSETS, add_node, finish, squash
from dermwave_train.modelling.calibration import Sigmoid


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
                target_opset=OPSETS,
            )
    except Exception as error:  # skl2onnx's errors share no narrower base.
        raise DermwaveError(f"skl2onnx cannot convert this pipeline: {str(error).splitlines()[0]}") from error
    model.ir_version = min(model.ir_version, IR_VERSION)

    outputs = model.graph.output[1].name
    if has_probabilities:
        finish(model, add_node(model, "Gather", outputs, np.int64(melanoma_column), axis=1))
    else:
        # A bare SVC has its decision value in column 0 and the negative of it in column 1.
        decision = add_node(
            model, "Gather", outputs, np.int64(0 if isinstance(classifier, SVC | NuSVC) else -1), axis=1
        )
        finish(
            model,
            squash(model, decision, sigmoid if melanoma_column else sigmoid._replace(slope=-sigmoid.slope)),
        )
    return model
