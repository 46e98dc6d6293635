"""Labelled photos, with an account of where each label came from and of what was left out."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dermwave_train.arrays import Bools, Ints
from dermwave_train.data import perceptual
from dermwave_train.data.findings import Finding, presence
from dermwave_train.data.vocabulary import CANCERS, LABELS, OTHER_LABELS, Label


@dataclass(frozen=True)
class Sample:
    path: Path
    label: Label
    diagnosis: str
    """Its name in the vocabulary, such as "basal cell carcinoma"."""
    source: str
    size: tuple[int, int]
    digest: str
    """Of the file's content."""
    fingerprints: frozenset[str]
    """Short hashes of the content, the public ISIC id and the picture's look, by which a copy is known."""
    lesion: int
    """Shared by the photos of one lesion."""
    group: int
    """Shared by the photos of one patient or lesion. No fold splits it."""
    skin_tone: str = ""
    """As the table has it, on whatever scale."""
    credit: str = ""
    findings: Mapping[str, Finding] = field(default_factory=dict)

    @property
    def marks(self) -> frozenset[str]:
        """The fingerprints that a model keeps. A perceptual one knows the very same bytes too."""
        has_perceptual = any(mark.startswith(perceptual.PREFIX) for mark in self.fingerprints)
        return self.fingerprints - {self.digest[:12]} if has_perceptual else self.fingerprints


@dataclass(frozen=True)
class DataSet:
    samples: list[Sample]
    close_ups: list[Sample] = field(default_factory=list)
    """Photos taken without a dermatoscope. They share the samples' lesions and groups, and count nowhere."""
    formats: list[str] = field(default_factory=list)
    listed: Counter[str] = field(default_factory=Counter)
    """How many rows have each label, whether or not their photos were found."""
    notes: dict[str, list[str]] = field(default_factory=dict)
    """What was left out or assumed, and for which photos."""
    hints: list[str] = field(default_factory=list)
    """The options to type for what was not understood."""
    accounts: dict[str, dict[str, Any]] = field(default_factory=dict)
    """For each source: its tables, columns and words, and how its patients were found."""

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
        return self.where(~self.is_other)

    @property
    def counts(self) -> dict[str, int]:
        """Each photo counts under one label."""
        return {label: sum(sample.label == label for sample in self.samples) for label in LABELS}

    def counts_in_words(self) -> str:
        return ", ".join(
            f"{count} {label.replace('_', ' ')}" for label, count in self.counts.items() if count
        )

    @property
    def labels(self) -> NDArray[np.str_]:
        return np.array([sample.label for sample in self.samples], str)

    @property
    def is_melanoma(self) -> Bools:
        return np.isin(self.labels, ["melanoma"])

    @property
    def is_cancer(self) -> Bools:
        return np.isin(self.labels, CANCERS)

    @property
    def is_other(self) -> Bools:
        """Neither melanoma nor nevus."""
        return np.isin(self.labels, OTHER_LABELS)

    @property
    def lesions(self) -> Ints:
        return np.array([sample.lesion for sample in self.samples], np.int64)

    @property
    def groups(self) -> Ints:
        return np.array([sample.group for sample in self.samples], np.int64)

    @property
    def sources(self) -> NDArray[np.str_]:
        return np.array([sample.source for sample in self.samples], str)

    def findings(self, names: Sequence[str]) -> NDArray[np.float32]:
        """`result[photo, finding]` is 1, 0 or, where it is not known, NaN."""
        return np.array([[presence(s.findings, name) for name in names] for s in self.samples], np.float32)
