"""Which entries are one photo, one lesion or one patient, within a source and between sources."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path

from scipy.cluster.hierarchy import DisjointSet

from dermwave_train.data.entries import Entry
from dermwave_train.data.folder_names import SPLIT
from dermwave_train.data.sources import Source
from dermwave_train.data.text import normal

PUBLIC_ID = re.compile(r"(?:il|ip|ham|bcn|msk\d|isic) \d{4,}")
_COUNTER = re.compile(r"\d+|\D*\d{0,2}")
_ISIC_NUMBER = re.compile(r"isic[_ -]?(\d{7})", re.IGNORECASE)


class Partition:
    """Keys that were ever joined, directly or through others, get the same number."""

    def __init__(self) -> None:
        self._sets = DisjointSet()
        self._numbers: dict[Hashable, int] = {}

    def join(self, keys: Iterable[Hashable]) -> None:
        first = None
        for key in keys:
            self._sets.add(key)
            first = first or key
            self._sets.merge(first, key)

    def number(self, key: Hashable) -> int:
        """From 0, in the order of asking. Ask only after the last `join`."""
        return self._numbers.setdefault(self._sets[key], len(self._numbers))


def isic_numbers(entry: Entry) -> list[str]:
    """An augmented copy carries its original's id somewhere in its name."""
    name = entry.file.name if entry.file else re.split(r"[/\\]", entry.image)[-1]
    return [f"isic {number}" for number in _ISIC_NUMBER.findall(name)]


def clinic_of(source: Source) -> str:
    """Sources with the same clinic share their private ids: files in one folder, or `train` and `test`."""
    root: Path = source.root.resolve()
    return str(root.parent if re.fullmatch(SPLIT, normal(root.name)) else root)


class Ids:
    """Makes keys of one clinic's ids. Only a public id is the same key at another clinic."""

    def __init__(self, clinic: str, entries: Iterable[Entry]) -> None:
        self._clinic = clinic
        patients: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        for entry in entries:
            for lesion in entry.lesions if entry.patients else ():
                if _COUNTER.fullmatch(lesion):
                    patients[lesion].add(entry.patients)
        self._numbered_afresh = {lesion for lesion, owners in patients.items() if len(owners) > 1}

    def patients(self, entry: Entry) -> Iterator[Hashable]:
        return (self._key("patient", id_) for id_ in entry.patients)

    def lesions(self, entry: Entry) -> Iterator[Hashable]:
        for id_ in entry.lesions:
            if id_ in self._numbered_afresh and entry.patients:
                yield from (self._key(f"lesion of {patient}", id_) for patient in entry.patients)
            else:
                yield self._key("lesion", id_)

    def _key(self, kind: str, id_: str) -> Hashable:
        return id_ if PUBLIC_ID.fullmatch(id_) else (self._clinic, kind, id_)
