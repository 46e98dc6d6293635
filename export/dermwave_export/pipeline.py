"""Exports a fitted pipeline, and only if onnxruntime agrees with scikit-learn."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline, make_pipeline

from dermwave.errors import DermwaveError
from dermwave.features import FEATURE_SETS, FeatureSet, find_feature_set
from dermwave.model.explanation.ordinary import ordinary_row_of
from dermwave.model.metadata import Metadata
from dermwave.model.novelty import NoveltyDetector
from dermwave.synthetic import draw_lesion
from dermwave.wavelets import FilterBank
from dermwave_export.card import full_card
from dermwave_export.pipeline_graph import convert
from dermwave_export.writing import write_if_faithful
from dermwave_train.arrays import Bools, Floats
from dermwave_train.data.wording import label_of
from dermwave_train.modelling.calibration import Sigmoid
from dermwave_train.modelling.screen import built_in_gate

_ADVICE = ". Put the scaler first, as in Pipeline(scaler, CalibratedClassifierCV(SVC, ensemble=False))"


def export(
    pipeline: BaseEstimator,
    path: str | os.PathLike[str],
    *,
    feature_set: str | FeatureSet,
    version: int | None = None,
    bank: FilterBank,
    threshold: float,
    rows: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    sigmoid: Sigmoid = Sigmoid(),  # noqa: B008 (immutable)
    card: Mapping[str, Any] | None = None,
    training_hashes: Iterable[str] = (),
    gate: bool = True,
) -> float:
    """Writes a model file, and returns the largest difference between its scores and the pipeline's.

    The pipeline was fitted to rows from `extract_features`, with the labels 1 and 0, True and False,
    or "melanoma" and "nevus". The score is its probability of melanoma or, if it has none, `sigmoid`
    of its decision value. The two are compared on `rows`, which should be the training rows.
    Without them, they are compared on the support vectors and on rows like the training rows.
    With `rows` the model also refuses photos far from all of them, and with their `labels` its
    explanations compare a lesion with the nevi.
    The file holds the built-in model's gate, which is for non-commercial use, unless `gate` is False.
    Raises DermwaveError, and writes nothing, if they differ by more than 1e-4.

    >>> export(my_pipeline.fit(rows, labels), "mine.onnx", feature_set="lesion", bank=bank, threshold=0.2)
    """
    pipeline = getattr(pipeline, "best_estimator_", pipeline)
    if not isinstance(pipeline, Pipeline):
        pipeline = make_pipeline(pipeline)
    if not hasattr(pipeline, "classes_"):
        raise DermwaveError("the pipeline must be fitted, and end in a classifier")
    features = (
        _feature_set_of(pipeline, feature_set, version) if isinstance(feature_set, str) else feature_set
    )
    held_gate, hashes = built_in_gate() if gate else None, " ".join(sorted(training_hashes))
    metadata = Metadata(features, bank, threshold, full_card(card or {}, held_gate), hashes, gate=held_gate)
    melanoma_column = _melanoma_column(pipeline, features)
    if rows is None:
        rows = np.vstack(list(_likely_rows(pipeline, metadata)))
        labels = None
    else:
        rows = np.asarray(rows, np.float64)
        metadata = replace(metadata, novelty=NoveltyDetector.fit(features, rows))
    graph = convert(pipeline, len(features.names), melanoma_column, sigmoid)

    if hasattr(pipeline, "predict_proba"):
        expected = pipeline.predict_proba(rows)[:, melanoma_column]
    else:
        expected = sigmoid(pipeline.decision_function(rows) * (1 if melanoma_column else -1))
    if labels is not None:
        is_nevus = _nevi(pipeline, rows, np.asarray(labels))
        metadata = replace(
            metadata, ordinary_row=ordinary_row_of(rows[is_nevus], expected[is_nevus], threshold)
        )
    return write_if_faithful(Path(path), graph, metadata, rows, expected, _ADVICE)


def _feature_set_of(pipeline: Pipeline, name: str, version: int | None) -> FeatureSet:
    """With no version given, rows stored from an earlier one are known by their length."""
    newest = find_feature_set(name, version)
    same_length = (
        f for f in FEATURE_SETS[::-1] if f.name == name and len(f.names) == pipeline.n_features_in_
    )
    return next(same_length, newest) if version is None else newest


def _melanoma_column(pipeline: Pipeline, features: FeatureSet) -> int:
    if pipeline.n_features_in_ != len(features.names):
        raise DermwaveError(
            f"the pipeline takes {pipeline.n_features_in_} features, "
            f"but version {features.version} of {features.name!r} has {len(features.names)}"
        )
    classes = [str(label) for label in pipeline.classes_]
    is_melanoma = [label_of(name) == "melanoma" for name in classes]
    if sorted(is_melanoma) != [False, True] or classes == ["1", "2"]:
        raise DermwaveError(
            f"cannot tell which of the classes {classes} is melanoma; fit with 1 for it, 0 for nevus"
        )
    return is_melanoma.index(True)


def _nevi(pipeline: Pipeline, rows: Floats, labels: NDArray[Any]) -> Bools:
    if labels.shape != (len(rows),) or not set(labels) <= set(pipeline.classes_):
        raise DermwaveError(
            f"give one label for each of the {len(rows)} rows, from {pipeline.classes_.tolist()}"
        )
    sample = slice(None, None, 1 + len(rows) // 200)
    agrees = pipeline.predict(rows[sample]) == labels[sample]
    if np.mean([agrees[labels[sample] == label].mean() for label in set(labels[sample])]) < 0.4:
        raise DermwaveError(
            "the pipeline mostly contradicts these labels; was it fitted with the classes swapped?"
        )
    return np.array([label_of(str(label)) != "melanoma" for label in labels])


def _likely_rows(pipeline: Pipeline, metadata: Metadata) -> Iterator[Floats]:
    """Far from its training rows an SVM is constant, and any export would seem right."""
    frames = (metadata.feature_set.read(draw_lesion(seed, irregularity=seed / 8)) for seed in range(8))
    yield np.array([metadata.feature_set.extract(frame, metadata.bank) for frame in frames])
    scaling = pipeline[:-1]
    for part in _parts(pipeline):
        if hasattr(part, "support_vectors_") and (not len(scaling) or hasattr(scaling, "inverse_transform")):
            rows = scaling.inverse_transform(part.support_vectors_) if len(scaling) else part.support_vectors_
        elif getattr(part, "mean_", None) is not None and getattr(part, "scale_", None) is not None:
            rows = np.random.default_rng(0).normal(part.mean_, part.scale_ / 2, (200, len(part.mean_)))
        else:
            continue
        if rows.shape[1] == pipeline.n_features_in_:
            yield rows


def _parts(estimator: Any) -> Iterator[Any]:
    """The estimator and the fitted ones inside it."""
    yield estimator
    for _, step in getattr(estimator, "steps", ()):
        yield from _parts(step)
    for calibrated in getattr(estimator, "calibrated_classifiers_", ()):
        yield from _parts(calibrated.estimator)
