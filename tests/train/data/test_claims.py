import shutil

import pytest

from dermwave_train.data import load_dataset


@pytest.mark.parametrize(
    ("cells", "diagnosis"),
    [
        ("other,bcc", "basal cell carcinoma"),
        ("1,bcc", "basal cell carcinoma"),
        ("0,bcc", "basal cell carcinoma"),
        ("benign,Seb K", "seborrheic keratosis"),
        ("benign,other", "other"),
        ("nevus,no evidence of melanoma", "nevus"),
        ("nevus,xyz", "nevus"),
        (",melanoma", "melanoma"),
    ],
)
def test_columns_that_agree_give_the_most_precise_diagnosis(abc, cells, diagnosis):
    (sample,) = abc.table(f"image,label,diagnosis\na,{cells}\n").load().samples
    assert sample.diagnosis == diagnosis


@pytest.mark.parametrize(
    "cells",
    ["0,melanoma", "nevus,SSM", "1,nevus", "benign,bcc", "other,nv", "melanoma,no melanoma", "nevus,Melanom"],
)
def test_columns_that_disagree_leave_the_photo_out_and_are_named(abc, cells):
    dataset = abc.table(f"image,label,histology\na,{cells}\n").load()
    (conflict,) = dataset.notes["left out, conflicting labels"]
    assert dataset.samples == []
    assert all(word in conflict for word in (*cells.split(","), "label", "histology", "line 2"))


@pytest.mark.parametrize("cells", ["melanoma,?melanoma", "0,xyz"])
def test_a_doubt_or_an_unknown_word_is_not_outvoted(abc, cells):
    assert abc.table(f"image,label,diagnosis\na,{cells}\n").labels() == {}


def test_two_ticks_in_a_row_are_a_conflict(abc):
    assert abc.table("image,MEL,NV\na,1,1\nb,1,0\nc,0.4,1\n").labels() == {"b": "melanoma"}


def test_a_biopsy_that_was_done_is_no_diagnosis(abc):
    assert abc.table("image,label,histology\na,nevus,yes\nb,,yes\n").labels() == {"a": "nevus"}


def test_a_table_that_disagrees_with_a_class_folder_is_named_unless_it_is_the_data(folder):
    folder.photos("melanoma/a.jpg", "nevus/b.jpg").table("image,label\na,nevus\nb,nevus\n")
    assert folder.labels() == {"b": "nevus"}
    assert "'melanoma' in a folder" in folder.load().notes["left out, conflicting labels"][0]
    assert (folder / "labels.csv").labels() == {"a": "nevus", "b": "nevus"}


def test_copies_are_settled_together(folder):
    first = (folder / "first").photos("benign/a.jpg", "benign/b.jpg")
    second = (folder / "second").table("image,dx\na,bkl\nb,mel\n")
    shutil.copytree(first.path / "benign", second.path / "images")
    dataset = load_dataset([first.path, second.path])
    assert dataset.labels.tolist() == ["other_harmless"]
    assert len(dataset.notes["left out, conflicting labels"]) == 1
