import hashlib
import json
import shutil

import pytest

from dermwave_train.data import load_dataset
from dermwave_train.evaluation.shortcuts import shortcut_warnings

A = "ISIC_9000001"


def test_copies_count_once_and_keep_the_fingerprints_that_released_models_hold(folder):
    first = (folder / "first").photos(f"melanoma/{A}.jpg", "nevus/b.jpg")
    second = (folder / "second").photos(f"melanoma/{A}_downsampled.jpg")
    shutil.copytree(first.path / "nevus", second.path / "nevi")
    dataset = load_dataset([first.path, second.path])
    assert dataset.labels.tolist() == ["melanoma", "nevus"]
    assert len(dataset.notes["repeats, counted once"]) == 2
    marked = [A.encode(), *(path.read_bytes() for path in folder.path.rglob("ISIC*"))]
    assert dataset.samples[0].fingerprints == {hashlib.sha256(mark).hexdigest()[:12] for mark in marked}


def test_nothing_is_dropped_in_silence(abc, dermwave):
    abc.photos("stray.jpg").table("junk", "broken.jpg")
    abc.table("image,label\na,melanoma\na,nevus\nb,melanona\nc,nevus\ngone.jpg,nevus\nbroken.jpg,nevus\n")
    status, out, _ = dermwave("dataset", abc.path, "--format", "json")
    facts = json.loads(out)
    assert (status, facts["melanoma"], facts["nevus"], facts["other"]) == (0, 0, 1, 0)
    for cause, name in [
        ("conflicting", "line 2"),
        ("'melanona'", "line 4"),
        ("not found", "line 6"),
        ("not a JPEG", "broken"),
        ("no label table", "stray"),
    ]:
        assert any(cause in note and name in names[0] for note, names in facts["notes"].items())
    assert "melanoma is too small" in facts["warnings"][0]
    assert "--label melanona=DIAGNOSIS" in facts["hints"][0]


def test_the_two_other_classes_are_parts_of_other(abc, dermwave):
    abc.table("image,label\na,bcc\nb,x=y\nc,other\n")
    facts = json.loads(dermwave("dataset", abc.path, "--label", "x=y=Seb K", "--format", "json")[1])
    counts = {"other": 3, "other_cancer": 1, "other_harmless": 1}
    assert {key: facts[key] for key in counts} == facts["rows_by_label"] == counts


def test_dataset_says_what_it_used_and_what_it_ignored(abc, dermwave):
    abc.table("Photo,Histology,Akte,Site\na,SSM,1,arm\n").table("Ask Jo", "notes.txt")
    out = dermwave("dataset", abc.path, "--column", "patient=Akte")[1]
    assert "labels.csv: image: Photo; label: Histology; patient: Akte; ignored: Site" in out
    assert "'SSM' is melanoma" in out
    assert "notes.txt: no column of photos" in out
    assert "patients from: the patient column Akte of labels.csv" in out


@pytest.mark.parametrize(
    "command", ["dataset", "study", "train", "evaluate", "calibrate", "compare", "bench"]
)
def test_every_command_that_takes_data_takes_the_options(abc, dermwave, command, tmp_path):
    abc.table("image,label\na,mel\n")
    data = ["--data", abc.path] if command == "bench" else [abc.path]
    output = [] if command == "dataset" else ["-o", tmp_path / "out"]
    status, _, err = dermwave(command, *data, *output, "--label", "x=nevus", "--column", "patient=Akte")
    assert status == 2
    assert "no table has the header 'Akte'" in err


def test_size_or_source_that_predicts_the_label_is_reported(folder):
    for n in range(80):
        label = "melanoma" if n % 2 else "nevus"
        folder.photos(f"fair/{label}/{n}.png")
        folder.photos(f"clinic{n // 40}/{'melanoma' if (n < 40) != (n % 8 == 0) else 'nevus'}/{n}.png")
        folder.photos(f"sizes/{label}/{n}.png", size=(8, 8 + (n % 2 == 0 and n < 24) * n))

    def warnings(*names):
        return " ".join(shortcut_warnings(load_dataset([folder.path / name for name in names])))

    assert warnings("fair") == ""
    assert "source alone predicts" in warnings("clinic0", "clinic1")
    assert "the 11 largest are all nevi" in warnings("sizes")


def test_the_real_data_sets(real_data):
    dataset = load_dataset([real_data / "bcn-acral"])
    assert (len(dataset), dataset.is_melanoma.sum(), len(set(dataset.groups))) == (411, 200, 103)


@pytest.mark.parametrize(
    ("case", "expected"),
    {
        # Melanomas, nevi, others, and lesions or patients.
        "patient-name-column": (2, 2, 0, 2),
        "utf16-table-beside-class-folders": (2, 2, 0, 2),
        "xlsx-beside-class-folders": (2, 2, 0, 2),
        "windows-1252": (4, 4, 0, 4),  # Two of the four names differ only in an umlaut.
        "pathology-wording": (2, 3, 1, 4),
        "label-against-diagnosis": (0, 0, 0, 0),
        "missing-photo-with-namesake": (1, 0, 0, 1),
        "root-named-moles": (0, 1, 0, 1),
        "subfolder-named-mole": (1, 0, 0, 1),
        "notmelanoma-folder": (2, 2, 0, 4),
        "metadata-with-target": (2, 2, 0, 2),
        "derm7pt": (2, 3, 0, 5),
        "milk10k": (1, 1, 0, 2),
        "bcn20000": (1, 1, 0, 2),
    }.items(),
)
def test_the_shared_cases(real_data, dermwave, case, expected):
    data = real_data.parent / "cases/labels" / case
    if not data.is_dir():
        pytest.skip("needs the folder of cases")
    facts = json.loads(dermwave("dataset", data, "--format", "json")[1])
    assert tuple(facts[key] for key in ("melanoma", "nevus", "other", "lesions_or_patients")) == expected
