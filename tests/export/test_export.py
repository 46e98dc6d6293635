import json
import shutil

import numpy as np
import onnx
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, LinearSVC

from dermwave import DermwaveError, Model, ModelError, extract_features
from dermwave.model.explanation import explain
from dermwave.synthetic import draw_lesion
from dermwave_export import export
from dermwave_train import filter_bank
from dermwave_train.modelling.augmentation import as_jpeg

BANK = filter_bank("rbio3.1")
RANDOM = np.random.default_rng(0)
LABELS = np.arange(200) % 2
ROWS = (RANDOM.normal(size=(200, 252)) + LABELS[:, None] * 0.3) * RANDOM.lognormal(0, 2, 252) + 50
DATA = {
    "plain": ROWS,
    "near-constant feature": np.column_stack([1000 + 1e-5 * RANDOM.normal(size=200), ROWS[:, 1:]]),
    "constant feature": np.column_stack([np.ones(200), ROWS[:, 1:]]),
}
PIPELINES = {
    "bare gaussian": lambda: make_pipeline(StandardScaler(), SVC()),
    "bare polynomial": lambda: make_pipeline(MinMaxScaler(), SVC(kernel="poly", degree=2, C=0.01)),
    "bare linear": lambda: make_pipeline(StandardScaler(), LinearSVC()),
    "calibrated": lambda: make_pipeline(StandardScaler(), CalibratedClassifierCV(SVC(), ensemble=False)),
    "projected": lambda: make_pipeline(StandardScaler(), PCA(20, random_state=0), SVC()),
    "logistic": lambda: make_pipeline(StandardScaler(), LogisticRegression()),
    "forest": lambda: make_pipeline(StandardScaler(), RandomForestClassifier(10, random_state=0)),
}


def exported(pipeline, path, **options):
    export(pipeline, path, **{"feature_set": "paper", "bank": BANK, "threshold": 0.2, **options})
    return Model.load(path)


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize("kind", PIPELINES)
def test_scores_match_scikit_learn_on_every_row(kind, data, tmp_path):
    rows = DATA[data]
    pipeline = PIPELINES[kind]().fit(rows, LABELS)
    if hasattr(pipeline, "predict_proba"):
        expected = pipeline.predict_proba(rows)[:, 1]
    else:
        expected = 1 / (1 + np.exp(-pipeline.decision_function(rows)))
    scores = exported(pipeline, tmp_path / "model.onnx").score(rows)
    np.testing.assert_allclose(scores, expected, atol=1e-4)
    assert 0 <= scores.min() < scores.max() <= 1


@pytest.mark.parametrize(
    "names", [(0, 1), (False, True), (0.0, 1.0), ("nevus", "melanoma"), ("benign", "malignant")]
)
@pytest.mark.parametrize("kind", ["bare gaussian", "bare linear", "calibrated"])
def test_melanoma_scores_high_whatever_it_is_called(kind, names, tmp_path):
    scores = exported(PIPELINES[kind]().fit(ROWS, np.array(names)[LABELS]), tmp_path / "model.onnx").score(
        ROWS
    )
    assert scores[LABELS == 1].mean() > 0.6 > 0.4 > scores[LABELS == 0].mean()


@pytest.mark.parametrize("given", [(), ("rows",), ("rows", "labels")], ids=str)
def test_a_pipeline_on_the_lesion_features_explains(given, tmp_path):
    labels = LABELS[:8]
    photos = [draw_lesion(seed, 0.9 * label) for seed, label in enumerate(labels)]
    known = {
        "rows": np.array([extract_features(photo, "lesion", BANK) for photo in photos]),
        "labels": labels,
    }
    pipeline = PIPELINES["logistic"]().fit(known["rows"], labels)
    model = exported(
        pipeline, tmp_path / "m.onnx", feature_set="lesion", **{key: known[key] for key in given}
    )
    assert bool(model.metadata.ordinary_row) == ("labels" in given)
    assert explain(model, photos[1])[1].startswith(b"\x89PNG")


def test_a_pipeline_that_converts_wrongly_writes_nothing(tmp_path):
    inverted = CalibratedClassifierCV(make_pipeline(StandardScaler(), SVC())).fit(ROWS, LABELS)
    (tmp_path / "model.onnx").write_bytes(b"the old model")
    with pytest.raises(DermwaveError, match="nothing written"):
        exported(inverted, tmp_path / "model.onnx")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"the old model"]


@pytest.mark.parametrize(
    ("pipeline", "options", "cause"),
    [
        (SVC(), {}, "must be fitted"),
        (SVC().fit(ROWS[:, :9], LABELS), {}, "takes 9 features"),
        (SVC().fit(ROWS, np.array(["a", "b"])[LABELS]), {}, "which of the classes"),
        (SVC().fit(ROWS, LABELS + 1), {}, "which of the classes"),
        (SVC().fit(ROWS, LABELS), {"threshold": 20}, "between 0 and 1"),
        (SVC().fit(ROWS, LABELS), {"rows": ROWS, "labels": LABELS[:5]}, "one label for each"),
        (PIPELINES["logistic"]().fit(ROWS, 1 - LABELS), {"rows": ROWS, "labels": LABELS}, "swapped"),
    ],
)
def test_mistakes_are_named(pipeline, options, cause, tmp_path):
    with pytest.raises(DermwaveError, match=cause):
        exported(pipeline, tmp_path / "model.onnx", **options)


