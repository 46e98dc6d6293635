"""The roles that a column can have, and the headers by which each is known."""

import re
from typing import Literal, TypeAlias, get_args

from dermwave_train.data.text import in_words

Role: TypeAlias = Literal[
    "image", "label", "patient", "lesion", "skin_tone", "image_type", "close_up", "credit", "ignore"
]
ROLES: tuple[Role, ...] = get_args(Role)

_ID = "(?:id|identifier|uid|no|nr|num|number|code|ref|key)"
_FILE = rf"(?:image|img|photo|photograph|picture|pic|file)s? ?(?:file ?)?(?:{_ID}|name|path)?"
_PERSON = "(?:patient|pat|pt|subject|subj|person|participant|client)"

PERSONS_NAME = re.compile(
    rf"(?:{_PERSON} ?)?(?:(?:first|last|full|family|given|sur|fore) ?)?name|(?:{_PERSON} )?initials"
)
"""Such columns name a patient together, and not each by itself."""
PATHOLOGY = re.compile(r"(?:histo|histology|pathology|histopathology|biopsy(?= ))(?: result| report)?")
"""In such a column, "yes" says only that there was a biopsy."""

_HEADERS: dict[Role, str] = {
    "image": rf"(?:(?:derm\w*|lesion|bcn) )?{_FILE}|isic ?id|derm|path|md5hash|ddi file",
    "label": r"(?:(?:final|true|lesion|skin|clinical|histo\w*|path\w*|biopsy) )?"
    r"(?:label|class|diagnos[ie]s|dx)(?: name)?|diagnostic|disease|target|ground ?truth|benign malignant"
    rf"|melanoma|cell type|{PATHOLOGY.pattern}",
    "patient": rf"(?:anon\w* )?{_PERSON} ?{_ID}?|{_ID} (?:of )?{_PERSON}|pid|(?:patient )?mrn(?: {_ID})?"
    rf"|(?:nhs|chi|hospital|chart|(?:medical )?record) (?:no|nr|num|number)|{PERSONS_NAME.pattern}",
    "lesion": rf"(?:lesion|mole|case) ?{_ID}?|{_ID} (?:of )?lesion|lesion name",
    "skin_tone": r"skin ?(?:tone|type)(?: class)?|fit[sz]patrick(?: skin)?(?: type| scale)?|fst|photo ?type",
    "image_type": "image type|modality",
    "close_up": rf"(?:clinical|close ?up|macro) {_FILE}",
    "credit": "attribution|(?:copyright )?licen[cs]e",
}

MAYBE_IMAGE = ("name", "id")
MAYBE_PATIENT = re.compile(
    r"id|(?!.*\b(?:age|sex|gender|birth|dob|history|hx|consent|type|group|site|notes?)\b)"
    r".*(?:\bpa[tcz]ient|\b(?:pat|pt|mrn|subject)\b).*"
)
OWN_OUTPUT = frozenset({"verdict", "score"})
"""A table with these is dermwave's own, and its labels may be stale."""


def header_words(header: str) -> str:
    """Makes "patient no" of "Patient #" and of "PatientNo."."""
    return " ".join(re.findall(r"\w+", in_words(header.replace("#", " no ")))) or header.strip()


def usual_role(words: str) -> Role | None:
    return next((role for role, pattern in _HEADERS.items() if re.fullmatch(pattern, words)), None)
