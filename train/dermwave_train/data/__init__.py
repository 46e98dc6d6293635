"""Labelled photos from any number of sources: each photo once, and nothing dropped in silence."""

import hashlib
from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from dermwave.errors import PhotoError
from dermwave.imaging.decode import open_image
from dermwave_train.data import formats
from dermwave_train.data.findings import Finding, presence
from dermwave_train.data.formats import LABELS, Label
from dermwave_train.data.sources import read_source
from dermwave_train.data.tables import Entry


@dataclass(frozen=True)
class Sample:
    path: Path
    label: Label
    source: str
    size: tuple[int, int]
    digest: str
    """Of the file's content."""
    fingerprints: frozenset[str]
    """Short hashes of the content and of the public ISIC id, by which another copy is known."""
    group: int = 0
    """Shared by the photos of one patient or lesion."""
    credit: str = ""
    findings: Mapping[str, Finding] = field(default_factory=dict)


@dataclass(frozen=True)
class DataSet:
    samples: list[Sample]
    formats: list[str] = field(default_factory=list)
    listed: Counter[str] = field(default_factory=Counter)
    """How many rows have each label, whether or not their photos were found."""
    notes: dict[str, list[str]] = field(default_factory=dict)
    """What was left out or assumed, and for which photos."""

    def __len__(self) -> int:
        return len(self.samples)

    def where(self, keep: Iterable[bool]) -> "DataSet":
        return replace(
            self, samples=[sample for sample, kept in zip(self.samples, keep, strict=True) if kept]
        )

    def without(self, reasons: Mapping[int, str]) -> "DataSet":
        """Leaves out the photos at these indices, and notes why."""
        notes = {note: list(names) for note, names in self.notes.items()}
        for index, reason in sorted(reasons.items()):
            notes.setdefault(f"left out, {reason}", []).append(str(self.samples[index].path))
        return replace(self.where(index not in reasons for index in range(len(self))), notes=notes)

    def melanomas_and_nevi(self) -> "DataSet":
        return self.where(sample.label != "other" for sample in self.samples)

    @property
    def counts(self) -> dict[str, int]:
        return {label: sum(sample.label == label for sample in self.samples) for label in LABELS}

    @property
    def is_melanoma(self) -> NDArray[np.bool_]:
        return np.array([sample.label == "melanoma" for sample in self.samples], bool)

    @property
    def groups(self) -> NDArray[np.int64]:
        return np.array([sample.group for sample in self.samples], np.int64)

    @property
    def sources(self) -> NDArray[np.str_]:
        return np.array([sample.source for sample in self.samples], str)

    def findings(self, names: Sequence[str]) -> NDArray[np.float32]:
        """`result[photo, finding]` is 1, 0 or, where it is not known, NaN."""
        return np.array([[presence(s.findings, name) for name in names] for s in self.samples], np.float32)


def load_dataset(paths: Sequence[Path]) -> DataSet:
    """Reads and merges folders and label files."""
    notes: dict[str, list[str]] = defaultdict(list)
    found: list[tuple[Sample, Entry]] = []
    described: list[str] = []
    listed: Counter[str] = Counter()
    for source in map(read_source, paths):
        described += [f"{source.name}: {name}" for name in source.formats]
        notes["left out, in no label table"] += map(str, source.unlisted)
        for entry, files in source.entries:
            listed[entry.label or "unknown"] += 1
            try:
                found.append((_sample(entry, files, source.name), entry))
            except _LeftOutError as error:
                notes[f"left out, {error}"].append(f"{entry.image} ({entry.where})")
            else:
                if formats.normal(entry.label_text) in ("benign", "malignant") or (
                    entry.label_text,
                    entry.label,
                ) == ("1", "melanoma"):
                    notes[f'"{entry.label_text.lower()}" taken to mean {entry.label}'].append(entry.image)
    samples = _each_once(found, notes)
    return DataSet(samples, described, listed, {note: names for note, names in notes.items() if names})


class _LeftOutError(Exception):
    pass


def _sample(entry: Entry, files: list[Path], source: str) -> Sample:
    if entry.label is None:
        raise _LeftOutError(f"unknown label {entry.label_text!r}" if entry.label_text else "no label")
    if not entry.is_dermoscopy:
        raise _LeftOutError("not dermoscopy")
    if not files:
        raise _LeftOutError("photo not found")
    try:
        with open_image(files[0]) as image:
            size = image.size
    except PhotoError as error:
        raise _LeftOutError(error) from error
    digest, *others = dict.fromkeys(hashlib.sha256(file.read_bytes()).hexdigest() for file in files)
    isic_id = formats.ISIC_ID.match(files[0].name)
    if others and not isic_id:
        raise _LeftOutError("several different photos have this name")
    fingerprints = {digest[:12]}
    if isic_id:
        fingerprints.add(hashlib.sha256(isic_id[0].upper().encode()).hexdigest()[:12])
    return Sample(files[0], entry.label, source, size, digest, frozenset(fingerprints), credit=entry.credit)


def _each_once(found: list[tuple[Sample, Entry]], notes: dict[str, list[str]]) -> list[Sample]:
    """Merges the copies of a photo, and numbers the groups that no fold may split."""
    copies = _connected([sample.fingerprints for sample, _ in found])
    groups = _connected([{*sample.fingerprints, *entry.groups} for sample, entry in found])
    by_photo = defaultdict(list)
    for (sample, entry), photo, group in zip(found, copies, groups, strict=True):
        by_photo[photo].append((replace(sample, group=group), entry))
    samples = []
    for (first, first_entry), *repeats in by_photo.values():
        if any(sample.label != first.label for sample, _ in repeats):
            claims = (f"{e.image} is {e.label} ({e.where})" for e in [first_entry, *(e for _, e in repeats)])
            notes["left out, conflicting labels"].append(" but ".join(claims))
            continue
        notes["repeats, counted once"] += [f"{entry.image} ({entry.where})" for _, entry in repeats]
        fingerprints = first.fingerprints.union(*(sample.fingerprints for sample, _ in repeats))
        findings = dict(ChainMap(first_entry.findings, *(entry.findings for _, entry in repeats)))
        samples.append(replace(first, fingerprints=fingerprints, findings=findings))
    return samples


def _connected(keys: Sequence[Iterable[str]]) -> list[int]:
    """Gives items that share a key, directly or through others, the same number."""
    linked = DisjointSet(range(len(keys)))
    first_with: dict[str, int] = {}
    for item, item_keys in enumerate(keys):
        for key in item_keys:
            linked.merge(item, first_with.setdefault(key, item))
    numbers: dict[int, int] = {}
    return [numbers.setdefault(linked[item], len(numbers)) for item in range(len(keys))]
