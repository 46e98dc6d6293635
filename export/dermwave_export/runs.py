"""Exports a training run."""

from pathlib import Path

import numpy as np

from dermwave.model.metadata import Metadata
from dermwave.model.novelty import NoveltyDetector
from dermwave.model.ordinary import ordinary_row_of
from dermwave_export.card import full_card
from dermwave_export.svm_graph import classifier_graph
from dermwave_export.writing import write_if_faithful
from dermwave_train.modelling.run import Run
from dermwave_train.modelling.training import built_in_gate


def export_run(run: Run, path: Path, with_gate: bool = True) -> tuple[Metadata, float]:
    """Returns what the file says, and the largest difference between its scores and the run's."""
    gate = (run.gate or built_in_gate()) if with_gate else None
    scores, heads = run.classifier.score_with_heads(run.rows)
    is_nevus = run.labels == "nevus"
    metadata = Metadata(
        run.feature_set,
        run.bank,
        run.classifier.threshold,
        full_card(run.card, gate),
        " ".join(sorted(run.fingerprints)),
        NoveltyDetector.fit(run.feature_set, run.rows),
        ordinary_row_of(run.rows[is_nevus], scores[is_nevus], run.classifier.threshold),
        run.classifier.heads,
        gate,
    )
    expected = np.column_stack([scores, heads])
    return metadata, write_if_faithful(path, classifier_graph(run.classifier), metadata, run.rows, expected)
