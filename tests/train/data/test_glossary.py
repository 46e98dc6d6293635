import pytest

from dermwave import DermwaveError


def test_options_explain_any_table(abc):
    abc.table("Bild;Befund;Akte;Haut\na;Melanom;1;II\nb;Muttermal;1;II\nc;Basaliom;2;V\n")
    dataset = abc.load(
        columns=[("image", "bild"), ("diagnosis", "Befund"), ("patient", "Akte"), ("skin_tone", "Haut")],
        labels=[("melanom", "melanoma"), ("Muttermal", "nevus"), ("Basaliom", "BCC")],
    )
    assert [(s.diagnosis, s.group, s.skin_tone) for s in dataset.samples] == [
        ("melanoma", 0, "II"),
        ("nevus", 0, "II"),
        ("basal cell carcinoma", 1, "V"),
    ]


def test_a_chosen_column_is_the_only_one(abc):
    abc.table("image,clinical diagnosis,histology\na,melanoma,nevus\n")
    assert abc.labels(columns=[("label", "histology")]) == {"a": "nevus"}


def test_every_code_must_be_explained(abc):
    abc.table("image,label\na,2\nb,1\n")
    with pytest.raises(DermwaveError, match="--label 1=DIAGNOSIS"):
        abc.load(labels=[("2", "melanoma")])
    assert abc.labels(labels=[("2", "melanoma"), ("1", "nevus")]) == {"a": "melanoma", "b": "nevus"}


def test_words_apply_to_folders_and_can_be_ignored(folder):
    folder.photos("boese/a.jpg", "nevus/MM/b.jpg")
    labels = [("boese", "other_cancer"), ("MM", "ignore")]
    assert folder.labels(labels=labels) == {"a": "other_cancer", "b": "nevus"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": [("colour", "x")]}, "not a role"),
        ({"columns": [("patient", "Akte")]}, "no table has the header 'Akte'"),
        ({"labels": [("x", "melanona")]}, "not a diagnosis"),
        ({"labels": [("x", "melanoma"), ("X", "nevus")]}, "two meanings"),
    ],
)
def test_a_mistyped_option_is_an_error(abc, options, cause):
    with pytest.raises(DermwaveError, match=cause):
        abc.table("image,label\na,mel\n").load(**options)
