import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from dermwave import Model
from dermwave.cli import main
from dermwave.features.feature_set import Scaling
from dermwave.model import BUILT_IN_MODEL
from dermwave_bench.latency import benchmark
from dermwave_export import export
from dermwave_export.svm_graph import adapted_graph
from dermwave_export.writing import write_if_faithful
from dermwave_train import filter_bank
from dermwave_train.modelling.adaptation import Adapted, corrected, fit_adapted
from dermwave_train.modelling.classifier import Design
from dermwave_train.modelling.examples import Examples
from dermwave_train.modelling.reduced_svm import fit_svms
from dermwave_train.modelling.svm import Setting
from dermwave_train.modelling.whitening import standardising

WALKTHROUGH = Path(__file__).parents[2] / "docs/walkthrough.md"


def clinic_of(count, seed, telling):
    """Melanomas differ from nevi in the features that are `telling`."""
    is_melanoma, rows = np.arange(count) % 2 == 0, np.random.default_rng(seed).normal(size=(1, count, 252))
    rows[0, :, telling] += 0.5 * is_melanoma[:, None]
    return Examples(
        rows, np.where(is_melanoma, "melanoma", "nevus"), *[np.arange(count)] * 2, np.full(count, "a")
    )


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    path, examples = tmp_path_factory.mktemp("base") / "base.onnx", clinic_of(6000, 0, slice(0, 20))
    pipeline = make_pipeline(StandardScaler(), LinearSVC(C=1e-4)).fit(examples.rows, examples.is_cancer)
    export(pipeline, path, feature_set="paper", bank=filter_bank("haar"), threshold=0.3)
    return path.read_bytes()


def test_it_learns_what_the_base_lacks_and_keeps_what_it_knows(base):
    adapted = fit_adapted(Design(Scaling()), base, ("melanoma",), clinic_of(400, 1, slice(10, 40)))

    def areas(fresh):
        scores = Model(base).score(fresh.rows), adapted.score_with_heads(fresh.rows)[0]
        return [roc_auc_score(fresh.is_cancer, score) for score in scores]

    (before, after), (_, elsewhere) = (
        areas(clinic_of(2000, 2, slice(10, 40))),
        areas(clinic_of(2000, 3, slice(0, 20))),
    )
    assert after > before + 0.05
    assert elsewhere > 0.85


def test_with_nothing_to_gain_it_stays_put_and_few_melanomas_cannot_raise_its_threshold(base):
    examples = clinic_of(24, 1, slice(0, 20))
    examples.views[0, :, :20] += 2 * examples.is_cancer[:, None]
    adapted = fit_adapted(Design(Scaling()), base, ("melanoma",), examples)
    np.testing.assert_allclose(
        adapted.score_with_heads(examples.rows)[0], Model(base).score(examples.rows), atol=1e-6
    )
    assert adapted.threshold == 0.3


def test_lowering_the_melanoma_head_never_hides_another_cancer():
    heads = np.array([[0.2, 0.9]])
    score, after = corrected(expit(np.logaddexp(*logit(heads).T)), heads, np.array([[-9.0]]))
    assert (after[0, 1], score[0]) == pytest.approx((0.9, 0.9), abs=1e-4)


@pytest.mark.parametrize("contrasts", [("melanoma",), ("melanoma", "other_cancer")])
def test_a_model_with_two_heads_is_adapted_again_and_again_with_parity(model, contrasts, tmp_path):
    novelty, random = model.metadata.novelty, np.random.default_rng(0)
    rows = model.gate.detectors["close_up"].arrays["mean"] + 0.02 * random.normal(size=(40, 389))
    rows[:, novelty.columns] = random.normal(novelty.mean, novelty.spread, (40, len(novelty.mean)))
    targets = random.choice([-1.0, 1.0], (40, len(contrasts)))
    svms = fit_svms(standardising(rows), rows, targets, np.ones(40), Setting("cauchy", 1, 0.5), 40, 0)
    shutil.copy(BUILT_IN_MODEL, path := tmp_path / "model.onnx")
    for _ in range(2):
        adapted = Adapted(path.read_bytes(), contrasts, svms, 0.1)
        expected = np.column_stack(adapted.score_with_heads(rows))
        assert write_if_faithful(path, adapted_graph(adapted), model.metadata, rows, expected) < 1e-4
    assert np.abs(Model.load(path).score(rows) - model.score(rows)).max() > 0.05


