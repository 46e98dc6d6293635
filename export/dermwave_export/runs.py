"""Exports a training run."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from dermwave.model import Model
from dermwave.model.explanation.ordinary import ordinary_row_of
from dermwave.model.metadata import Metadata
from dermwave.model.novelty import NoveltyDetector
from dermwave_export.card import full_card
from dermwave_export.svm_graph import adapted_graph, classifier_graph
from dermwave_export.writing import write_if_faithful
from dermwave_train.modelling.adaptation import Adapted
from dermwave_train.modelling.classifier import Classifier
from dermwave_train.modelling.run import Run
from dermwave_train.modelling.screen import built_in_gate


def export_run(run: Run, path: Path, with_gate: bool = True) -> tuple[Metadata, float]:
    """Returns what the file says, and the largest difference between its scores and the run's."""
    classifier = run.classifier
    if isinstance(classifier, Adapted):
        base = Model(classifier.base)
        start, gate, graph = base.metadata, base.gate, adapted_graph(classifier)
    else:
        start, graph = _from_scratch(run, classifier), classifier_graph(classifier)
        gate = run.gate or built_in_gate()
    gate = gate if with_gate else None
    hashes = " ".join(sorted({*start.training_hashes.split(), *run.fingerprints}))
    metadata = replace(
        start,
        threshold=classifier.threshold,
        card=full_card(run.card, gate),
        training_hashes=hashes,
        gate=gate,
    )
    expected = np.column_stack(classifier.score_with_heads(run.rows))
    return metadata, write_if_faithful(path, graph, metadata, run.rows, expected)


def _from_scratch(run: Run, classifier: Classifier) -> Metadata:
    nevi = run.rows[run.labels == "nevus"]
    return Metadata(
        run.feature_set,
        run.bank,
        classifier.threshold,
        run.card,
        novelty=NoveltyDetector.fit(run.feature_set, run.rows),
        ordinary_row=ordinary_row_of(nevi, classifier.score_with_heads(nevi)[0], classifier.threshold),
        heads=classifier.heads,
    )
