import pytest

from dermwave_train.data.wording import label_of, read_wording

MEANINGS = {
    "melanoma": [
        "Melanoma (Breslow 1,2 mm)",
        "S.S.M",
        "MM",
        "Lentigo maligna",
        "Malignant melanoma, superficial spreading type, Clark level IV, pT2a",
        "Melanoma in-situ; margins negative",
        "Nodular melanoma, no ulceration, mitoses 2/mm2",
        "Non-ulcerated melanoma of left calf (C43.7)",
        "Melanoma arising in a dysplastic naevus",
        "Naevoid melanoma",
        "Melanoma, not otherwise specified",
    ],
    "nevus": [
        "Compound naevus",
        "Benign intradermal melanocytic nævus, 5 x 4 mm",
        "Dysplastic naevus with mild atypia",
        "Junctional nevus, no evidence of melanoma",
        "Blue nevus; melanoma excluded",
        "Clark's nevus",
        "NotMelanoma",
    ],
    "other_cancer": [
        "BCC, nodular",
        "Bowen\u2019s disease",
        "SCC in situ",
        "Solar keratoses",
        "Non-melanoma skin cancer",
    ],
    "other_harmless": [
        "Seb K",
        "Irritated seborrhoeic keratosis",
        "Haemangioma",
        "Solar lentigo",
        "Spider naevus",
    ],
    "other": ["other", "MELTUMP", "keratosis"],
    None: [
        *("No evidence of melanoma", "Negative for melanoma", "Melanoma excluded", "melanoma: no"),
        *("Melanoma - negative", "Melanoma (ruled out)", "No atypia, dysplasia or melanoma", "melanoma free"),
        *("Melanoma, not confirmed", "no residual melanoma", "melanoma = 0", "No evidence of\nmelanoma"),
        *("?melanoma", "naevus?", "Melanoma not excluded", "Naevus, cannot rule out melanoma", "r/o MM"),
        *("Probable melanoma", "Naevus vs melanoma", "Atypical or melanoma", "nevus/melanoma"),
        *(
            "Naevus, melanoma not entirely ruled out",
            "Suspicious naevus",
            "Naevus, melanoma cannot be excluded",
        ),
        *("History of melanoma", "Melanoma-like", "kein Melanoma", "Melanom", "Breslow 0.8 mm"),
        *("Malignant blue nevus", "Benign melanoma", "Malignant lesion", "cancer", "Naevus and BCC"),
    ],
}


@pytest.mark.parametrize(("text", "label"), [(t, label) for label, texts in MEANINGS.items() for t in texts])
def test_diagnoses_as_pathologists_write_them(text, label):
    assert label_of(text) == label


@pytest.mark.parametrize(
    ("text", "objection"),
    [("? Melanoma", "doubtful diagnosis"), ("no melanoma seen", "only a negation"), ("xyz", "unknown label")],
)
def test_the_cause_is_named(text, objection):
    assert read_wording(text).objection == objection
