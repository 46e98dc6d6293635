"""All the moles that the page lists, saved or only in memory."""

import contextlib
import hashlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from dermwave.errors import DermwaveError
from dermwave.model import Prediction
from dermwave.services.records.folder import RecordFolder
from dermwave.services.records.mole import Mole, folded, letters_of
from dermwave.services.records.record import Label, Record

MAX_UNSAVED = 2_000
"""Beyond so many records that are only in memory, the oldest is dropped."""


class Register:
    """With no `path` it touches no disk. It is for one thread at a time."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.records: dict[str, Record] = {}
        self.unsaved: dict[str, Record] = {}
        self.moles: dict[str, Mole] = {}
        """In the order in which they last got a photo."""
        self._opened: RecordFolder | None = None

    def close(self) -> None:
        if self._opened:
            self._opened.close()

    def folder(self) -> RecordFolder:
        """Raises OSError while the disk is full or missing, which must not stop the judging."""
        if not self._opened:
            assert self.path
            with contextlib.ExitStack() as on_failure:
                folder = on_failure.enter_context(contextlib.closing(RecordFolder(self.path)))
                self._put(folder.recover())
                on_failure.pop_all()
            self._opened = folder
        return self._opened

    def add(self, label: Label, photo: bytes, prediction: Prediction, threshold: float) -> Record:
        if known := self.moles.get(label.mole_id):
            label = label._replace(mole=known.name)
        record = Record(label, prediction, threshold, hashlib.sha256(photo).hexdigest(), len(photo))
        return self.save(record, photo)

    def save(self, record: Record, photo: bytes) -> Record:
        """Lists the record whether or not it can be saved."""
        if self.path and not record.is_saved:
            try:
                record = self.folder().save(record, photo)
            except (OSError, DermwaveError) as error:
                record = replace(record, save_error=getattr(error, "strerror", None) or str(error))
        self._put([record])
        if len(self.unsaved) > MAX_UNSAVED:
            self._drop([next(iter(self.unsaved.values()))])
        return record

    def move(self, records: Collection[Record], mole_id: str, name: str) -> None:
        """Renames a mole, joins it to another, or takes a photo out of it."""
        if saved := [record for record in records if record.is_saved]:
            self.folder().move(saved, mole_id, name)
        self._drop(record for record in records if record.label.mole_id != mole_id)
        self._put(
            replace(record, label=record.label._replace(mole_id=mole_id, mole=name)) for record in records
        )

    def delete(self, records: Collection[Record]) -> None:
        if saved := [record for record in records if record.is_saved]:
            self.folder().delete(saved)
        self._drop(records)

    def search(self, query: str) -> Iterator[Mole]:
        """The moles that hold each word in their name, a photo's name or a date. The latest come first."""
        words = [(word, letters_of(word)) for word in folded(query).split()]
        return (mole for mole in reversed(self.moles.values()) if all(mole.matches(*word) for word in words))

    def namesakes(self, mole: Mole) -> list[Mole]:
        """The moles before it that it may be the same as. Only a person can tell."""
        earlier = takewhile(lambda other: other is not mole, self.moles.values())
        return [other for other in earlier if other.spelling == mole.spelling][::-1] if mole.name else []

    def _put(self, records: Iterable[Record]) -> None:
        for record in records:
            own_id, mole_id = record.label.id, record.label.mole_id
            mole = self.moles.get(mole_id, Mole(mole_id, ()))
            if own_id not in self.records:
                self.moles.pop(mole_id, None)  # So that it goes to the end.
            self.moles[mole_id] = Mole(mole_id, (*_others(mole, own_id), record))
            self.records[own_id] = self.unsaved[own_id] = record
            if record.is_saved:
                del self.unsaved[own_id]

    def _drop(self, records: Iterable[Record]) -> None:
        for label in (record.label for record in records):
            del self.records[label.id]
            self.unsaved.pop(label.id, None)
            if others := _others(self.moles[label.mole_id], label.id):
                self.moles[label.mole_id] = Mole(label.mole_id, others)
            else:
                del self.moles[label.mole_id]


def _others(mole: Mole, record_id: str) -> tuple[Record, ...]:
    return tuple(record for record in mole.records if record.label.id != record_id)
