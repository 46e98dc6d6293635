import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from dermwave import Model, ModelError
from dermwave.model import BUILT_IN_MODEL
from dermwave.synthetic import draw_lesion

FILE = BUILT_IN_MODEL.read_bytes()


def test_a_ragged_many_coloured_mole_scores_above_an_even_one(model):
    even, ragged = (
        model.predict(draw_lesion(0, irregularity=0)),
        model.predict(draw_lesion(0, irregularity=1)),
    )
    assert 0 < even.score < model.threshold < ragged.score < 1
    assert (even.verdict, ragged.verdict, even.reason) == ("not_suspicious", "suspicious", None)


def test_a_missing_photo_is_a_verdict_and_not_an_exception(model, tmp_path):
    prediction = model.predict(tmp_path / "gone.jpg")
    assert (prediction.image, prediction.verdict, prediction.score) == (
        str(tmp_path / "gone.jpg"),
        "error",
        None,
    )
    assert "no such file" in prediction.reason


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "damaged"),
        (b"not a model", "damaged"),
        (FILE[: len(FILE) // 2], "damaged"),
        (FILE[:100_001] + bytes([FILE[100_001] ^ 1]) + FILE[100_002:], "damaged"),
        (FILE.replace(b"dermwave.", b"stranger."), "not a dermwave model"),
        (FILE.replace(b"format_version\x12\x012", b"format_version\x12\x019"), "format 9 is newer"),
    ],
    ids=["empty", "text", "cut short", "one bit", "foreign", "newer"],
)
def test_unsound_model_files_are_refused(tmp_path, content, cause, capfd):
    (tmp_path / "model.onnx").write_bytes(content)
    with pytest.raises(ModelError, match=f"model.onnx.*{cause}"):
        Model.load(tmp_path / "model.onnx")
    assert capfd.readouterr().err == ""


def test_the_built_in_model_is_small_and_carries_its_credits(model):
    assert len(FILE) < 3_000_000
    assert "non-commercial" in model.metadata.card["licence"]
    assert "Hospital Clínic de Barcelona" in str(model.metadata.card["credits"])


@pytest.mark.parametrize("name", ["mine.ort", "modèle.onnx", os.fsdecode(b"mod\xe8le.onnx")], ids=ascii)
def test_a_model_opens_under_any_name(tmp_path, name):
    (tmp_path / name).write_bytes(FILE)
    assert Model.load(tmp_path / name).id == hashlib.sha256(FILE).hexdigest()[:12]


def test_a_model_without_its_id_gives_the_same_score(model, mole):
    assert Model.load(with_id=False).predict(mole) == replace(model.predict(mole), model="")


def test_threads_may_share_a_model(model):
    moles = [draw_lesion(seed) for seed in range(4)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(model.predict, moles)) == list(map(model.predict, moles))
