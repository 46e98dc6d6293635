"""The folder that `--save` names: the photos, and a result log of their records."""

import contextlib
import os
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path

from dermwave.errors import DermwaveError
from dermwave.imaging.decode import open_image
from dermwave.services.files import dated_name, sync_folder
from dermwave.services.records.record import Record, id_of
from dermwave.services.resultlog import Result, ResultLog

LOG_NAME = "dermwave-records.jsonl"
_UNFINISHED = ".partial"
# A photo's, and `write_atomically`'s copy of the log. Other programs' are not ours to remove.
_OUR_UNFINISHED = re.compile(rf"\.([\d_-]{{20}}[0-9a-f]{{6}}\.\w+|[0-9a-f]{{16}})\{_UNFINISHED}")


class RecordFolder:
    """A kill at any moment leaves no saved record without its photo, and no photo without its record."""

    def __init__(self, path: Path) -> None:
        """Raises OSError if the folder cannot be written."""
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path, self._log = path, ResultLog(path / LOG_NAME)

    def close(self) -> None:
        self._log.close()

    def recover(self) -> list[Record]:
        """The records. A save that was cut off is finished if its line is in the log, and else undone."""
        try:
            records = list(map(Record.from_result, self._log.recover()))
        except (KeyError, TypeError, ValueError) as error:
            raise DermwaveError(f"{self._log.path} has a damaged record ({error}); mend it") from error
        logged = {record.prediction.image for record in records}
        for unfinished in self.path.glob(f".*{_UNFINISHED}"):
            if unfinished.stem[1:] in logged:
                unfinished.replace(self.path / unfinished.stem[1:])
            elif _OUR_UNFINISHED.fullmatch(unfinished.name):
                unfinished.unlink()
        return records

    def save(self, record: Record, photo: bytes) -> Record:
        """Under a name of our own, as an upload's name is the sender's to choose."""
        if record.prediction.verdict == "error":  # Whatever it is, it is not a photo to keep.
            self._log.append(record.to_result(modified_ns=0))
        else:
            name = dated_name(_suffix(photo))
            record = replace(record, prediction=replace(record.prediction, image=name))
            with self._staged(name, photo) as modified_ns:
                self._log.append(record.to_result(modified_ns))
        return replace(record, is_saved=True, save_error=None)

    def photo_of(self, record: Record) -> Path | None:
        """None if it is gone. A log that was edited cannot lead out of the folder."""
        path = (self.path / (record.prediction.image or "")).resolve()
        return path if path.is_relative_to(self.path.resolve()) and path.is_file() else None

    def move(self, records: Collection[Record], mole_id: str, mole: str) -> None:
        self._rewrite(records, lambda result: result | {"mole_id": mole_id, "mole": mole})

    def delete(self, records: Collection[Record]) -> None:
        """The photos go first, which on a full disk makes room for the log to be written anew."""
        for path in filter(None, map(self.photo_of, records)):
            path.unlink()
        try:
            self._rewrite(records, lambda _: None)
        except DermwaveError as error:
            raise DermwaveError(
                f"its photos are deleted, but not yet its name ({error}); "
                "if the disk is full, delete more moles and then this one again"
            ) from error

    def _rewrite(self, records: Collection[Record], change: Callable[[Result], Result | None]) -> None:
        if ids := {record.label.id for record in records}:
            self._log.rewrite(lambda result: change(result) if id_of(result) in ids else result)

    @contextlib.contextmanager
    def _staged(self, name: str, photo: bytes) -> Iterator[int]:
        """Holds the photo on the disk, and gives it its name only if the block succeeds."""
        unfinished = self.path / f".{name}{_UNFINISHED}"
        try:
            with unfinished.open("xb") as file:
                file.write(photo)
                file.flush()
                os.fsync(file.fileno())
            sync_folder(self.path)
            yield unfinished.stat().st_mtime_ns
        except (OSError, DermwaveError):
            unfinished.unlink(missing_ok=True)
            raise
        unfinished.replace(self.path / name)


def _suffix(photo: bytes) -> str:
    with open_image(photo) as image:
        return "." + {"JPEG": "jpg", "HEIF": "heic"}.get(str(image.format), str(image.format).lower())
