"""What released versions wrote opens whole. The files lie in `released/`, beside the real photos' folder."""

import csv
import json
import shutil

import pytest

from dermwave import Model
from dermwave.model.explanation import explain
from dermwave.services import watch
from dermwave.services.resultlog import ResultLog

MODELS = ["builtin.onnx", "lesion.onnx", "paper.onnx"]


@pytest.fixture(scope="module")
def format_1(real_data):
    folder = real_data.parent / "released/format-1"
    if not folder.is_dir():
        pytest.skip("needs the files that released versions wrote")
    return folder


def assert_scores_as_released(format_1, name, file):
    rows = [
        row
        for row in csv.DictReader((format_1 / "scores.csv").read_text().splitlines())
        if row["model"] == name
    ]
    model = Model.load(file)
    scores = [(model.predict(format_1.parents[1] / row["image"]).score, row["score"]) for row in rows]
    judged = [(score, float(released)) for score, released in scores if score is not None and released]
    assert len(judged) >= 0.8 * len(rows) > 0
    assert [score for score, _ in judged] == pytest.approx([released for _, released in judged], abs=0.002)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_gives_its_released_scores(format_1, name):
    assert_scores_as_released(format_1, name, format_1 / name)


@pytest.mark.parametrize("name", MODELS)
def test_every_command_takes_a_released_model(format_1, name, dermwave, real_photos, unseen_photos, tmp_path):
    model = format_1 / name
    assert "suspicious" in dermwave("predict", *real_photos, "--model", model, "--jobs", 1)[1]
    assert json.loads(dermwave("info", model, "--format", "json")[1])["feature_set_version"] == 1
    assert dermwave("evaluate", unseen_photos, "--model", model, "--jobs", 1)[0] == 0
    assert (
        dermwave("calibrate", unseen_photos, "--model", model, "-o", tmp_path / "local.onnx", "--jobs", 1)[0]
        == 0
    )
    assert Model.load(tmp_path / "local.onnx").threshold != Model.load(model).threshold


@pytest.mark.parametrize("name", MODELS)
def test_a_released_model_borrows_the_gate_and_keeps_its_one_head(format_1, name, model, mole):
    released = Model.load(format_1 / name)
    assert released.gate.to_dict() == model.gate.to_dict()
    assert "too few colours" in released.predict(mole.quantize(256)).reason
    assert released.metadata.heads == ("melanoma",)


@pytest.mark.parametrize("name", ["builtin.onnx", "lesion.onnx"])
def test_a_released_lesion_model_explains(format_1, name, real_photos):
    released = Model.load(format_1 / name)
    photo = next(photo for photo in real_photos if released.predict(photo).score)
    assert explain(released, photo)[1].startswith(b"\x89PNG")


@pytest.mark.parametrize("features", ["lesion", "paper"])
def test_a_run_exports_to_its_released_model(format_1, features, dermwave, tmp_path):
    assert dermwave("export", format_1 / f"run-{features}", "-o", tmp_path / "model.onnx")[0] == 0
    assert_scores_as_released(format_1, f"{features}.onnx", tmp_path / "model.onnx")


@pytest.mark.parametrize("name", MODELS)
def test_a_released_model_can_be_adapted(format_1, name, unseen_photos, dermwave, tmp_path):
    assert dermwave("train", unseen_photos, "--from", format_1 / name, "-o", tmp_path, "--jobs", 1)[0] == 0
    assert dermwave("export", tmp_path, "-o", tmp_path / "adapted.onnx")[0] == 0
    assert Model.load(tmp_path / "adapted.onnx").metadata.feature_set.version == 1


def test_train_takes_a_released_study_with_its_version(format_1, clinic, dermwave, tmp_path):
    study = json.loads((format_1 / "study/study.json").read_text())
    assert dermwave("train", clinic, "--study", format_1 / "study", "-o", tmp_path, "--jobs", 1)[0] == 0
    run = json.loads((tmp_path / "run.json").read_text())
    assert (run["feature_set"], run["feature_set_version"], run["filter_bank"]["name"]) == (
        study["feature_set"],
        study["feature_set_version"],
        study["deploy"]["wavelet"],
    )


def test_watch_goes_on_from_a_released_log(format_1, real_data, model, mole, tmp_path, monkeypatch):
    monkeypatch.setattr(watch, "QUIET_SECONDS", 0)
    released = (format_1 / "dermwave-log.jsonl").read_text()
    (tmp_path / "log.jsonl").write_text(released)
    for record in map(json.loads, released.splitlines()):
        shutil.copyfile(next(real_data.glob(f"*/images/{record['image']}")), tmp_path / record["image"])
    mole.save(tmp_path / "new.jpg")
    with ResultLog(tmp_path / "log.jsonl") as log:
        judged = [record["image"] for record in watch.Watcher(model, tmp_path, log).poll()]
    assert judged == ["new.jpg"]
    assert (tmp_path / "log.jsonl").read_text().startswith(released)
