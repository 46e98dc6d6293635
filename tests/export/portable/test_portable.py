import json
import shutil
from dataclasses import replace

import numpy as np
import onnx
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from dermwave import Model, extract_features
from dermwave.cli import main
from dermwave.features import find_feature_set
from dermwave.features.feature_set import Scaling
from dermwave.model import BUILT_IN_MODEL
from dermwave.synthetic import draw_lesion
from dermwave_export import export, graph
from dermwave_export.portable import writing
from dermwave_export.portable.running import PortableModel
from dermwave_export.svm_graph import adapted_graph
from dermwave_export.writing import sealed
from dermwave_train import filter_bank
from dermwave_train.modelling.adaptation import fit_adapted
from dermwave_train.modelling.calibration import Sigmoid
from dermwave_train.modelling.classifier import CONTRASTS, Design, fit_classifier
from dermwave_train.modelling.examples import Examples
from dermwave_train.modelling.run import Run

HAAR = filter_bank("haar")
IS_RAGGED = np.arange(24) % 2


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("portable") / "portable.onnx"
    assert main(["export", "builtin", "--portable", "-o", str(path)]) == 0
    return path


@pytest.fixture(scope="module")
def portable(file):
    return PortableModel(file.read_bytes())


@pytest.fixture(scope="module")
def drawn():
    return [
        np.asarray(draw_lesion(50 + n, 0.1 + 0.7 * ragged, (320, 240))) for n, ragged in enumerate(IS_RAGGED)
    ]


@pytest.fixture(scope="module")
def examples(drawn):
    rows = np.array([extract_features(photo, "lesion", HAAR) for photo in drawn])
    labels = np.where(IS_RAGGED, "melanoma", "nevus")
    return Examples(rows[None], labels, *[np.arange(24)] * 2, np.full(24, "a"))


def assert_judges_alike(portable, model, photos):
    """Returns the verdicts."""
    pairs = [(portable.predict(photo), model.predict(photo)) for photo in photos]
    for number, (ours, theirs) in enumerate(pairs):
        assert (ours.verdict, ours.reason) == (theirs.verdict, theirs.reason), number
        assert ours.score == pytest.approx(theirs.score, abs=1e-3), number
    return {ours.verdict for ours, _ in pairs}


def test_real_photos_get_the_verdicts_of_predict(portable, model, real_pixels):
    assert assert_judges_alike(portable, model, real_pixels) >= {"suspicious", "not_suspicious"}


def test_odd_sizes_and_extremes_get_the_verdicts_of_predict(portable, model, odd_photos):
    assert assert_judges_alike(portable, model, odd_photos.values()) >= {"suspicious", "unusable"}


