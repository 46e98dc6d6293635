import csv
import json
import shutil

import pytest
from PIL import Image
from sklearn.metrics import roc_auc_score

from dermwave.model.novelty import UNFAMILIAR, NoveltyDetector
from dermwave_train.modelling import screen


def scores_in(folder):
    return list(csv.DictReader((folder / "scores.csv").read_text().splitlines()))


def test_no_choice_sees_the_lesions_that_it_is_scored_on(clinic, dermwave, tmp_path, monkeypatch):
    seen, fit = [], screen.fit_classifier
    monkeypatch.setattr(
        screen, "fit_classifier", lambda *given: seen.append(set(given[-1].groups)) or fit(*given)
    )
    assert dermwave("train", clinic, "-o", tmp_path, "--features", "paper", "--jobs", 1)[0] == 0
    everything, *folds = seen
    assert sorted(group for fold in folds for group in everything - fold) == list(range(40))
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "features.npz",
        "report.html",
        "run.json",
        "scores.csv",
    ]
    rows = scores_in(tmp_path)
    assert (
        roc_auc_score(
            [row["label"] == "melanoma" for row in rows], [float(row["score"] or 2) for row in rows]
        )
        > 0.7
    )


def test_training_names_and_counts_the_photos_that_it_cannot_use(clinic, dermwave, tmp_path):
    data = shutil.copytree(clinic, tmp_path / "clinic")
    Image.new("RGB", (600, 450)).save(data / "images/secret_name_3_0.jpg")
    _, out, err = dermwave("train", data, "-o", tmp_path / "run", "--features", "paper", "--jobs", 1)
    assert "1 left out, too dark" in err
    assert ["unusable", "1", "0"] in [line.split() for line in out.splitlines()]


def test_the_folds_go_through_the_novelty_check(clinic, dermwave, tmp_path, monkeypatch):
    monkeypatch.setattr(NoveltyDetector, "is_familiar", lambda *_: False)
    assert dermwave("train", clinic, "-o", tmp_path, "--features", "paper", "--jobs", 1)[0] == 0
    assert {(row["verdict"], row["reason"]) for row in scores_in(tmp_path)} == {("unusable", UNFAMILIAR)}


def test_a_class_too_small_to_train_on_is_named(clinic, dermwave, tmp_path):
    for name, count in (("melanoma", 3), ("nevus", 12)):
        (tmp_path / name).mkdir()
        for lesion in range(count):
            shutil.copy(
                clinic / f"images/secret_name_{2 * lesion + (name == 'melanoma')}_0.jpg", tmp_path / name
            )
    status, _, err = dermwave("train", tmp_path, "-o", tmp_path / "run")
    assert status == 2
    assert "melanoma is too small" in err


def test_evaluate_counts_a_refused_photo_as_a_referral(clinic, model, dermwave, tmp_path):
    data = shutil.copytree(clinic, tmp_path / "<b>clinic")
    Image.new("RGB", (600, 450)).save(data / "images/secret_name_3_0.jpg")
    status, out, _ = dermwave("evaluate", data, "--format", "json", "-o", tmp_path / "report")
    facts, rows = json.loads(out), scores_in(tmp_path / "report")
    expected = roc_auc_score(
        [row["label"] == "melanoma" for row in rows], [model.predict(row["image"]).score or 2 for row in rows]
    )
    assert (status, len(rows), facts["verdicts"]["melanoma"]["unusable"]) == (0, 50, 1)
    assert facts["outcomes"]["diagnosis"]["melanoma"]["refused"] == {"part": 1, "whole": 25}
    missed = sum(row["label"] == "melanoma" and row["verdict"] == "not_suspicious" for row in rows)
    assert facts["figures"]["all photos"]["sensitivity"]["value"] == 1 - missed / 25
    assert facts["figures"]["all photos"]["auc"]["value"] == pytest.approx(expected)
    page = (tmp_path / "report/report.html").read_text()
    assert page.count('src="data:image/svg') == 2
    assert "<b>" not in page


def test_evaluate_knows_a_training_photo_that_was_saved_again(real_photos, clinic, dermwave, tmp_path):
    (tmp_path / "nevus").mkdir()
    with Image.open(real_photos[-1]) as image:
        image.save(tmp_path / "nevus" / f"{real_photos[-1].stem}_downsampled.jpg", quality=90)
    assert "1 left out, the model was trained on" in dermwave("evaluate", tmp_path, clinic)[2]