def test_the_file_is_plain_onnx_that_old_runtimes_read(tmp_path):
    exported(PIPELINES["calibrated"]().fit(ROWS, LABELS), tmp_path / "model.onnx")
    model = onnx.load(tmp_path / "model.onnx")
    onnx.checker.check_model(model, full_check=True)
    assert model.ir_version <= 8
    assert max(opset.version for opset in model.opset_import) <= 15
    assert [output.type.WhichOneof("value") for output in model.graph.output] == ["tensor_type"]


def test_a_model_on_features_from_the_future_is_refused(tmp_path, monkeypatch):
    exported(SVC().fit(ROWS, LABELS), tmp_path / "model.onnx")
    monkeypatch.setattr("dermwave.features.FEATURE_SETS", ())
    with pytest.raises(ModelError, match="'paper' version 1"):
        Model.load(tmp_path / "model.onnx")


def test_a_users_own_pipeline_judges_photos(tmp_path):
    photos = [draw_lesion(seed, irregularity=seed % 2) for seed in range(12)]
    rows = [extract_features(photo, "lesion", BANK) for photo in photos]
    pipeline = PIPELINES["bare gaussian"]().fit(rows, LABELS[:12])
    model = exported(pipeline, tmp_path / "mine.onnx", feature_set="lesion", threshold=0.5)
    assert [model.predict(draw_lesion(seed, seed % 2)).verdict for seed in (20, 21)] == [
        "not_suspicious",
        "suspicious",
    ]


@pytest.mark.parametrize("version", [None, 1])
def test_rows_stored_from_version_1_still_export(version, mole, tmp_path):
    rows = [extract_features(draw_lesion(seed, seed % 2), "lesion", BANK, version=1) for seed in range(12)]
    pipeline = PIPELINES["logistic"]().fit(rows, LABELS[:12])
    model = exported(pipeline, tmp_path / "old.onnx", feature_set="lesion", version=version)
    (expected,) = pipeline.predict_proba([extract_features(mole, "lesion", BANK, version=1)])[:, 1]
    assert model.predict(mole).scores == {"melanoma": pytest.approx(expected, abs=1e-4)}
    with pytest.raises(DermwaveError, match="version 2 of 'lesion' has 389"):
        exported(pipeline, tmp_path / "new.onnx", feature_set="lesion", version=2)


@pytest.fixture(scope="module", params=["paper", "lesion"])
def run(request, clinic, tmp_path_factory):
    from dermwave.cli import main

    folder = tmp_path_factory.mktemp("run")
    assert main(["train", str(clinic), "-o", str(folder), "--features", request.param, "--jobs", "1"]) == 0
    return folder


def test_train_export_predict(run, clinic, dermwave, tmp_path):
    assert dermwave("export", run, "-o", tmp_path / "model.onnx")[0] == 0
    assert dermwave("export", run, "-o", tmp_path / "again.onnx")[0] == 0
    file, model = (tmp_path / "model.onnx").read_bytes(), Model.load(tmp_path / "model.onnx")
    assert file == (tmp_path / "again.onnx").read_bytes()
    assert b"secret" not in file
    assert model.threshold == json.loads((run / "run.json").read_text())["threshold"]
    # Saved as the clinic's photos are, as a model from so few knows no others.
    irregular, regular = (as_jpeg(np.asarray(draw_lesion(7, amount)), 90) for amount in (0.8, 0.1))
    assert model.predict(irregular).score > model.predict(regular).score
    assert "trained on all 50" in dermwave("evaluate", clinic, "--model", tmp_path / "model.onnx")[2]


def test_no_command_overwrites_a_part_of_a_run(run, clinic, dermwave):
    before = {path: path.read_bytes() for path in run.iterdir()}
    for command in (
        ["export", run, "-o", run / "run.json"],
        ["evaluate", clinic, "-o", run],
        ["study", clinic, "-o", run],
    ):
        assert dermwave(*command)[0] == 2
    assert {path: path.read_bytes() for path in run.iterdir()} == before


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("run.json", None, "not a finished run"),
        ("run.json", "{", "damaged"),
        ("run.json", '{"format_version": 99}', "newer"),
        ("features.npz", "junk", "damaged"),
    ],
)
def test_unsound_runs_are_refused(run, dermwave, tmp_path, name, content, cause):
    copy = shutil.copytree(run, tmp_path / "run")
    (copy / name).write_text(content) if content else (copy / name).unlink()
    status, _, err = dermwave("export", copy, "-o", tmp_path / "model.onnx")
    assert (status, (tmp_path / "model.onnx").exists()) == (2, False)
    assert cause in err
