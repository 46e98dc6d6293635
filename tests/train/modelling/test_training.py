import csv
import json
import shutil

import numpy as np
import pytest
from dermwave_train.modelling.fitting import Examples
from PIL import Image
from sklearn.metrics import roc_auc_score

from dermwave.features import find_feature_set
from dermwave.features.feature_set import Scaling
from dermwave_train.modelling import fitting
from dermwave_train.modelling.whitening import NuisanceWhitenedPca


def scores_in(folder):
    return list(csv.DictReader((folder / "scores.csv").read_text().splitlines()))


def test_no_choice_sees_the_lesions_that_it_is_scored_on(clinic, dermwave, tmp_path, monkeypatch):
    seen, fit = [], fitting.choose
    monkeypatch.setattr(
        fitting,
        "choose",
        lambda scaling, examples, *rest: seen.append(set(examples.groups)) or fit(scaling, examples, *rest),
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
        roc_auc_score([row["label"] == "melanoma" for row in rows], [float(row["score"]) for row in rows])
        > 0.7
    )


def test_training_names_and_counts_the_photos_that_it_cannot_use(clinic, dermwave, tmp_path):
    data = shutil.copytree(clinic, tmp_path / "clinic")
    Image.new("RGB", (600, 450)).save(data / "images/secret_name_3_0.jpg")
    _, out, err = dermwave("train", data, "-o", tmp_path / "run", "--features", "paper", "--jobs", 1)
    assert "1 left out, too dark" in err
    assert ["unusable", "1", "0"] in [line.split() for line in out.splitlines()]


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


def test_the_whitening_mutes_what_copies_disagree_on():
    random = np.random.default_rng(0)
    rows, labels = random.normal(size=(500, 12)), np.arange(500) % 2 == 0
    copies = rows[None].copy()
    copies[0, :, 0] += random.normal(size=500)
    scaler = NuisanceWhitenedPca([99], axes=12).fit(rows, labels, copies, np.ones(500))
    lengths = np.linalg.norm(scaler.projection_, axis=1)
    assert lengths[0] / lengths[1:].mean() == pytest.approx(1 / np.sqrt(1 + 99), rel=0.1)


def test_the_whitening_keeps_a_faint_direction_that_tells_the_classes_apart():
    random = np.random.default_rng(0)
    labels, shared = np.arange(500) % 2 == 0, random.normal(size=(500, 2)).repeat(6, axis=1)
    rows = shared + 0.05 * random.normal(size=shared.shape)
    rows[:, 0] += 0.3 * labels
    scaled = NuisanceWhitenedPca([1], axes=3).fit(rows, labels, rows[None], np.ones(500)).transform(rows)
    assert roc_auc_score(labels, scaled[:, -1]) > 0.99


def test_weights_leave_nothing_to_gain_from_knowing_the_source():
    sources, labels = np.repeat(["a", "b"], 50), np.arange(100) % 50 < np.repeat([5, 40], 50)
    weights = Examples(np.zeros((1, 100, 1)), labels, np.arange(100) // 2, sources).weights
    for source in "ab":
        assert np.average(labels[sources == source], weights=weights[sources == source]) == pytest.approx(0.5)


def test_the_threshold_is_for_screening():
    def examples(count, seed):
        labels = np.arange(count) % 2 == 0
        rows = np.random.default_rng(seed).normal(size=(1, count, 4)) + labels[:, None]
        return Examples(rows.astype(np.float32), labels, np.arange(count), np.full(count, "a"))

    training, fresh = examples(600, 0), examples(4000, 1)
    choice = fitting.choose(Scaling(), training, "gaussian", seed=0)
    scores = choice.sigmoid(fitting.fit(Scaling(), training, choice.setting).decision_function(fresh.rows))
    assert (scores[fresh.is_melanoma] >= choice.threshold).mean() == pytest.approx(0.95, abs=0.03)
    assert find_feature_set("paper").scaling == Scaling()


def test_evaluate_counts_unjudged_photos_apart(clinic, model, dermwave, tmp_path):
    data = shutil.copytree(clinic, tmp_path / "<b>clinic")
    Image.new("RGB", (600, 450)).save(data / "images/secret_name_3_0.jpg")
    status, out, _ = dermwave("evaluate", data, "--format", "json", "-o", tmp_path / "report")
    facts, rows = json.loads(out), [row for row in scores_in(tmp_path / "report") if row["score"]]
    expected = roc_auc_score(
        [row["label"] == "melanoma" for row in rows], [model.predict(row["image"]).score for row in rows]
    )
    assert (status, len(rows), facts["verdicts"]["melanoma"]["unusable"]) == (0, 49, 1)
    assert facts["figures"]["all photos"]["auc"]["value"] == pytest.approx(expected)
    page = (tmp_path / "report/report.html").read_text()
    assert page.count('src="data:') == 2
    assert "<b>" not in page


def test_evaluate_knows_a_training_photo_that_was_saved_again(real_photos, clinic, dermwave, tmp_path):
    (tmp_path / "nevus").mkdir()
    with Image.open(real_photos[-1]) as image:
        image.save(tmp_path / "nevus" / f"{real_photos[-1].stem}_downsampled.jpg", quality=90)
    assert "1 left out, the model was trained on" in dermwave("evaluate", tmp_path, clinic)[2]
