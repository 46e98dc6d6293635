import pytest

from dermwave import DermwaveError

M, N = "melanoma", "nevus"


@pytest.mark.parametrize(
    "tree",
    [
        {"train/Melanoma": M, "test/nevi/anna": N, "BCC": "other_cancer", "unsure": None},
        {"moles/benign": N, "moles/cancer": None, "moles/Melanom": None, "moles/melanoma": M},
        {"moles/anna": None, "moles/bob/melanoma": M},
        {"melanoma/anna/mole": M, "melanoma/bob/mole 2": M},
        {"melanoma": M, "moles": N},
        {"Melanoma": M, "NotMelanoma": N, "non_melanoma": N},
        {"melanoma/train/benign": N, "melanoma/train/malignant": M, "melanoma/unsorted": None},
        {"melanoma_cancer_dataset/benign": N, "melanoma_cancer_dataset/malignant": M},
        {"benign/nevus": N, "benign/seb k": "other_harmless", "malignant/bcc": "other_cancer"},
        {"melanoma/anna/nevus": None, "melanoma/bob": M, "nevus/suspicious": None, "nevus/cancer": None},
        {"train/0": N, "train/1": M},
        {"1/nevus": N, "2/melanoma": M, "nevus/1": N},
    ],
)
def test_which_folder_gives_the_label(folder, tree):
    folder.photos(*(f"{place}/{n}x.jpg" for n, place in enumerate(tree)))
    assert folder.labels() == {f"{n}x": label for n, label in enumerate(tree.values()) if label}
    left_out = [names for note, names in folder.load().notes.items() if note.startswith("left out")]
    assert sum(map(len, left_out)) == list(tree.values()).count(None)


@pytest.mark.parametrize(
    ("places", "cause"),
    [(["0", "1", "2"], "the label 2"), (["moles/boese", "moles/gut"], "'boese', 'gut' .* --label boese=")],
)
def test_folders_that_are_not_understood_are_named(folder, places, cause):
    with pytest.raises(DermwaveError, match=cause):
        folder.photos(*(f"{place}/x.jpg" for place in places)).load()


@pytest.mark.parametrize("name", ["moles", "melanoma", "1"])
def test_a_folder_of_all_the_photos_does_not_contradict_their_table(folder, name):
    folder.photos(f"{name}/a.jpg", f"{name}/b.jpg").table("image,label\na,mel\nb,nv\n")
    assert folder.labels() == {"a": M, "b": N}


@pytest.mark.parametrize(
    "places",
    [
        ["melanoma/anna", "nevus/Anna", "nevus/bob"],
        ["train/melanoma/anna/visit 1", "test/nevus/anna/visit 2", "test/nevus/bob/visit 1"],
        ["melanoma/2021/anna", "nevus/2022/anna/images", "nevus/2022/bob"],
        ["anna/melanoma", "anna/nevus", "bob/nevus"],
        ["melanoma/mel_1", "melanoma/mel_1", "melanoma/mel_2"],
    ],
)
def test_a_patients_folders_are_one_patient(folder, places):
    folder.photos(*(f"{place}/{name}.jpg" for place, name in zip(places, "abc", strict=True)))
    assert folder.groups() == ["a b", "c"]


@pytest.mark.parametrize(("one", "other"), [("anna", "bob"), ("1", "2")])
def test_a_table_without_patients_takes_them_from_the_folders(folder, one, other):
    folder.photos(f"{one}/a.jpg", f"{one}/b.jpg", f"{other}/c.jpg").table("image,label\na,mel\nb,nv\nc,nv\n")
    assert folder.groups() == ["a b", "c"]


def test_large_folders_above_the_classes_are_no_patients(folder):
    folder.photos(*(f"{clinic}/nevus/{n}.png" for clinic in ("north", "south") for n in range(21)))
    assert len(folder.groups()) == 42
