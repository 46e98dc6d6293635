"""The ISIC Archive's diagnoses, which go from "Malignant" down to a subtype over several columns."""

import re
from collections.abc import Sequence

from dermwave_train.data.claims import Claim
from dermwave_train.data.text import normal
from dermwave_train.data.vocabulary import DIAGNOSES
from dermwave_train.data.wording import Reading

LEVEL = re.compile("(?:diagnosis|iddx) ([123])")
_REST_OF_BRANCH = {"benign": "other harmless", "malignant": "other cancer"}


def archive_claims(levels: Sequence[Claim | None], others: tuple[Claim, ...]) -> tuple[Claim, ...]:
    """Its three levels decide over its older columns, unless either says melanoma."""
    branch, family, name = levels
    claim = name or family
    if not claim:
        return tuple(_without_assumption(other) for other in (*others, branch) if other)
    branch_words, family_words = (normal(level.text) if level else "" for level in (branch, family))
    if "(melanoma)" in family_words or normal(claim.text).startswith("melanoma"):
        diagnosis = DIAGNOSES["melanoma"]
    else:
        rest = _rest_of_branch(branch_words or family_words, family_words)
        diagnosis = claim.reading.diagnosis or DIAGNOSES[rest]
    claim = claim._replace(reading=Reading(diagnosis))
    if diagnosis.is_vague:
        return (claim, *others)
    named = [c for c in (claim, *others) if c.reading.diagnosis and not c.reading.diagnosis.is_vague]
    says_melanoma = any(c.reading.diagnosis is DIAGNOSES["melanoma"] for c in named)
    return tuple(named) if says_melanoma else (claim,)


def _rest_of_branch(branch: str, family: str) -> str:
    if "at least one malignant" in family:  # A collision, which may hold a melanoma.
        return "other"
    return _REST_OF_BRANCH.get(branch.partition(" ")[0], "other")


def _without_assumption(claim: Claim) -> Claim:
    """Its "malignant" includes other cancers, so neither that nor "benign" decides anything."""
    diagnosis = claim.reading.diagnosis
    if diagnosis and diagnosis.is_vague:
        return claim._replace(reading=Reading(None, "too vague a label", diagnosis.natures))
    return claim
