"""Writes a portable file, and only if it judges photos as its model does."""

import json
from dataclasses import replace
from pathlib import Path

import onnx
from onnx import helper

from dermwave.errors import DermwaveError
from dermwave.features import FeatureSet
from dermwave.model import Model
from dermwave.model.metadata import Metadata
from dermwave.services.files import write_atomically
from dermwave_export.card import full_card, without_gate
from dermwave_export.definition.screening import FEATURE_SETS
from dermwave_export.portable.parity import check_parity
from dermwave_export.portable.reasons import REASON_TEXTS
from dermwave_export.portable.running import PortableModel
from dermwave_export.portable.tracing import UNREFUSED_SCORE, portable_graph
from dermwave_export.writing import check_destination, sealed


def export_portable(source: Path, path: Path, with_gate: bool = True) -> tuple[Metadata, float]:
    """Takes a model file. Returns what the portable one holds of it, and how far their scores differ."""
    check_destination(path)
    model = Model.load(source)
    if path.exists() and path.samefile(source):
        raise DermwaveError("that would overwrite the model itself; name a new file")
    _check_features(model.metadata.feature_set)
    gate = model.gate if with_gate else None
    card = full_card(without_gate(model.metadata.card), gate)
    metadata = replace(model.metadata, gate=gate, card=card)
    classifier = onnx.load_from_string(source.read_bytes())
    as_exported = Model(sealed(classifier, metadata))

    graph = portable_graph(as_exported, classifier)
    properties = {
        "dermwave.reasons": json.dumps(REASON_TEXTS),
        "dermwave.model": model.id,
        "dermwave.threshold": repr(float(model.threshold)),
        "dermwave.card": json.dumps(card),
    }
    helper.set_model_props(graph, properties)
    difference = check_parity(PortableModel(graph.SerializeToString()), as_exported)
    graph.graph.output.remove(next(out for out in graph.graph.output if out.name == UNREFUSED_SCORE))
    write_atomically(path, graph.SerializeToString())
    return metadata, difference


def _check_features(features: FeatureSet) -> None:
    if features.version != FEATURE_SETS[features.name]:
        raise DermwaveError(
            f"this model has version {features.version} of the {features.name!r} features, and a portable "
            f"file needs version {FEATURE_SETS[features.name]}; train a new model, without --from"
        )
