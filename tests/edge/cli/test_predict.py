import csv
import io
import json
import os
import shutil
import sys

import pytest
from PIL import Image

from dermwave import Prediction
from dermwave.cli.output import print_predictions
from dermwave.synthetic import draw_lesion


@pytest.fixture
def folder(tmp_path, mole):
    mole.save(tmp_path / "a.JPG")
    (tmp_path / "b_damaged.jpg").write_bytes(b"junk")
    Image.new("RGB", (600, 450), "tan").save(tmp_path / "c_flat.png")
    (tmp_path / "more").mkdir()
    mole.save(tmp_path / "more" / "no_extension", "JPEG")
    mole.save(tmp_path / "more" / "arm_lesion.jpg")
    for skipped in ("a_segmentation.png", "a_superpixels.png", "._a.jpg"):
        mole.save(tmp_path / skipped)
    (tmp_path / "notes.txt").write_text("not a photo")
    return tmp_path


def test_one_bad_photo_does_not_stop_the_others(dermwave, folder):
    status, out, err = dermwave("predict", folder, "--format", "jsonl")
    rows = {row["image"].removeprefix(f"{folder}/"): row for row in map(json.loads, out.splitlines())}
    assert (status, err) == (1, "")
    assert list(rows) == ["a.JPG", "b_damaged.jpg", "c_flat.png", "more/arm_lesion.jpg", "more/no_extension"]
    assert [rows[name]["verdict"] for name in ("b_damaged.jpg", "c_flat.png")] == ["error", "unusable"]
    assert all((row["score"] is None) == bool(row["reason"]) for row in rows.values())
    assert rows["a.JPG"]["score"] == rows["more/no_extension"]["score"]


def test_every_format_gives_the_librarys_answer(dermwave, model, folder):
    expected = model.predict(folder / "a.JPG")
    status, table, _ = dermwave("predict", folder / "a.JPG")
    (row,) = csv.DictReader(io.StringIO(dermwave("predict", folder / "a.JPG", "--format", "csv")[1]))
    assert status == 0
    assert table.splitlines()[1].split() == [expected.verdict, f"{expected.score:.3f}", expected.image]
    assert list(row)[:4] == ["image", "verdict", "score", "reason"]
    assert row == {
        "image": expected.image,
        "verdict": expected.verdict,
        "score": str(expected.score),
        "reason": "",
        "melanoma_score": str(expected.scores["melanoma"]),
        "other_cancer_score": str(expected.scores["other_cancer"]),
        "model": expected.model,
    }


def test_many_cores_give_the_same_rows_in_the_same_order(dermwave, tmp_path):
    for seed in range(3):
        draw_lesion(seed, seed / 3).save(tmp_path / f"{seed}.jpg")
    for copy in range(3, 20):
        shutil.copy(tmp_path / f"{copy % 3}.jpg", tmp_path / f"{copy}.jpg")
    one, two = (dermwave("predict", tmp_path, "--format", "csv", "--jobs", jobs) for jobs in (1, 2))
    assert one == two
    assert len(one[1].splitlines()) == 21


def test_file_names_stay_text(dermwave, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert dermwave("predict", "=1+1.jpg", "--format", "csv")[1].splitlines()[1].startswith("'=1+1.jpg,")
    assert r"a\nb\x1b[2J.jpg" in dermwave("predict", "a\nb\x1b[2J.jpg")[1]
    assert dermwave("predict", os.fsdecode(b"caf\xe9.jpg"), "--format", "csv")[0] == 1


@pytest.mark.parametrize("stem", ["a" * 251, "\N{CJK UNIFIED IDEOGRAPH-75E3}" * 83, "\N{MICROSCOPE}" * 62])
def test_the_longest_names_are_explained(dermwave, tmp_path, mole, stem):
    for name in (stem, stem[:-1] + "b"):
        mole.save(tmp_path / f"{name}.jpg")
    status, _, err = dermwave("predict", tmp_path, "--explain", tmp_path / "why")
    assert (status, err) == (0, "")
    assert [path.name[:50] for path in (tmp_path / "why").iterdir()] == [stem[:50]] * 2


def test_a_table_never_clears_a_score_that_it_prints_as_the_threshold(capsys):
    print_predictions([Prediction("a.jpg", "not_suspicious", 0.0968)], "table", 0.0972)
    _, row, _, footer = capsys.readouterr().out.splitlines()
    assert row.split()[:2] == ["not_suspicious", "0.096"]
    assert footer.startswith("Suspicious from 0.097.")


def test_a_terminal_gets_a_progress_bar(dermwave, folder, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    _, out, err = dermwave("predict", folder)
    assert "0/5" in err
    assert "0/5" not in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["predict"], "PATH"),
        (["predict", "."], "no photos"),
        (["predict", "a.jpg", "--model", "gone.onnx"], "gone.onnx: No such file"),
        (["predict", "a.jpg", "--jobs", "0"], "above 0"),
        (["info", "."], "directory"),
        (["nonsense"], "invalid choice"),
    ],
)
def test_a_wrong_call_exits_with_2(dermwave, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    status, out, err = dermwave(*arguments)
    assert (status, out) == (2, "")
    assert cause in err


def test_info_describes_the_model(dermwave, model):
    facts = json.loads(dermwave("info", "--format", "json")[1])
    assert (facts["wavelet"], facts["threshold"]) == (model.metadata.bank.name, model.threshold)
    text = dermwave("info")[1]
    assert "support vectors" in text
    assert "benign" not in text
    assert "healthy" not in text


@pytest.mark.parametrize("command", ["train", "export", "compare", "study"])
def test_without_the_extra_desktop_commands_say_what_to_install(dermwave, monkeypatch, command):
    for name in [name for name in sys.modules if name.startswith(("dermwave_train", "dermwave_export"))]:
        monkeypatch.delitem(sys.modules, name)
    for library in ("pywt", "scipy", "sklearn", "skimage", "onnx"):
        monkeypatch.setitem(sys.modules, library, None)
    status, _, err = dermwave(command, "data", "-o", "out")
    assert status == 2
    assert 'pip install ".[train]"' in err
