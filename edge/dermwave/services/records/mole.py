"""A mole's photos, and its one verdict for each visit."""

import unicodedata
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

from dermwave.model import Prediction
from dermwave.services.records.record import Record

# Unicode does not take these for a letter with an accent, but people who type a name do.
_UNDECOMPOSED = str.maketrans({"ł": "l", "đ": "d", "ð": "d", "ø": "o", "\u0131": "i", "æ": "ae", "œ": "oe"})


class Visit(NamedTuple):
    """The photos of one day, as one model judged them."""

    day: date
    threshold: float
    records: list[Record]
    prediction: Prediction

    @classmethod
    def of(cls, records: list[Record]) -> "Visit":
        first = records[0]
        # Format 1 kept no score for each head.
        photos = [
            replace(photo, scores={"melanoma": photo.score})
            if photo.score is not None and not photo.scores
            else photo
            for photo in (record.prediction for record in records)
        ]
        lesion = Prediction.of_lesion(photos, first.threshold)
        return cls(first.label.time.date(), first.threshold, records, lesion)

    @property
    def judged(self) -> list[Record]:
        return [record for record in self.records if record.prediction.score is not None]

    @property
    def worst_first(self) -> list[Record]:
        return sorted(self.records, key=lambda record: -(record.prediction.score or 0))


@dataclass(frozen=True)
class Mole:
    id: str
    records: tuple[Record, ...]

    @property
    def name(self) -> str:
        return self.records[0].label.mole

    @cached_property
    def visits(self) -> list[Visit]:
        """The latest first. A mole may have changed, so old photos must not soften today's verdict."""
        by_visit: dict[tuple[date, str | None], list[Record]] = {}
        for record in sorted(self.records, key=lambda record: record.label.time)[::-1]:
            by_visit.setdefault((record.label.time.date(), record.prediction.model), []).append(record)
        return list(map(Visit.of, by_visit.values()))

    @property
    def was_suspicious(self) -> Visit | None:
        """The last suspicious visit, if the latest is not. A bland or spoilt photo must not bury it."""
        found = next((visit for visit in self.visits if visit.prediction.verdict == "suspicious"), None)
        return None if found is self.visits[0] else found

    @property
    def needs_follow_up(self) -> bool:
        return self.visits[0].prediction.verdict != "not_suspicious" or self.was_suspicious is not None

    @property
    def is_backdated(self) -> bool:
        """Whether the photo that came last is of an earlier day, as from a phone whose date is wrong."""
        return self.records[-1].label.time.date() < self.visits[0].day

    @cached_property
    def spelling(self) -> str:
        """The same for names that differ only in case, accents, spacing or punctuation."""
        return letters_of(self.name) or self.name

    def matches(self, word: str, letters: str) -> bool:
        """Takes a word that is `folded`, and its `letters_of`."""
        return word in self._search_text or bool(letters and letters in self.spelling)

    @cached_property
    def _search_text(self) -> str:
        labels = (record.label for record in self.records)
        photos = (f"{label.upload_name} {label.time:%F %-d %B}" for label in labels)
        return folded(" ".join([self.name, *photos]))


def folded(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    return (
        "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
        .casefold()
        .translate(_UNDECOMPOSED)
    )


def letters_of(text: str) -> str:
    """Without spacing or punctuation either."""
    return "".join(filter(str.isalnum, folded(text)))
