import hashlib
import json

import pytest

from dermwave import DermwaveError, Model, Prediction
from dermwave.model import BUILT_IN_MODEL
from dermwave.synthetic import draw_lesion


def test_a_prediction_has_each_heads_score_and_names_its_model(model, mole):
    judged, unread = model.predict(mole), Model.load("builtin").predict(b"junk")
    assert list(judged.scores) == ["melanoma", "other_cancer"]
    assert all(0 < score < 1 for score in judged.scores.values())
    assert judged.model == unread.model == hashlib.sha256(BUILT_IN_MODEL.read_bytes()).hexdigest()[:12]


def test_a_lesions_odds_are_the_mean_of_its_photos():
    photos = [
        Prediction.of_score(name, score, {"melanoma": score}, 0.3) for name, score in (("a", 0.2), ("b", 0.5))
    ]
    lesion = Prediction.of_lesion(photos, 0.3)
    assert (lesion.image, lesion.verdict, lesion.reason) == ("a, b", "suspicious", None)
    assert lesion.score == lesion.scores["melanoma"] == pytest.approx(0.625 / 1.625)


def test_a_certain_score_stays_finite():
    photos = [Prediction.of_score(None, score, {"melanoma": score}, 0.3) for score in (1.0, 0.0)]
    assert Prediction.of_lesion(photos, 0.3).score == pytest.approx(1)


def test_repeating_a_photo_changes_nothing(model, mole):
    assert model.predict_lesion([mole]) == model.predict_lesion(iter([mole] * 3)) == model.predict(mole)


def test_a_photo_that_cannot_be_judged_is_left_out_by_name(model, mole):
    lesion = model.predict_lesion([b"junk", mole.convert("L"), mole])
    assert lesion.score == model.predict(mole).score
    assert "2 of its 3 photos left out: grey" in lesion.reason
    assert model.predict_lesion([b"junk", mole.convert("L")]).verdict == "unusable"


def test_a_lesion_is_a_list_of_photos(model):
    with pytest.raises(DermwaveError, match="at least one"):
        model.predict_lesion([])
    with pytest.raises(TypeError, match="list of photos"):
        model.predict_lesion("mole.jpg")


def test_the_command_gives_one_row_for_a_lesion(model, mole, dermwave, tmp_path):
    mole.save(tmp_path / "a.jpg")
    draw_lesion().save(tmp_path / "b.jpg")
    status, out, _ = dermwave("predict", tmp_path, "--one-lesion", "--format", "jsonl")
    row, expected = json.loads(out), model.predict_lesion(sorted(tmp_path.iterdir()))
    assert (status, row["image"], row["verdict"], row["score"]) == (
        0,
        str(tmp_path),
        "suspicious",
        expected.score,
    )
