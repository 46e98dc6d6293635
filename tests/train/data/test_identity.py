import pytest

from dermwave_train.data import load_dataset

A, B, C = "ISIC_9000001", "ISIC_9000002", "ISIC_9000003"


@pytest.mark.parametrize(
    ("ids", "lesions", "groups"),
    [
        ([",", ",", "NA,"], [0, 1, 2], [0, 1, 2]),
        (["L1,", "l1,", "L2,"], [0, 0, 1], [0, 0, 1]),
        (["L1,", "L1,P1", "L2,P1"], [0, 0, 1], [0, 0, 0]),
        (["1,P1", "1,P2", "2,P2"], [0, 1, 2], [0, 1, 1]),
        (["A,P1", "A,P2", "A,P2"], [0, 1, 1], [0, 1, 1]),
        (["L1234,Jo", "L1234,Joe", ",Joe"], [0, 0, 1], [0, 0, 0]),
    ],
)
def test_lesions_and_patients_link_photos_and_blanks_do_not(abc, ids, lesions, groups):
    rows = "".join(f"{name},nevus,{cells}\n" for name, cells in zip("abc", ids, strict=True))
    dataset = abc.table(f"image,label,lesion_id,PatientID\n{rows}").load()
    assert (dataset.lesions.tolist(), dataset.groups.tolist()) == (lesions, groups)


def test_a_row_whose_photo_is_missing_still_links(abc):
    abc.table("image,label,lesion,patient\na,nv,L1,\ngone,nv,L1,P1\nb,nv,L2,P1\nc,nv,,\n")
    assert abc.groups() == ["a b", "c"]


@pytest.mark.parametrize("data", ["", "truth.csv"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ISIC2018_LesionGroupings.csv", "image,lesion_id\na,\nb,X\nc,X\n"),
        ("Metadata.csv", "image,lesion_id,target\na,,1\nb,X,0\nc,X,0\n"),
        ("whatever.tsv", "file\tMRN\na.jpg\t1\nb.jpg\t2\nc.jpg\t2\n"),
    ],
)
def test_ids_come_from_a_second_table(abc, data, name, text):
    abc.table("image,MEL,NV\na,1,0\nb,0,1\nc,0,1\n", "truth.csv").table(text, name)
    assert (abc / data).groups() == ["a", "b c"]


def test_patients_come_from_a_table_of_lesions(abc):
    abc.table("image,label,lesion\na,nv,1\nb,nv,2\nc,nv,3\n").table("lesion,MRN\n1,X\n2,Y\n3,Y\n", "more.csv")
    assert abc.groups() == ["a", "b c"]


def test_augmented_copies_count_once_as_their_original(folder):
    folder.photos(f"nevus/aug_0_{A}.jpg", f"nevus/{A}.jpg", f"nevus/{A}-flip.jpg", f"nevus/rot_{B}.jpg")
    folder.photos(f"nevus/flip_{C}.jpg").table(f"image,lesion_id\n{B},HAM_9000001\n{C},HAM_9000001\n")
    assert folder.groups() == [A, f"flip_{C} rot_{B}"]


@pytest.mark.parametrize(
    ("first", "second", "ids", "groups"),
    [
        ("north/data", "south/data", "1,1", [0, 1]),
        ("north", "south", "L001,P001", [0, 1]),
        ("north", "south", "IL_9000001,", [0, 0]),
        ("north", "south", "HAM_9000001,", [0, 0]),
        ("north", "south", ",IP_9000001", [0, 0]),
        ("train", "test", ",1", [0, 0]),
    ],
)
def test_only_public_ids_link_two_clinics(folder, first, second, ids, groups):
    for name in (first, second):
        (folder / name).photos("a.jpg").table(f"image,label,lesion_id,patient_id\na,nv,{ids}\n")
    dataset = load_dataset([folder.path / first, folder.path / second])
    assert (dataset.groups.tolist(), dataset.sources.tolist()) == (groups, [first, second])


def test_two_files_in_one_folder_are_two_sources_of_one_clinic(abc):
    abc.table("image,label,patient\na,nv,1\n", "old.csv").table("image,label,patient\nb,nv,1\n", "new.csv")
    dataset = load_dataset([abc.path / "old.csv", abc.path / "new.csv"])
    assert (dataset.groups.tolist(), dataset.sources.tolist()) == ([0, 0], ["old.csv", "new.csv"])
