import pytest

from dermwave import DermwaveError


@pytest.mark.parametrize(
    "header", ["patient_name", "MRN", "PatientID", "Patient #", "Pt. No.", "NHS number", "Surname", "Name"]
)
def test_the_usual_names_of_a_patients_column(abc, header):
    abc.table(f"image,label,{header}\na,mel,X\nb,nv,X\nc,nv,Y\n")
    assert abc.groups() == ["a b", "c"]


def test_first_and_last_name_are_one_name(abc):
    abc.table("image,label,First name,Last name\na,mel,Jo,Li\nb,nv,Jo,Li\nc,nv,Jo,Wu\n")
    assert abc.groups() == ["a b", "c"]


@pytest.mark.parametrize("header", ["Patientennummer", "ID"])
def test_a_column_that_may_be_the_patient_is_asked_about(abc, header):
    abc.table(f"image,label,patient_age,{header}\na,mel,5,X\nb,nv,5,X\nc,nv,5,Y\n")
    with pytest.raises(DermwaveError, match=f"--column patient={header}, or --column ignore={header}"):
        abc.load()
    assert abc.groups(columns=[("patient", header)]) == ["a b", "c"]
    assert abc.groups(columns=[("ignore", header)]) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "found no labels"),
        ("x,y\n1,2\n", "found no labels"),
        ("image,label,label\n", "two columns"),
        ("image,label\na,2\nb,1\n", "the label 2 .* --label 1=DIAGNOSIS"),
        ('image,label\n"a,nevus\nb,nevus\n', "quote"),
        ('image,label,note\na,nevus,"itchy\nb,nevus,\n', "quote"),
        ("image,label,patient\na,Melanoma, NOS,P1\n", "line 2: more cells than headers"),
        ("Bild;Befund\na.jpg;Melanom\n", "--column image=Bild"),
        ("image;Befund\na.jpg;Melanom\n", "Befund; type --column label=HEADER"),
        ("image;Result\na.jpg;melanoma\n", "--column label=Result"),
        ("a.jpg,melanoma,P1\n", "no header"),
    ],
)
def test_tables_that_cannot_be_followed_name_their_cause(abc, text, cause):
    with pytest.raises(DermwaveError, match=cause):
        abc.table(text).load()


def test_an_unknown_header_is_not_passed_over_for_the_folders(folder):
    folder.photos("melanoma/1.jpg", "nevus/2.jpg").table("Bild,Patient\n1,X\n2,X\n")
    with pytest.raises(DermwaveError, match="--column image=Bild"):
        folder.load()
    assert folder.groups(columns=[("image", "Bild")]) == ["1 2"]


def test_our_own_scores_never_outrank_the_folders(folder):
    folder.photos("melanoma/images/a.jpg", "melanoma/images/b.jpg")
    folder.table("image,label,verdict,score\na.jpg,nevus,suspicious,0.5\n", "scores.csv")
    assert folder.labels() == {"a": "melanoma", "b": "melanoma"}
    assert folder.groups() == ["a", "b"]


def test_the_photos_in_one_row_are_of_one_lesion(abc):
    abc.table("first,second,label\na,b,mel\nc,,nv\n")
    assert abc.load(columns=[("image", "first"), ("image", "second")]).lesions.tolist() == [0, 0, 1]