def test_the_walkthrough(four_classes, dermwave, mole, tmp_path, monkeypatch):
    """The base model is trained here on another clinic's photos, and `bench` measures this machine."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(benchmark, "NATIVE_REPEATS", 4)
    north, south = four_classes
    assert (
        main(["train", str(north), "-o", "base", "--jobs", "1"])
        == main(["export", "base", "-o", "base.onnx"])
        == 0
    )
    shutil.copytree(south, "clinic")
    mole.save("mole.jpg")
    said = {}
    for line in "".join(re.findall(r"```sh\n(.*?)```", WALKTHROUGH.read_text(), re.DOTALL)).splitlines():
        _, command, *arguments = shlex.split(
            line.replace("builtin", "base.onnx").replace("--quick", "--quick --cpu native")
        )
        status, out, err = dermwave(command, *arguments)
        assert status == 0 or (command == "predict" and "unusable" in out), err
        said[command] = out + err
    assert list(said) == ["dataset", "evaluate", "train", "export", "bench", "doctor", "predict"]
    assert re.search(r"base model .*\nadapted .*\nfrom scratch ", said["train"])
    assert "15 melanomas are too few to show" in said["train"]

    base, adapted = Model.load("base.onnx"), Model.load("clinic.onnx")
    assert (adapted.metadata.heads, adapted.gate.to_dict()) == (base.metadata.heads, base.gate.to_dict())
    assert adapted.metadata.card["base_model"]["id"] == base.id
    for data in four_classes:
        assert "trained on all" in dermwave("evaluate", data, "--model", "clinic.onnx")[2]


def test_adapting_the_built_in_model_inherits_its_licence_and_sets_aside_its_photos(
    clinic, real_photos, dermwave, tmp_path
):
    (tmp_path / "seen/nevus").mkdir(parents=True)
    shutil.copy(real_photos[-1], tmp_path / "seen/nevus")
    status, _, err = dermwave(
        "train", clinic, tmp_path / "seen", "--from", "builtin", "-o", tmp_path / "run", "--jobs", 1
    )
    assert (status, "1 left out, the model was trained on" in err) == (0, True)
    assert len(list(csv.DictReader((tmp_path / "run/scores.csv").read_text().splitlines()))) == 50
    assert "inherits" in dermwave("export", tmp_path / "run", "-o", tmp_path / "model.onnx")[2]
    assert "Barcelona" in str(
        json.loads(dermwave("info", tmp_path / "model.onnx", "--format", "json")[1])["credits"]
    )
    assert (
        "keeps that model's features"
        in dermwave("train", clinic, "--from", "builtin", "--features", "paper", "-o", tmp_path)[2]
    )


def test_a_base_model_without_a_gate_stays_without_one(clinic, unseen_photos, dermwave, tmp_path):
    assert dermwave("train", clinic, "-o", tmp_path, "--features", "paper", "--jobs", 1)[0] == 0
    assert dermwave("export", tmp_path, "-o", tmp_path / "base.onnx", "--no-gate")[0] == 0
    assert (
        dermwave("train", unseen_photos, "-o", tmp_path, "--from", tmp_path / "base.onnx", "--jobs", 1)[0]
        == 0
    )
    assert dermwave("export", tmp_path, "-o", tmp_path / "adapted.onnx")[0] == 0
    assert Model.load(tmp_path / "adapted.onnx").gate is None
