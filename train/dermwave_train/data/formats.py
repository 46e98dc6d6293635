"""The public sets' tables: how each is known, and what its headers alone do not say."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from dermwave_train.data.headers import Role


@dataclass(frozen=True)
class Format:
    name: str
    headers: tuple[str, ...] = ()
    """A table with all of these is in this format."""
    ids: str = ""
    """A pattern that one of its cells matches, where the headers could be anyone's."""
    roles: Mapping[str, Role] = field(default_factory=dict)
    codes: Mapping[str, str] = field(default_factory=dict)
    is_dermoscopy: bool | None = None
    photos_above: bool = False
    """Its photos lie beside the table's folder, not in it."""


PLAIN = Format("label table")
HEADERLESS = Format("no header, as in ISIC 2016")
ARCHIVE = "ISIC Archive"

_FORMATS = (
    *(
        Format(
            "PH2", (header,), ids=r"IMD\d+", codes={"0": "common nevus", "1": "atypical nevus", "2": "mel"}
        )
        for header in ("clinical diagnosis", "histological diagnosis")
    ),
    Format("derm7pt", ("derm", "clinic"), roles={"clinic": "close_up"}, photos_above=True),
    Format("PAD-UFES-20", ("img id", "diagnostic", "fitspatrick"), is_dermoscopy=False),
    Format("Fitzpatrick17k", ("md5hash", "label"), is_dermoscopy=False),
    Format("DDI", ("ddi file",), is_dermoscopy=False),
    Format("ISIC 2024", ("isic id", "tbp tile type"), is_dermoscopy=False),
    Format("BCN20000", ("bcn filename",)),
    Format("MILK10k", ("lesion id", "sccka")),
    Format("HAM10000", ("image id", "dx")),
    Format("ISIC 2020", ("image name", "target"), ids=r"ISIC_\d+"),
    Format("ISIC 2018 or 2019", ("image", "mel", "nv")),
    Format("ISIC 2017", ("image id", "melanoma", "seborrheic keratosis")),
    *(
        Format(ARCHIVE, ("isic id", header))
        for header in ("diagnosis 1", "diagnosis 2", "diagnosis 3", "iddx 1", "benign malignant", "malignant")
    ),
)


def find_format(headers: Iterable[str], cells: list[str]) -> Format:
    present = set(headers)
    for known in _FORMATS:
        if present.issuperset(known.headers) and (
            not known.ids or any(re.match(known.ids, cell, re.IGNORECASE) for cell in cells)
        ):
            return known
    return PLAIN
