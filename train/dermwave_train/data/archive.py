"""The ISIC Archive's diagnoses, which go from "Malignant" down to a subtype over several columns."""

import re
from functools import lru_cache

from dermwave_train.data.claims import Claim
from dermwave_train.data.text import normal
from dermwave_train.data.vocabulary import DIAGNOSES
from dermwave_train.data.wording import Reading, read_wording

LEVEL = re.compile("(?:diagnosis|iddx) ([123])")
_REST_OF_BRANCH = {"benign": "other harmless", "malignant": "other cancer"}


@lru_cache(maxsize=4096)
def archive_claims(levels: tuple[str, ...], others: tuple[Claim, ...]) -> tuple[Claim, ...]:
    """Its three levels decide over its older columns, unless either says melanoma."""
    branch, family, name = levels
    if not (family or name):
        stated = (Claim(branch, "the first level", read_wording(branch)),) if branch else ()
        return tuple(map(_without_assumption, others + stated))
    claim = Claim(name or family, "the diagnosis levels", _read_levels(branch, family, name))
    if claim.reading.diagnosis and claim.reading.diagnosis.is_vague:
        return (claim, *others)
    named = [c for c in (claim, *others) if c.reading.diagnosis and not c.reading.diagnosis.is_vague]
    says_melanoma = any(c.reading.diagnosis is DIAGNOSES["melanoma"] for c in named)
    return tuple(named) if says_melanoma else (claim,)


def _read_levels(branch: str, family: str, name: str) -> Reading:
    if "(melanoma)" in normal(family) or normal(name).startswith("melanoma"):
        return Reading(DIAGNOSES["melanoma"])
    if (reading := read_wording(name or family)).diagnosis:
        return reading
    return Reading(DIAGNOSES[_rest_of_branch(normal(branch or family), normal(family))])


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
