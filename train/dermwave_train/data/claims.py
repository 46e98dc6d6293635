"""What cells and folders say that a photo shows, and the one diagnosis on which they agree."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from dermwave_train.data.vocabulary import ANY_NATURE, Diagnosis, most_precise
from dermwave_train.data.wording import UNKNOWN, Reading

CONFLICT = "conflicting labels"


class Claim(NamedTuple):
    text: str
    place: str
    """Such as "column dx" or "folder"."""
    reading: Reading

    def __str__(self) -> str:
        return f"{self.text!r} in {self.place}"


class Ruling(NamedTuple):
    diagnosis: Diagnosis | None
    """None if the photo is to be left out."""
    claim: Claim | None
    """The one that decided, or that stood in the way."""
    objection: str = ""


@lru_cache(maxsize=4096)  # Most rows of a table say what an earlier one said.
def settle(claims: Sequence[Claim]) -> Ruling:
    if not claims:
        return Ruling(None, None, "no label")
    if doubt := next((claim for claim in claims if not claim.reading.natures), None):
        return _refusal(doubt)
    by_diagnosis = {claim.reading.diagnosis: claim for claim in claims if claim.reading.diagnosis}
    if not by_diagnosis:
        return _refusal(claims[0])
    natures = ANY_NATURE
    for claim in claims:
        natures &= claim.reading.natures
    diagnosis = most_precise(by_diagnosis, natures)
    if diagnosis is None:
        return Ruling(None, None, CONFLICT)
    # A word that we cannot read may be just what "benign" or "1" stands for.
    unknown = next((claim for claim in claims if claim.reading.objection == UNKNOWN), None)
    if unknown and diagnosis.is_vague:
        return _refusal(unknown)
    if diagnosis.label is None:
        return _refusal(by_diagnosis[diagnosis])
    return Ruling(diagnosis, by_diagnosis[diagnosis])


def _refusal(claim: Claim) -> Ruling:
    return Ruling(None, claim, f"{claim.reading.objection or 'too vague a label'} {claim.text!r}")
