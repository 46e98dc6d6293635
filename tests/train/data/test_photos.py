import unicodedata

import pytest

from dermwave_train.data import load_dataset


def found(folder):
    return [sample.path.relative_to(folder.path).as_posix() for sample in folder.load().samples]


@pytest.mark.parametrize(
    ("written", "file"),
    [
        ("x.jpg", "some/where/x.jpg"),
        ("X", "images/x.JPG"),
        ("x.png", "x.jpg"),
        ("anna\\x.jpg", "photos/anna/x.jpg"),
        ("C:\\Users\\jo\\anna\\x.jpg", "anna/x.jpg"),
        ("/home/jo/export/x.jpg", "images/x.jpg"),
        ("images/x.jpg", "part_1/x.jpg"),
        ("elsewhere/ISIC_9000001.jpg", "here/ISIC_9000001.jpg"),
        ("Zoë/é.jpg", unicodedata.normalize("NFD", "Zoë/é.jpg")),
        (unicodedata.normalize("NFD", "Zoë/é.jpg"), "Zoë/é.jpg"),
    ],
)
def test_a_photo_is_found_where_it_was_moved(folder, written, file):
    assert found(folder.photos(file).table(f"image,label\n{written},mel\n")) == [file]


@pytest.mark.parametrize(
    ("rows", "files", "expected"),
    [
        (["anna/x.jpg,"], ["bob/x.jpg"], []),
        (["anna/x.jpg,"], ["anna/y.jpg", "x.jpg"], []),
        (["anna/left/x.jpg,"], ["bob/left/x.jpg"], []),
        (["anna/x.jpg,", "bob/x.jpg,"], ["images/x.jpg"], []),
        (["x.jpg,anna", "y.jpg,bob"], ["bob/x.jpg", "bob/y.jpg"], ["bob/y.jpg"]),
        (["x.jpg,anna", "x.jpg,bob"], ["bob/x.jpg", "anna/x.jpg"], ["anna/x.jpg", "bob/x.jpg"]),
        (["x.jpg,", "bob/x.jpg,"], ["bob/x.jpg"], ["bob/x.jpg"]),
        (["x.jpg,", "x.png,"], ["x.png"], ["x.png"]),
        ([f"{'long' * 99}/x.jpg,"], ["bob/x.jpg"], []),
    ],
)
def test_a_namesake_never_stands_in(folder, rows, files, expected):
    folder.photos(*files).table("image,patient,label\n" + "".join(f"{row},mel\n" for row in rows))
    assert found(folder) == expected
    assert len(folder.load().notes.get("left out, photo not found", [])) == len(rows) - len(expected)


def test_a_table_does_not_borrow_from_its_neighbours_folder(folder):
    folder.photos("north/y.jpg", "south/x.jpg").table("image,label\nx.jpg,mel\n", "north/labels.csv")
    assert found(folder) == []


def test_a_name_that_fits_several_photos_is_left_out(folder):
    folder.photos("anna/x.jpg", "bob/x.jpg").table("image,label\nx.jpg,mel\n")
    assert list(folder.load().notes) == ["left out, several different photos have this name"]


def test_a_path_may_lead_out_of_the_tables_folder(folder):
    folder.photos("images/x.jpg").table("image,label\n../images/x.jpg,mel\n", "tables/labels.csv")
    assert len(folder.load()) == len(load_dataset([folder.path / "tables/labels.csv"])) == 1
    assert folder.load().notes == {}
