"""The diagnoses that dermwave knows, each with its class and its other names. docs/data.md shows them."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Flag, auto
from typing import Literal, TypeAlias, get_args

Label: TypeAlias = Literal["melanoma", "other_cancer", "nevus", "other_harmless", "other"]
"""The four classes, and "other" for what is known only to be neither melanoma nor nevus."""
LABELS: tuple[Label, ...] = get_args(Label)
CANCERS: tuple[Label, ...] = ("melanoma", "other_cancer")
OTHER_LABELS: tuple[Label, ...] = ("other_cancer", "other_harmless", "other")


class Nature(Flag):
    """What a lesion may be. Two statements agree if they leave a nature in common."""

    MELANOMA = auto()
    OTHER_CANCER = auto()
    PRECANCER = auto()
    NEVUS = auto()
    HARMLESS = auto()
    BORDERLINE = auto()


ANY_NATURE = ~Nature(0)
_MALIGNANT = Nature.MELANOMA | Nature.OTHER_CANCER
_NATURES: dict[Label | None, Nature] = {
    "melanoma": Nature.MELANOMA,
    "other_cancer": Nature.OTHER_CANCER,
    "nevus": Nature.NEVUS,
    "other_harmless": Nature.HARMLESS,
    "other": ~(Nature.MELANOMA | Nature.NEVUS),
}


@dataclass(frozen=True, eq=False)
class Diagnosis:
    name: str
    label: Label | None
    synonyms: tuple[str, ...]
    natures: Nature
    is_vague: bool = False
    """Its label is an assumption, which any named diagnosis among its natures overrules."""


def _named(name: str, label: Label, synonyms: str, natures: Nature | None = None) -> Diagnosis:
    return Diagnosis(name, label, tuple(synonyms.split(", ")), natures or _NATURES[label])


def _vague(name: str, label: Label | None, synonyms: str, natures: Nature) -> Diagnosis:
    return Diagnosis(name, label, tuple(synonyms.split(", ")), natures, is_vague=True)


# Pathologists file actinic keratosis under benign as often as under malignant.
_EARLY_CANCER = Nature.OTHER_CANCER | Nature.PRECANCER

VOCABULARY = (
    _named(
        "melanoma",
        "melanoma",
        "mel, mm, ssm, ssmm, nm, alm, lm, lmm, mis, lentigo maligna, spitz melanoma",
    ),
    _named("basal cell carcinoma", "other_cancer", "bcc, basalioma, basal cell cancer, rodent ulcer"),
    _named("squamous cell carcinoma", "other_cancer", "scc, cscc, sccka, squamous cell cancer"),
    _named("keratoacanthoma", "other_cancer", "ka"),
    _named(
        "actinic keratosis or Bowen disease",
        "other_cancer",
        "akiec, actinic keratosis and intraepithelial carcinoma",
        _EARLY_CANCER,
    ),
    _named("Bowen disease", "other_cancer", "bowen, bod, iec, intraepidermal carcinoma", _EARLY_CANCER),
    _named(
        "actinic keratosis",
        "other_cancer",
        "ak, ack, solar keratosis, solar or actinic keratosis, actinic cheilitis",
        _EARLY_CANCER,
    ),
    _named(
        "other cancer",
        "other_cancer",
        "other malignant, mal oth, carcinoma, merkel cell carcinoma, sarcoma, kaposi sarcoma, angiosarcoma, "
        "dermatofibrosarcoma protuberans, lymphoma, mycosis fungoides, non-melanoma skin cancer, nmsc",
        _EARLY_CANCER,
    ),
    _named("nevus", "nevus", "nevi, nv, nev, common nevus, atypical nevus, spitz, idn, nevus spilus"),
    _named(
        "seborrheic keratosis",
        "other_harmless",
        "sk, sek, seb k, sebk, seb ker, seb keratosis, seborrheic wart, basal cell papilloma",
    ),
    _named(
        "benign keratosis",
        "other_harmless",
        "bkl, benign keratosis-like lesion, lichenoid keratosis, lichen planus-like keratosis, lplk",
    ),
    _named("lentigo", "other_harmless", "lentigines, melanosis, melanotic macule, cafe au lait macule"),
    _named("dermatofibroma", "other_harmless", "df, benign fibrous histiocytoma"),
    _named(
        "vascular lesion",
        "other_harmless",
        "vasc, angioma, hemangioma, angiokeratoma, pyogenic granuloma, venous lake, spider nevus",
    ),
    _named("inflammatory", "other_harmless", "inf, eczema, dermatitis, psoriasis, lichen planus"),
    _named(
        "other harmless",
        "other_harmless",
        "other benign, ben oth, scar, verruca, wart, acrochordon, skin tag, fibroepithelial polyp, cyst, "
        "neurofibroma, angiofibroma, fibrous papule, lipoma, sebaceous hyperplasia, clear cell acanthoma, "
        "molluscum contagiosum, epidermal nevus, sebaceous nevus, nevus sebaceous, becker nevus",
    ),
    _named(
        "borderline melanocytic lesion",
        "other",
        "aimp, meltump, sampus, atypical melanocytic proliferation, atypical melanocytic neoplasm, "
        "atypical intraepithelial melanocytic proliferation, atypical spitz tumor",
        Nature.BORDERLINE,
    ),
    _named("other", "other", "miscellaneous, misc, keratosis"),
    _vague("mole", "nevus", "benign melanocytic proliferation", Nature.NEVUS | Nature.HARMLESS),
    _vague("benign", "nevus", "harmless", ~_MALIGNANT),
    _vague("not melanoma", "nevus", "non-melanoma, nonmelanoma, notmelanoma, 0, no, false", ~Nature.MELANOMA),
    _vague("malignant", "melanoma", "1, yes, true", _MALIGNANT),
    _vague("cancer", None, "skin cancer, malignancy", _MALIGNANT),
)
"""Of two that agree, the earlier says more."""

DIAGNOSES = {diagnosis.name: diagnosis for diagnosis in VOCABULARY}


def most_precise(diagnoses: Iterable[Diagnosis], natures: Nature = ANY_NATURE) -> Diagnosis | None:
    """The one that says most, or None if they contradict each other or these natures."""
    diagnoses = sorted(diagnoses, key=VOCABULARY.index)
    for diagnosis in diagnoses:
        natures &= diagnosis.natures
    best = diagnoses[0]
    assumed = _NATURES.get(best.label, ANY_NATURE) if best.is_vague else ANY_NATURE
    return best if natures & assumed else None
