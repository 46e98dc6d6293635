import pytest

from dermwave.imaging.folders import photos_in


def photos_found(root, folder):
    (root / "visit" / folder / "deeper").mkdir(parents=True)
    (root / "visit" / folder / "deeper/a.jpg").touch()
    return len(list(photos_in(root)))


@pytest.mark.parametrize(
    "folder",
    [
        "$RECYCLE.BIN",
        "$Recycle.Bin",
        "@eaDir",
        "#recycle",
        "System Volume Information",
        ".Trash-1000",
        "__MACOSX",
    ],
)
def test_a_systems_own_folder_is_passed_over_unless_it_is_asked_for(tmp_path, folder):
    assert photos_found(tmp_path, folder) == 0
    assert len(list(photos_in(tmp_path / "visit" / folder))) == 1


@pytest.mark.parametrize("folder", ["#12", "@home", "$5", "recycled photos", "snapshot"])
def test_a_users_folder_with_a_like_name_is_searched(tmp_path, folder):
    assert photos_found(tmp_path, folder) == 1


def test_a_table_that_begins_like_a_bitmap_is_no_photo(tmp_path):
    (tmp_path / "patients.csv").write_text("BMI,age,sex,site of the lesion\n")
    assert not list(photos_in(tmp_path))
