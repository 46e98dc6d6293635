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
