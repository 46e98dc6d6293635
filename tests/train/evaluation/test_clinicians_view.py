import json
import shutil

import numpy as np
import pytest
from PIL import Image

from dermwave.features import find_feature_set
from dermwave.model.novelty import NoveltyDetector
from dermwave.synthetic import draw_lesion
from dermwave_train.evaluation.metrics import threshold_for
from dermwave_train.evaluation.operating_points import operating_points
from dermwave_train.modelling.thresholds import support_in_words, supported


def test_operating_points_worked_out_by_hand():
    is_melanoma = np.arange(9) < 5
    ranks = np.array([0.9, 0.8, 0.6, 2, 0.2, 0.7, 0.3, 0.1, 0.05])  # One melanoma was refused.
    assert operating_points(is_melanoma, ~is_melanoma, ranks, own=0.85) == [
        (0.85, 0.4, 1.0, 1.0),
        (0.6, 0.8, 0.75, 1.25),
        (0.2, 1.0, 0.5, 1.4),
    ]


@pytest.mark.parametrize(("sensitivity", "melanomas"), [(0.95, 10), (0.95, 60), (0.8, 25)])
def test_what_the_data_supports_is_what_a_simulation_finds(sensitivity, melanomas):
    samples = np.random.default_rng(0).random((4000, melanomas))
    reached = 1 - np.array([threshold_for(sensitivity, sample) for sample in samples])
    assert supported(sensitivity, melanomas) == pytest.approx(
        (reached.mean(), np.quantile(reached, 0.05)), abs=0.015
    )


def test_ten_melanomas_promise_no_95_percent():
    assert "too few to show" in support_in_words(0.95, 10)
    assert "at least 74%" in support_in_words(0.95, 10)
    assert "too few" not in support_in_words(0.95, 40)


def test_a_higher_sensitivity_lowers_the_threshold(unseen_photos, dermwave, tmp_path):
    def threshold(sensitivity):
        options = ["--features", "paper", "--jobs", 1, "--sensitivity", sensitivity]
        out = dermwave("train", unseen_photos, "-o", tmp_path, *options)[1]
        assert "built-in model" in out.partition("Side by side")[2]
        assert "own sources only" in out
        return json.loads((tmp_path / "run.json").read_text())["threshold"]

    assert threshold("98%") < threshold("0.7")
    assert "not a share" in dermwave("train", unseen_photos, "-o", tmp_path, "--sensitivity", "1")[2]


def test_a_model_of_few_photos_is_stricter_about_those_that_it_would_clear():
    features, rows = find_feature_set("paper"), np.random.default_rng(0).normal(size=(1200, 252))
    novelty = NoveltyDetector.fit(features, rows[:200])
    assert novelty.is_familiar(1.5 * rows[-1])
    assert not novelty.is_familiar(1.5 * rows[-1], would_clear=True)
    assert np.mean([novelty.is_familiar(row, would_clear=True) for row in rows[200:]]) > 0.9


def test_the_report_shows_the_mistakes_and_says_that_it_holds_photos(clinic, model, dermwave, tmp_path):
    data = shutil.copytree(clinic, tmp_path / "clinic")
    Image.new("RGB", (600, 450)).save(data / "images/secret_name_2_0.jpg")
    draw_lesion(5).save(data / "images/secret_name_3_0.jpg")
    facts = json.loads(dermwave("evaluate", data, "--format", "json", "-o", tmp_path / "out")[1])
    page, cleared = (
        (tmp_path / "out/report.html").read_text(),
        facts["verdicts"]["melanoma"]["not_suspicious"],
    )
    assert "holds patients" in page
    assert (
        "secret_name_3_0.jpg<br>melanoma: score" in page.partition(f"Cancers that were cleared: {cleared}")[2]
    )
    assert "secret_name_2_0.jpg<br>nevus: too dark" in page.partition("Photos that were refused")[2]
    assert page.count("data:image/jpeg") == cleared + 1

    lesions = [sorted(data.glob(f"images/secret_name_{n}_*")) for n in range(1, 40, 2)]
    missed = sum(model.predict_lesion(photos).verdict == "not_suspicious" for photos in lesions)
    assert facts["by_lesion"]["outcomes"]["diagnosis"]["melanoma"]["melanomas_cleared"] == {
        "part": missed,
        "whole": 20,
    }


def test_other_cancers_alone_give_a_table(dermwave, tmp_path):
    (tmp_path / "bcc").mkdir()
    for seed in range(3):
        draw_lesion(seed, 1).save(tmp_path / f"bcc/{seed}.jpg")
    status, out, _ = dermwave("evaluate", tmp_path, "-o", tmp_path / "out")
    assert status == 0
    assert "basal cell carcinoma - 0.0% of 3 - 0.0% of 3" in " ".join(out.split())
