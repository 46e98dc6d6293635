import csv
import json

import numpy as np
import onnx
import pytest
from sklearn.metrics import roc_auc_score

from dermwave import Model
from dermwave.cli import main
from dermwave.features import find_feature_set
from dermwave.features.feature_set import Scaling
from dermwave_export.runs import export_run
from dermwave_train import filter_bank
from dermwave_train.modelling.classifier import CONTRASTS, SETTINGS, Design, fit_classifier
from dermwave_train.modelling.examples import Examples
from dermwave_train.modelling.run import Run


@pytest.mark.parametrize("kernel", SETTINGS)
@pytest.mark.parametrize("contrasts", [1, 2, 3])
def test_every_kernel_and_set_of_heads_scores_as_it_was_fitted(kernel, contrasts, tmp_path):
    kind, labels = np.arange(120) % 4, np.array(["melanoma", "nevus", "other_cancer", "other_harmless"])
    rows, fresh = np.random.default_rng(0).normal(size=(2, 120, 252)) + 3 * np.eye(252)[kind]
    examples = Examples(rows[None], labels[kind], *[np.arange(120)] * 2, np.full(120, "a"))
    classifier = fit_classifier(Design(Scaling(), kernel), tuple(CONTRASTS)[:contrasts], examples)
    Run(find_feature_set("paper"), filter_bank("haar"), classifier, None, rows, labels[kind], [], {}).save(
        tmp_path
    )
    export_run(Run.load(tmp_path), tmp_path / "model.onnx")
    onnx.checker.check_model(onnx.load(tmp_path / "model.onnx"), full_check=True)
    found = Model.load(tmp_path / "model.onnx").score_with_heads(fresh)
    for scores, expected in zip(found, classifier.score_with_heads(fresh), strict=True):
        np.testing.assert_allclose(scores, expected, atol=1e-4)


@pytest.fixture(scope="module")
def run(four_classes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    assert main(["train", *map(str, four_classes), "-o", str(folder), "--jobs", "1"]) == 0
    return folder


def test_four_classes_give_two_heads_and_a_card_that_counts_every_photo(run, dermwave, mole, tmp_path):
    assert dermwave("export", run, "-o", tmp_path / "model.onnx")[0] == 0
    model = Model.load(tmp_path / "model.onnx")
    assert list(model.predict(mole).scores) == ["melanoma", "other_cancer"]
    outcomes = model.metadata.card["out_of_fold_at_this_threshold"]
    assert set(outcomes["skin_tone"]) == {"type 1", "type 2"}
    assert "other cancers cleared" in outcomes["diagnosis"]["basal cell carcinoma"]
    assert all(
        words.endswith("of 60")
        for words in model.metadata.card["outcomes_with_each_source_left_out"].values()
    )
    rows = list(csv.DictReader((run / "scores.csv").read_text().splitlines()))
    is_cancer = [row["label"] in ("melanoma", "other_cancer") for row in rows]
    assert roc_auc_score(is_cancer, [float(row["score"] or 2) for row in rows]) > 0.6


def test_the_gate_comes_with_its_licence_and_can_be_left_out(run, dermwave, tmp_path):
    with_gate, without = (
        dermwave("export", run, "-o", tmp_path / f"{len(flag)}.onnx", *flag)[2]
        for flag in ([], ["--no-gate"])
    )
    assert "non-commercial" in with_gate
    assert "non-commercial" not in without
    assert b"non-commercial" not in (tmp_path / "1.onnx").read_bytes()
    gated, plain = (Model.load(tmp_path / f"{n}.onnx") for n in (0, 1))
    assert (gated.gate.to_dict(), plain.gate) == (Model.load().gate.to_dict(), None)
    assert "too dark" in plain.predict(np.zeros((450, 600, 3), np.uint8)).reason
    assert "none" in json.loads(dermwave("info", tmp_path / "1.onnx", "--format", "json")[1])["gate"]


def test_sources_of_one_clinic_are_left_out_together(four_classes, dermwave, tmp_path):
    options = ["-o", tmp_path, "--features", "paper", "--jobs", 1]
    status, out, _ = dermwave("train", *four_classes, *options, "--same-clinic", "north,south")
    assert (status, "left out" in out) == (0, False)
    assert "north, south" in dermwave("train", *four_classes, *options, "--same-clinic", "north,west")[2]
