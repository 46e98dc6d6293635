import pytest

A, B, C = "ISIC_9000001", "ISIC_9000002", "ISIC_9000003"
TWO = {A: "melanoma", B: "nevus"}
OTHER, CANCER, HARMLESS = (TWO | {C: label} for label in ("other", "other_cancer", "other_harmless"))
ARCHIVE = (
    "isic_id,diagnosis_1,diagnosis_2,diagnosis_3\n"
    f"{A},Malignant,Malignant melanocytic proliferations (Melanoma),Melanoma in situ\n"
    f"{B},Benign,Benign melanocytic proliferations,Nevus\n"
)

FORMATS = {
    "plain": (f"image,label,lesion_id\n{A}.jpg,melanoma,L1\n{B}.jpg,nevus,L2\n{C}.jpg,other,L3\n", OTHER),
    "2016 training": (f"{A},malignant\n{B},benign\n", TWO),
    "2016 test": (f"{A},1\n{B},0\n", TWO),
    "2016 decimal": (f"{A},1.0\n{B},0.0\n", TWO),
    "2017": (f"image_id,melanoma,seborrheic_keratosis\n{A},1.0,0.0\n{B},0.0,0.0\n{C},0.0,1.0\n", HARMLESS),
    "2019": (
        f"image,MEL,NV,BCC,UNK\n{A}_downsampled,1.0,0.0,0.0,0.0\n{B},0.0,1.0,0.0,0.0\n{C},0.0,0.0,1.0,0.0\n",
        CANCER,
    ),
    "2020": (
        "image_name,diagnosis,benign_malignant,target\n"
        f"{A},melanoma,malignant,1\n{B},unknown,benign,0\n{C},solar lentigo,benign,0\n",
        HARMLESS,
    ),
    "one-hot": (f"image,melanoma,nevus,xyz\n{A},1,0,0\n{B},0,1,0\n{C},0,0,1\n", OTHER),
    "ticks": (f"image,Melanoma,Common Nevus,BCC\n{A},X,,\n{B},,X,\n{C},,,X\n", CANCER),
    "diagnosis and class": (
        f"image,diagnosis,class\n{A},,malignant\n{B},nv,benign\n{C},bcc,malignant\n",
        CANCER,
    ),
    "target in words": (f"image_name,target\n{A},melanoma\n{B},nevus\n", TWO),
    "ISIC ids and a target": (f"isic_id,target\n{A},1\n{B},0\n", TWO),
    "HAM10000": (
        f"lesion_id,image_id,dx,dx_type\nH1,{A},mel,histo\nH2,{B},nv,histo\nH3,{C},bkl,histo\n",
        HARMLESS,
    ),
    "HAM10000 with class numbers": (f"image_id,dx,label\n{A},mel,4\n{B},nv,1\n{C},akiec,0\n", CANCER),
    "BCN20000": (
        f"bcn_filename,diagnosis,split\n{A}.jpg,MEL,train\n{B}.jpg,NV,train\n{C}.jpg,SCC,train\n",
        CANCER,
    ),
    "archive": (f"{ARCHIVE}{C},Malignant,Malignant adnexal proliferations,Basal cell carcinoma\n", CANCER),
    "archive, a rare cancer": (
        f"{ARCHIVE}{C},Malignant,Malignant soft tissue proliferations,Xyzoma\n",
        CANCER,
    ),
    "archive, a rare harmless": (f"{ARCHIVE}{C},Benign,Benign soft tissue proliferations,Xyzoma\n", HARMLESS),
    "archive, indeterminate": (
        f"{ARCHIVE}{C},Indeterminate,Indeterminate melanocytic proliferations,\n",
        OTHER,
    ),
    "older archive": (
        f"isic_id,benign_malignant,diagnosis\n{A},malignant,melanoma\n"
        f"{B},benign,nevus\n{C},benign,actinic keratosis\n",
        CANCER,
    ),
}
SAVED_AS = {
    "clean": lambda text: text,
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".0", ",0"),
    "tabs": lambda text: text.replace(",", "\t"),
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "exponents": lambda text: text.replace(".0", "e0"),
    "upper case": str.upper,
    "empty rows": lambda text: "\n" + text.replace("\n", "\n,,\n\n"),
    "title": lambda text: "Photos of the clinic, spring,,\n\n" + text,
    "padded cells": lambda text: text.replace(",", " , "),
    "empty first column": lambda text: "".join("," + line for line in text.splitlines(True)),
}


@pytest.fixture
def isic(folder):
    for name in (A, B, C):
        folder.photos(f"photos/{name}.jpg", f"photos/{name}_superpixels.png", f"masks/{name}.png")
    return folder


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("format", FORMATS)
def test_every_format_however_it_was_saved(isic, format, saved_as):
    text, expected = FORMATS[format]
    isic.table(SAVED_AS[saved_as](text))
    assert isic.labels() == (isic / "labels.csv").labels() == expected


