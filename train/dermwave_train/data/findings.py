"""A clinician's findings, from the columns of a label table that the 7-point and Menzies scores need."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from dermwave.errors import DermwaveError
from dermwave_train.data.text import normal

SEVEN_POINT = (
    *("atypical_network", "atypical_vessels", "blue_white_veil"),
    *("irregular_streaks", "irregular_pigmentation", "irregular_dots", "regression"),
)
MENZIES = (
    *("symmetric_pattern", "single_colour"),
    *("blue_white_veil", "brown_dots", "pseudopods", "radial_streaming", "scar_like_depigmentation"),
    *("peripheral_black_dots", "many_colours", "blue_grey_dots", "broadened_network"),
)

_VALUES = {
    "1|yes|y|true|present": 1.0,
    "0|no|n|false|absent|none|not present": 0.0,
    r"|\?|#?n/?a|nan|null|unknown": math.nan,
}


class Finding(NamedTuple):
    """Kept as text, so that an odd cell troubles only those who ask for the score."""

    text: str
    where: str


def finding_name(header: str) -> str | None:
    """The finding that a header in `normal` form stands for."""
    name = header.replace(" ", "_").replace("color", "colour").replace("gray", "grey")
    return name if name in SEVEN_POINT + MENZIES else None


def presence(findings: Mapping[str, Finding], name: str) -> float:
    """1 or 0, or NaN if nobody looked."""
    text, where = findings.get(name, Finding("", ""))
    for pattern, value in _VALUES.items():
        if re.fullmatch(pattern, normal(text)):
            return value
    raise DermwaveError(f"{where}: {name} is {text!r}; write 1 or 0, yes or no, or present or absent")
