"""Reads a diagnosis as a pathologist writes it. Every word must be understood, so nothing is guessed."""

import re
import unicodedata
from typing import NamedTuple

from dermwave_train.data.qualifiers import FEATURES, QUALIFIERS
from dermwave_train.data.text import in_words
from dermwave_train.data.vocabulary import ANY_NATURE, VOCABULARY, Diagnosis, Label, Nature, most_precise

UNKNOWN = "unknown label"


class Reading(NamedTuple):
    """A diagnosis, or why there is none."""

    diagnosis: Diagnosis | None = None
    objection: str = ""
    natures: Nature = ANY_NATURE
    """What other statements may still say of the lesion. A doubt leaves them nothing."""


def _spelling(text: str) -> str:
    """One spelling for British and American, with or without accents, apostrophes and dots."""
    words = unicodedata.normalize("NFD", in_words(text))
    words = re.sub(r"[\u0300-\u036f]|['\u2019]s\b|(?<=\b[a-z])\.(?=[a-z]\b)|(?<=\bseb)\.", "", words)
    return re.sub("[ao]e(?=[imv])|æ", "e", words).replace("tumour", "tumor").replace("toses", "tosis")


_BY_TERM = {_spelling(term): entry for entry in VOCABULARY for term in (entry.name, *entry.synonyms)}
_ONLY_ALONE = {"0", "1", "yes", "no", "true", "false", "not melanoma", "non melanoma"}
_TERMS = "|".join(sorted(_BY_TERM.keys() - _ONLY_ALONE, key=len, reverse=True))
_TERM = re.compile(rf"\b({_TERMS})s?\b")
_FEATURE = rf"\b(?:{'|'.join(FEATURES.split())})\b"

_DOUBT = re.compile(
    r"[?%]|\(-\)|[:=] ?0$|\b(?:possibl[ey]|probabl[ey]|(?:un)?likely|susp\w*|query|favou?r\w*|presum\w+"
    r"|uncertain|unsure|unclear|doubt\w*|equivocal|inconclusive|maybe|may be|suggestive|concerning|pending"
    r"|vs|versus|ddx|differential|r/o|rule out|exclude|cannot"
    r"|not (?:be )?(?:\w+ly )?(?:excluded|ruled out))\b"
)
_CHOICE = re.compile(r"\bor\b")
_ARISING = re.compile(r"\b(?:arising|associated|developing|ex|pre ?existing)\b")
_REMARK = re.compile(
    rf"{_FEATURE}\W+(?:absent|negative|no(?=\s*(?:[,;.)]|$))|not (?:seen|identified|present|involved))\b"
    rf"|\bnon {_FEATURE}|\b(?:consistent|in keeping) with\b"
    r"|\b(?:p?t(?:is|\d[ab]?)|[cd]\d\d(?:\.\d+)?)\b"  # A stage or an ICD code.
    r"|\d+(?:[.,]\d+)? ?(?:/|per )? ?(?:[mc]m2?\b|x(?= ?\d))?"  # These "mm" are no melanoma.
)
_DENIAL = re.compile(
    rf"{_TERM.pattern}\W+(?:excluded|ruled out|negative|absent|free|not (?:seen|identified|found|present))\b"
    r"|\b(?:no|not|non|without|negative|free of)\b(?:(?! - | but )[^;.()])*"
)


def exact_term(text: str) -> Diagnosis | None:
    """The diagnosis of which this is just a name."""
    words = _spelling(text)
    return _BY_TERM.get(words) or (_BY_TERM[term[1]] if (term := _TERM.fullmatch(words)) else None)


def read_wording(text: str) -> Reading:
    if diagnosis := exact_term(text):
        return Reading(diagnosis)
    words = _spelling(text)
    if _DOUBT.search(words):
        return Reading(None, "doubtful diagnosis" if _named_in(words) else UNKNOWN, Nature(0))
    words = _REMARK.sub(" ", words)
    if not _named_in(words):
        return Reading(None, UNKNOWN, Nature.MELANOMA if "melanom" in words else ANY_NATURE)
    return _read_statement(words)


def label_of(text: str) -> Label | None:
    diagnosis = read_wording(text).diagnosis
    return diagnosis.label if diagnosis else None


def _read_statement(words: str) -> Reading:
    stated, undenied = _DENIAL.sub(";", words), ANY_NATURE
    for denial in _DENIAL.finditer(words):
        if denied := _named_in(denial[0]):
            undenied &= ~_natures(denied)
        elif not re.search(_FEATURE, denial[0]):  # As in "melanoma: no", it points back.
            return Reading(None, "only a negation", ~_natures(_named_in(words)))
    named = _named_in(stated)
    if not named:
        return Reading(None, "only a negation", undenied)
    if not QUALIFIERS.issuperset(re.findall(r"\w+", _TERM.sub(" ", stated))):
        return Reading(None, UNKNOWN, _natures(named))
    if Nature.MELANOMA in (diagnosis.natures for diagnosis in named):
        if _CHOICE.search(stated):
            return Reading(None, "doubtful diagnosis", Nature(0))
        if _ARISING.search(stated):
            named = [diagnosis for diagnosis in named if diagnosis.label != "nevus"]
    diagnosis = most_precise(named, undenied)
    if diagnosis is None:
        return Reading(None, "several diagnoses", Nature(0))
    # "Malignant" alone is how some sets write melanoma. In a sentence it is any cancer.
    if diagnosis.is_vague and diagnosis.label == "melanoma":
        return Reading(None, UNKNOWN, diagnosis.natures)
    return Reading(diagnosis)


def _named_in(words: str) -> list[Diagnosis]:
    return [_BY_TERM[term] for term in _TERM.findall(words)]


def _natures(diagnoses: list[Diagnosis]) -> Nature:
    natures = Nature(0)
    for diagnosis in diagnoses:
        natures |= diagnosis.natures
    return natures
