"""The label files that people have, described as data. Columns and values are in `normal` form."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

Label: TypeAlias = Literal["melanoma", "nevus", "other"]
LABELS: tuple[Label, ...] = ("melanoma", "nevus", "other")

IMAGE_COLUMNS = (
    *(
        "image",
        "imageid",
        "imagename",
        "image id",
        "image name",
        "isic id",
        "image path",
        "image file",
        "img",
    ),
    *("file", "filename", "file name", "filepath", "file path", "path", "photo", "name", "id"),
)
GROUP_COLUMNS = {
    "patient": "(patient|subject|person) ?(id|no|number|code)?",
    "lesion": "(lesion|mole|case) ?(id|no|number|code)?",
}
OWN_OUTPUT_COLUMNS = {"verdict", "score"}
"""A table with these is dermwave's own, and its labels may be stale."""
BLANK_IDS = frozenset({"", "-", "?", "na", "n/a", "nan", "none", "null", "unknown"})
CREDIT_COLUMNS = ("attribution", "license", "licence", "copyright license")
NOT_DERMOSCOPY = ("image type", "clinical.*|tbp.*|rcm.*")

_OTHER_DIAGNOSES = (
    "other|bcc|scc|ak|akiec|bkl|df|vasc|sk|aimp|scar|verruca|cafe au lait macule|acrochordon|neurofibroma|"
    "dermatofibroma|vascular lesions?|atypical melanocytic proliferation|"
    ".*(carcinomas?|keratos[ie]s.*|angioma|angiokeratoma|lentigo( nos| simplex)?)"
)
_DIAGNOSES: dict[str, Label] = {
    "mel|mm|melanomas?|(malignant|invasive|nodular|acral( lentiginous)?|superficial spreading) melanoma|"
    "melanoma,? (nos|in situ|invasive|metastasis)|lentigo maligna( melanoma)?": "melanoma",
    "nv|moles?|((melanocytic|common|atypical|dysplastic|blue|intradermal) )?na?ev(us|i)(, .*)?": "nevus",
    _OTHER_DIAGNOSES: "other",
}
TWO_WAY: dict[str, Label] = {"1|yes|true|malignant": "melanoma", "0|no|false|benign|no[nt] melanoma": "nevus"}
"""Labels that only say yes or no. Their "no" may hold a few lesions that are not nevi."""


@dataclass(frozen=True)
class Format:
    name: str
    columns: tuple[str, ...]
    """A header with all of these is in this format."""
    rules: tuple[tuple[str, Mapping[str, Label]], ...]
    """Columns, each with patterns for its values. The first match labels the row."""

    def label(self, row: Mapping[str, str]) -> Label | None:
        matches = (match_label(row.get(column, ""), patterns) for column, patterns in self.rules)
        return next(filter(None, matches), None)


def _plain(column: str) -> Format:
    # A named diagnosis says more than a "malignant" beside it.
    return Format(
        "label table", (column,), ((column, _DIAGNOSES), ("diagnosis", _DIAGNOSES), (column, TWO_WAY))
    )


def _archive(column: str) -> Format:
    """Its "malignant" includes other cancers, so neither that nor "benign" decides anything."""
    rules: tuple[tuple[str, Mapping[str, Label]], ...] = (
        ("diagnosis 2", {r".*\(melanoma\)": "melanoma"}),
        ("diagnosis 3", {"melanoma.*": "melanoma", "nevus": "nevus", ".+": "other"}),
        ("diagnosis 2", {"(?!benign melanocytic proliferations).+": "other"}),
        ("diagnosis", _DIAGNOSES),
        ("diagnosis 2", {".+": "nevus"}),
    )
    return Format("ISIC Archive", ("isic id", column), rules)


_MARKED_OTHER: dict[str, Label] = {"1": "other"}
_OTHER_ONE_HOT = ("bcc", "ak", "akiec", "bkl", "df", "vasc", "scc")

FORMATS = (
    Format(
        "PH2", ("name", "clinical diagnosis"), (("clinical diagnosis", {"2": "melanoma", "0|1": "nevus"}),)
    ),
    Format("ISIC 2020", ("image name", "target"), (("target", _DIAGNOSES | TWO_WAY),)),
    Format(
        "ISIC 2018 or 2019",
        ("mel", "nv"),
        (
            ("mel", {"1": "melanoma"}),
            ("nv", {"1": "nevus"}),
            *((column, _MARKED_OTHER) for column in _OTHER_ONE_HOT),
        ),
    ),
    Format(
        "ISIC 2017",
        ("melanoma", "seborrheic keratosis"),
        (("melanoma", {"1": "melanoma"}), ("seborrheic keratosis", {"1": "other", "0": "nevus"})),
    ),
    Format(
        "one column for each diagnosis",
        ("melanoma", "nevus"),
        (("melanoma", {"1": "melanoma"}), ("nevus", {"1": "nevus", "0": "other"})),
    ),
    Format("HAM10000", ("dx",), (("dx", _DIAGNOSES),)),
    *map(_plain, ("label", "class")),
    *map(_archive, ("diagnosis 2", "diagnosis 1", "benign malignant")),
    *map(_plain, ("diagnosis", "target", "melanoma")),
)

HEADERLESS = Format("ISIC 2016", ("image", "label"), (("label", TWO_WAY),))
"""For a table whose rows are just an ISIC id and a label."""

ISIC_ID = re.compile(r"isic_\d{7}", re.IGNORECASE)


def normal(text: str) -> str:
    """Text without the differences that typing and spreadsheets make: "Lesion_ID ", "1.0", "1,0"."""
    words = re.sub(r"(?<=\w)-(?=\w)|[\s_]+", " ", unicodedata.normalize("NFKC", text).casefold())
    return re.sub(r"^(\d+)([.,]0+)?(e\+00)?$", r"\1", words.strip().removesuffix("."))


def match_label(text: str, patterns: Mapping[str, Label] = _DIAGNOSES | TWO_WAY) -> Label | None:
    """The class that a cell or a folder's name stands for."""
    text = normal(text)
    return next((label for pattern, label in patterns.items() if re.fullmatch(pattern, text)), None)