def test_a_bad_first_row_is_not_taken_for_a_title(isic):
    notes = isic.table(f"{A},\n{B},benign\n").load().notes
    assert notes["left out, no label"] == [f"{A} (labels.csv line 1)"]


def test_the_archives_malignant_alone_is_no_label(isic):
    assert isic.table(f"isic_id,diagnosis_1\n{A},Malignant\n{B},Benign\n").labels() == {}
    assert isic.labels(labels=[("Benign", "nevus")]) == {B: "nevus"}


def test_isic_2019s_unknown_is_no_label(isic):
    assert isic.table(f"image,MEL,NV,UNK\n{A},0,0,1\n").labels() == {}


def test_the_archives_levels_decide_unless_a_melanoma_is_at_stake(isic):
    isic.table(
        "isic_id,diagnosis,diagnosis_2,diagnosis_3\n"
        f"{A},melanoma,Benign melanocytic proliferations,Nevus\n"
        f"{B},nevus,Benign epidermal proliferations,Solar lentigo\n"
    )
    assert isic.labels() == {B: "other_harmless"}


def test_ph2(folder):
    for name in ("IMD901", "IMD902", "IMD903"):
        (folder / "PH2 Dataset images" / name).photos(
            f"{name}_Dermoscopic_Image/{name}.bmp", f"{name}_lesion/{name}_lesion.bmp"
        )
    rows = [
        ("  Name", "Histological Diagnosis", "Clinical Diagnosis", "Asymmetry | Streaks"),
        *((f"IMD90{n + 1}", ("", "Blue Nevus", "Lentigo Maligna")[n], n, "0 | A") for n in range(3)),
    ]
    text = "".join("|| {} || {} || {:>18} || {} ||\n".format(*row) for row in rows)
    folder.table(text + "\n\nKey to the codes:\n   2 - the worst;\n", "PH2_dataset.txt")
    assert folder.labels() == {"IMD901": "nevus", "IMD902": "nevus", "IMD903": "melanoma"}
    assert folder.load().notes == {}


def test_ph2s_codes_are_not_applied_to_a_table_that_only_shares_its_headers(abc):
    assert abc.table("Name,Clinical Diagnosis\na,1\nb,0\n").labels() == {"a": "melanoma", "b": "nevus"}


@pytest.mark.parametrize("data", ["", "meta/meta.csv"])
def test_derm7pt(folder, data):
    folder.photos("images/Xa/c1.jpg", "images/Xa/d1.jpg", "images/Xb/d2.jpg").table(
        "indexes\n0\n", "meta/i.csv"
    )
    folder.table(
        "case_num,diagnosis,clinic,derm\n"
        "1,melanoma (0.76 to 1.5 mm),Xa/c1.jpg,XA/d1.jpg\n2,reed or spitz nevus,Xb/d2.jpg,Xb/d2.jpg\n",
        "meta/meta.csv",
    )
    assert (folder / data).labels() == {"d1": "melanoma", "d2": "nevus"}
    assert [(s.path.stem, s.lesion) for s in (folder / data).load().close_ups] == [("c1", 0)]


@pytest.mark.parametrize("data", ["", "GroundTruth.csv", "Metadata.csv"])
def test_milk10k(isic, data):
    isic.table("lesion_id,BEN_OTH,MEL,NV,SCCKA\nIL_9000001,0,1,0,0\nIL_9000002,0,0,0,1\n", "GroundTruth.csv")
    isic.table(
        f"lesion_id,image_type,isic_id,skin_tone_class\nIL_9000001,dermoscopic,{A},2\n"
        f"IL_9000002,clinical: close-up,{B},4\nIL_9000002,dermoscopic,{C},4\n",
        "Metadata.csv",
    )
    dataset = (isic / data).load()
    assert [(s.diagnosis, s.skin_tone) for s in dataset.samples] == [
        ("melanoma", "2"),
        ("squamous cell carcinoma", "4"),
    ]
    assert [(s.label, s.lesion, s.group) for s in dataset.close_ups] == [("other_cancer", 1, 1)]


@pytest.mark.parametrize(
    "text",
    [
        f"patient_id,lesion_id,fitspatrick,diagnostic,img_id\nPAT_1,1,3,MEL,{A}.jpg\n",
        f"md5hash,fitzpatrick_scale,label,three_partition_label\n{A},3,melanoma,malignant\n",
        f",DDI_ID,DDI_file,skin_tone,malignant,disease\n0,1,{A}.jpg,3,True,melanoma-in-situ\n",
        "isic_id,target,tbp_tile_type,skin_tone,iddx_1,iddx_2,iddx_3\n"
        f"{A},1,3D: XP,3,Malignant,Malignant melanocytic proliferations (Melanoma),Melanoma in situ\n",
    ],
    ids=["PAD-UFES-20", "Fitzpatrick17k", "DDI", "ISIC 2024"],
)
def test_sets_of_clinical_photos_are_close_ups(isic, text):
    dataset = isic.table(text).load()
    assert dataset.samples == []
    assert [(sample.label, sample.skin_tone) for sample in dataset.close_ups] == [("melanoma", "3")]
