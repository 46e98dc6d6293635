import json
import shutil

import numpy as np
import pytest
from PIL import Image

from dermwave import DermwaveError
from dermwave_train.data import load_dataset
from dermwave_train.evaluation.shortcuts import shortcut_warnings

A, B, C = "ISIC_9000001", "ISIC_9000002", "ISIC_9000003"
PLAIN = f"image,label,lesion_id\n{A}.jpg,melanoma,L1\n{B}.jpg,nevus,L2\n{C}.jpg,other,L3\n"
ALL_THREE = {A: "melanoma", B: "nevus", C: "other"}
TWO = {A: "melanoma", B: "nevus"}


def photo(path, size=(8, 8)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.random.default_rng(list(bytes(path))).integers(0, 256, (*size, 3), np.uint8)).save(
        path
    )
    return path


def labels(*paths):
    return {sample.path.stem: sample.label for sample in load_dataset(paths).samples}


@pytest.fixture
def table(tmp_path):
    for name in (A, B, C):
        photo(tmp_path / "photos" / f"{name}.jpg")
        photo(tmp_path / "photos" / f"{name}_superpixels.png")
        photo(tmp_path / "masks" / f"{name}.png")

    def write(text, name="labels.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


FORMATS = {
    "plain": (PLAIN, ALL_THREE),
    "2016 training": (f"{A},malignant\n{B},benign\n", TWO),
    "2016 test": (f"{A},1\n{B},0\n", TWO),
    "2016 decimal": (f"{A},1.0\n{B},0.0\n", TWO),
    "2017": (f"image_id,melanoma,seborrheic_keratosis\n{A},1.0,0.0\n{B},0.0,0.0\n{C},0.0,1.0\n", ALL_THREE),
    "2019": (
        f"image,MEL,NV,BCC,UNK\n{A}_downsampled,1.0,0.0,0.0,0.0\n{B},0.0,1.0,0.0,0.0\n{C},0.0,0.0,1.0,0.0\n",
        ALL_THREE,
    ),
    "2020": (
        f"image_name,diagnosis,benign_malignant,target\n{A},melanoma,malignant,1\n{B},unknown,benign,0\n",
        TWO,
    ),
    "one-hot": (f"image,melanoma,nevus,bcc\n{A},1,0,0\n{B},0,1,0\n{C},0,0,1\n", ALL_THREE),
    "diagnosis and class": (
        f"image,diagnosis,class\n{A},,malignant\n{B},nv,benign\n{C},bcc,malignant\n",
        ALL_THREE,
    ),
    "target in words": (f"image_name,target\n{A},melanoma\n{B},nevus\n", TWO),
    "ISIC ids and a target": (f"isic_id,target\n{A},1\n{B},0\n", TWO),
    "HAM10000": (f"lesion_id,image_id,dx\nH1,{A},mel\nH2,{B},nv\nH3,{C},bkl\n", ALL_THREE),
    "archive": (
        "isic_id,diagnosis_1,diagnosis_2,diagnosis_3\n"
        f"{A},Malignant,Malignant melanocytic proliferations (Melanoma),Melanoma in situ\n"
        f"{B},Benign,Benign melanocytic proliferations,Nevus\n"
        f"{C},Malignant,Malignant adnexal epithelial proliferations - Follicular,Basal cell carcinoma\n",
        ALL_THREE,
    ),
    "older archive": (
        f"isic_id,benign_malignant,diagnosis\n{A},malignant,melanoma\n"
        f"{B},benign,nevus\n{C},malignant,basal cell carcinoma\n",
        ALL_THREE,
    ),
}
SAVED_AS = {
    "clean": lambda text: text,
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".0", ",0"),
    "tabs": lambda text: text.replace(",", "\t"),
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "upper case": str.upper,
    "empty rows": lambda text: "\n" + text.replace("\n", "\n,,\n\n"),
    "title": lambda text: "Photos of the clinic, spring,,\n\n" + text,
    "padded cells": lambda text: text.replace(",", " , "),
    "empty first column": lambda text: "".join("," + line for line in text.splitlines(True)),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("format", FORMATS)
def test_every_format_however_it_was_saved(table, format, saved_as):
    text, expected = FORMATS[format]
    path = table(SAVED_AS[saved_as](text))
    assert labels(path) == labels(path.parent) == expected


def test_ph2(tmp_path):
    for name in ("IMD901", "IMD902", "IMD903"):
        photo(tmp_path / "PH2 Dataset images" / name / f"{name}_Dermoscopic_Image" / f"{name}.bmp")
        photo(tmp_path / "PH2 Dataset images" / name / f"{name}_lesion" / f"{name}_lesion.bmp")
    rows = [
        ("  Name", "Clinical Diagnosis", "Asymmetry | Streaks"),
        *((f"IMD90{n + 1}", n, "0 | A") for n in range(3)),
    ]
    text = "".join(f"|| {name} || {diagnosis:>18} || {rest} ||\n" for name, diagnosis, rest in rows)
    (tmp_path / "PH2_dataset.txt").write_text(text + "\n\nKey to the codes:\n   2 - the worst;\n")
    assert labels(tmp_path) == {"IMD901": "nevus", "IMD902": "nevus", "IMD903": "melanoma"}
    assert load_dataset([tmp_path]).notes == {}


def test_class_folders(tmp_path):
    for name in (
        "train/Melanoma/a.jpg",
        "test/nevi/anna/b.jpg",
        "test/nevi/anna/c.jpg",
        "BCC/d.png",
        "unsure/e.jpg",
    ):
        photo(tmp_path / name)
    dataset = load_dataset([tmp_path])
    assert labels(tmp_path) == {"a": "melanoma", "b": "nevus", "c": "nevus", "d": "other"}
    assert len(set(dataset.groups)) == 3
    assert list(dataset.notes) == ["left out, unknown label 'unsure'"]


@pytest.mark.parametrize(
    ("ids", "groups"),
    [
        ([",", ",", "NA,"], [0, 1, 2]),
        (["L1,", "l1,", "L2,"], [0, 0, 1]),
        (["L1,", "L1,P1", "L2,P1"], [0, 0, 0]),
        (["1,P1", "1,P2", "2,P2"], [0, 1, 1]),
    ],
)
def test_lesions_and_patients_link_photos_and_blanks_do_not(table, ids, groups):
    text = "image,label,lesion_id,PatientID\n" + "".join(
        f"{n},nevus,{i}\n" for n, i in zip((A, B, C), ids, strict=True)
    )
    assert load_dataset([table(text)]).groups.tolist() == groups


def test_lesion_ids_come_from_a_second_table(table):
    table(f"image,age_approx,lesion_id\n{A},50,\n{B},30,X\n{C},30,X\n", "ISIC_2019_Training_Metadata.csv")
    path = table(FORMATS["2019"][0])
    assert load_dataset([path]).groups.tolist() == load_dataset([path.parent]).groups.tolist() == [0, 1, 1]


def test_copies_count_once(table, tmp_path_factory):
    first, second = table(PLAIN).parent, tmp_path_factory.mktemp("second")
    photo(second / "melanoma" / f"{A}_downsampled.jpg")
    (second / "nevus").mkdir()
    shutil.copy(first / "photos" / f"{B}.jpg", second / "nevus" / "renamed.jpg")
    dataset = load_dataset([first, second])
    assert dataset.counts == {"melanoma": 1, "nevus": 1, "other": 1}
    assert len(dataset.notes["repeats, counted once"]) == 2


def test_nothing_is_dropped_in_silence(table, dermwave):
    path = table(
        f"image,label\n{A},melanoma\n{A},nevus\n{B},melanona\n{C},nevus\ngone.jpg,nevus\nbroken.jpg,nevus\n"
    )
    (path.parent / "broken.jpg").write_bytes(b"junk")
    photo(path.parent / "stray.jpg")
    status, out, _ = dermwave("dataset", path.parent, "--format", "json")
    facts = json.loads(out)
    assert (status, facts["melanoma"], facts["nevus"], facts["other"]) == (0, 0, 1, 0)
    for cause, name in [
        ("conflicting", A),
        ("'melanona'", B),
        ("not found", "line 6"),
        ("not a JPEG", "broken"),
        ("no label table", "stray"),
    ]:
        assert any(cause in note and name in names[0] for note, names in facts["notes"].items())
    assert "melanoma is too small" in facts["warnings"][0]


def test_our_own_scores_never_outrank_the_folders(tmp_path):
    photo(tmp_path / "melanoma/images/a.jpg")
    photo(tmp_path / "melanoma/images/b.jpg")
    (tmp_path / "scores.csv").write_text("image,label,verdict,score\na.jpg,nevus,suspicious,0.5\n")
    assert labels(tmp_path) == {"a": "melanoma", "b": "melanoma"}
    assert load_dataset([tmp_path]).groups.tolist() == [0, 1]


def test_a_bad_first_row_is_not_taken_for_a_title(table):
    notes = load_dataset([table(f"{A},\n{B},benign\n")]).notes
    assert notes["left out, no label"] == [f"{A} (labels.csv line 1)"]


def test_the_archives_malignant_alone_is_no_label(table):
    assert labels(table(f"isic_id,diagnosis_1\n{A},Malignant\n{B},Benign\n")) == {}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "found no labels"),
        ("a,b\n1,2\n", "found no labels"),
        ("image,label,label\n", "two columns"),
        (f"image,label\n{A},2\n{B},1\n", "the label 2"),
        (f'image,label\n"{A},nevus\n{B},nevus\n', "quote"),
    ],
)
def test_unreadable_tables_name_their_cause(table, text, cause):
    with pytest.raises(DermwaveError, match=cause):
        load_dataset([table(text)])


def test_size_or_source_that_predicts_the_label_is_reported(tmp_path):
    for n in range(80):
        is_melanoma = (n < 40) != (n % 8 == 0)
        photo(tmp_path / "fair" / ("melanoma" if n % 2 else "nevus") / f"{n}.png")
        photo(tmp_path / f"clinic{n // 40}" / ("melanoma" if is_melanoma else "nevus") / f"{n}.png")
        photo(
            tmp_path / "sizes" / ("melanoma" if n % 2 else "nevus") / f"{n}.png",
            (8, 8 + (n % 2 == 0 and n < 24) * n),
        )

    def warnings(*names):
        return " ".join(shortcut_warnings(load_dataset([tmp_path / name for name in names])))

    assert warnings("fair") == ""
    assert "source alone predicts" in warnings("clinic0", "clinic1")
    assert "the 11 largest are all nevi" in warnings("sizes")


def test_the_real_data_sets(real_data):
    dataset = load_dataset([real_data / "bcn-acral"])
    assert (dataset.counts, len(set(dataset.groups))) == ({"melanoma": 200, "nevus": 211, "other": 0}, 103)