def test_the_file_keeps_its_contract(file, portable, model, mole):
    stored = onnx.load(file)
    onnx.checker.check_model(stored, full_check=True)
    assert file.stat().st_size < 4e6
    assert [(opset.domain, opset.version) for opset in stored.opset_import] == [("", 21)]
    assert [(v.name, v.type, v.shape) for v in portable.session.get_inputs()] == [
        ("image", "tensor(uint8)", ["height", "width", 3])
    ]
    assert [(v.name, v.type, v.shape) for v in portable.session.get_outputs()] == [
        ("score", "tensor(float)", []),
        ("verdict", "tensor(int64)", []),
        ("reason", "tensor(int64)", []),
    ]
    assert portable.properties["dermwave.model"] == model.id
    assert float(portable.properties["dermwave.threshold"]) == model.threshold
    assert json.loads(portable.properties["dermwave.card"]) == model.metadata.card

    reasons = json.loads(portable.properties["dermwave.reasons"])
    _, verdict, reason = portable.session.run(None, {"image": np.asarray(mole)})
    assert (verdict, reason, reasons[0]) == (1, 0, "")
    score, verdict, reason = portable.session.run(None, {"image": np.asarray(mole) // 8})
    assert (np.isnan(score), verdict, reasons[reason][:8]) == (True, 2, "too dark")


def test_a_run_can_leave_out_the_gate_and_its_licence(examples, drawn, dermwave, tmp_path):
    classifier = fit_classifier(Design(Scaling()), tuple(CONTRASTS)[:1], examples)
    run = Run(find_feature_set("lesion"), HAAR, classifier, None, examples.rows, examples.labels, [], {})
    run.save(tmp_path / "run")
    for name, *options in (["gated.onnx"], ["plain.onnx", "--no-gate"]):
        assert dermwave("export", tmp_path / "run", "-o", tmp_path / name, *options)[0] == 0
    for source in ("run", "gated.onnx"):
        path = tmp_path / "portable.onnx"
        status, _, said = dermwave("export", tmp_path / source, "--portable", "--no-gate", "-o", path)
        assert (status, "it has no gate" in said, b"non-commercial" in path.read_bytes()) == (0, True, False)
        assert path.stat().st_size < 5e5
    verdicts = assert_judges_alike(
        PortableModel(path.read_bytes()), Model.load(tmp_path / "plain.onnx"), drawn[:8]
    )
    assert verdicts >= {"suspicious", "not_suspicious"}


def test_a_model_that_was_adapted_and_then_calibrated(model, examples, drawn, dermwave, tmp_path):
    adapted = adapted_graph(
        fit_adapted(Design(Scaling()), BUILT_IN_MODEL.read_bytes(), model.metadata.heads, examples)
    )
    graph.recalibrate(adapted, Sigmoid(0.7, -1.0))
    (tmp_path / "ours.onnx").write_bytes(sealed(adapted, model.metadata))
    assert dermwave("export", tmp_path / "ours.onnx", "--portable", "-o", tmp_path / "p.onnx")[0] == 0
    portable, ours = PortableModel((tmp_path / "p.onnx").read_bytes()), Model.load(tmp_path / "ours.onnx")
    assert "suspicious" in assert_judges_alike(portable, ours, drawn[:6])
    assert ours.predict(drawn[1]).score != pytest.approx(model.predict(drawn[1]).score, abs=0.01)


def test_a_users_own_pipeline_on_the_paper_features(drawn, odd_photos, dermwave, tmp_path):
    bank = filter_bank("db4")
    rows = np.array([extract_features(photo, "paper", bank) for photo in drawn])
    pipeline = make_pipeline(StandardScaler(), CalibratedClassifierCV(SVC(), ensemble=False)).fit(
        rows, IS_RAGGED
    )
    export(pipeline, tmp_path / "own.onnx", feature_set="paper", bank=bank, threshold=0.5, rows=rows)
    assert dermwave("export", tmp_path / "own.onnx", "--portable", "-o", tmp_path / "p.onnx")[0] == 0
    portable, own = PortableModel((tmp_path / "p.onnx").read_bytes()), Model.load(tmp_path / "own.onnx")
    assert len(assert_judges_alike(portable, own, [*drawn[:8], *odd_photos.values()])) == 3


@pytest.mark.parametrize(("fault", "cause"), [("scores", "scores differ"), ("gate", "where the model says")])
def test_a_graph_that_disagrees_writes_nothing(fault, cause, dermwave, monkeypatch, tmp_path):
    trace = writing.portable_graph

    def faulty(model, classifier):
        if fault == "scores":
            graph.recalibrate(classifier, Sigmoid(1.0, 0.05))
            return trace(model, classifier)
        gate = model.gate._replace(detectors={})
        return trace(Model(sealed(classifier, replace(model.metadata, gate=gate))), classifier)

    monkeypatch.setattr(writing, "portable_graph", faulty)
    (tmp_path / "p.onnx").write_bytes(b"the old one")
    status, _, said = dermwave("export", "builtin", "--portable", "-o", tmp_path / "p.onnx")
    assert (status, "nothing written" in said, cause in said) == (2, True, True)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"the old one"]


def test_mistakes_are_named(file, examples, dermwave, tmp_path):
    old = make_pipeline(StandardScaler(), SVC()).fit(
        np.random.default_rng(0).normal(size=(24, 543)), IS_RAGGED
    )
    export(old, tmp_path / "old.onnx", feature_set="lesion", version=1, bank=HAAR, threshold=0.2)
    own, out = shutil.copy(BUILT_IN_MODEL, tmp_path / "own.onnx"), tmp_path / "p.onnx"
    (tmp_path / "notes.txt").write_text("mine")
    for arguments, cause in [
        ((tmp_path / "old.onnx", "--portable", "-o", out), "version 1 of the 'lesion' features"),
        ((tmp_path / "missing.onnx", "--portable", "-o", out), "No such file"),
        ((file, "--portable", "-o", out), "cannot use the model"),
        ((own, "--portable", "-o", own), "overwrite the model itself"),
        ((own, "--portable", "-o", tmp_path / "notes.txt"), "is not a model file"),
        (("builtin", "-o", out), "add --portable"),
    ]:
        status, _, said = dermwave("export", *arguments)
        assert (status, cause in said) == (2, True), said
    assert (out.exists(), own.read_bytes()) == (False, BUILT_IN_MODEL.read_bytes())
