"""What is said of one photo, before the photo is opened."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from dermwave_train.data.claims import Claim
from dermwave_train.data.findings import Finding


@dataclass(slots=True)
class Entry:
    """One row of a table, or one file in a class folder."""

    image: str
    where: str
    claims: tuple[Claim, ...] = ()
    patients: tuple[str, ...] = ()
    lesions: tuple[str, ...] = ()
    is_dermoscopy: bool | None = None
    """None if nobody says."""
    skin_tone: str = ""
    credit: str = ""
    findings: Mapping[str, Finding] = field(default_factory=dict)
    files: frozenset[Path] = frozenset()
    """Those that `image` could mean."""

    def __str__(self) -> str:
        return f"{self.image} ({self.where})"

    @property
    def file(self) -> Path | None:
        """None if it could mean several, or none."""
        return next(iter(self.files)) if len(self.files) == 1 else None

    def learn_from(self, other: "Entry") -> None:
        """Adds all that another row says of the same photo, but for its label."""
        self.patients = tuple(dict.fromkeys(self.patients + other.patients))
        self.lesions = tuple(dict.fromkeys(self.lesions + other.lesions))
        if self.is_dermoscopy is None:
            self.is_dermoscopy = other.is_dermoscopy
        self.skin_tone = self.skin_tone or other.skin_tone
        self.credit = self.credit or other.credit
        self.findings = {**other.findings, **self.findings}


def join_by_photo(entries: list[Entry], rows: list[Entry]) -> list[Entry]:
    """Lets each entry learn from the rows about its photo. Returns the rows that are left over."""
    by_files = defaultdict(list)
    for entry in entries:
        if entry.files:
            by_files[entry.files].append(entry)
    left_over = []
    for row in rows:
        # A bare name may mean several files, of which a class folder has made an entry each.
        meant = by_files.get(row.files) or [
            e for file in row.files for e in by_files.get(frozenset({file}), ())
        ]
        for entry in meant:
            entry.learn_from(row)
        if not meant:
            left_over.append(row)
    return left_over


def join_by_lesion(entries: list[Entry], rows: list[Entry], with_labels: bool) -> list[Entry]:
    """Lets each entry learn from the rows about its lesion. Returns the rows that are left over."""
    # Lesions are often numbered afresh for each patient.
    by_patient = any(row.patients for row in rows) and any(entry.patients for entry in entries)

    def keys(entry: Entry) -> set[tuple[str, str]]:
        return set(product(entry.patients if by_patient else ("",), entry.lesions))

    by_key = defaultdict(list)
    for entry in entries:
        for key in keys(entry):
            by_key[key].append(entry)
    for row in rows:
        for entry in (entry for key in keys(row) for entry in by_key.get(key, ())):
            entry.learn_from(row)
            if with_labels:
                entry.claims += row.claims
    return [row for row in rows if by_key.keys().isdisjoint(keys(row))]
