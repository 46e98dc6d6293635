"""Judges each photo that arrives in a folder exactly once, and only when it is whole."""

import contextlib
import fcntl
import hashlib
import signal
import time
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from dermwave.imaging.folders import files_in, is_photo
from dermwave.model import Model
from dermwave.services.resultlog import ResultLog

QUIET_SECONDS = 1.0
"""How long a file must stay unchanged before it is read."""
PATIENCE_SECONDS = 60.0
"""How long a file that cannot be read may be a stalled upload, before it is logged as an error."""
_UNFINISHED = (".part", ".partial", ".filepart", ".crdownload", ".tmp")  # To be renamed when whole.


class _Version(NamedTuple):
    bytes: int
    modified_ns: int

    @classmethod
    def of(cls, path: Path) -> "_Version":
        status = path.stat()
        return cls(status.st_size, status.st_mtime_ns)


class _Arrival(NamedTuple):
    version: _Version
    due: float
    has_failed: bool = False


class Watcher:
    def __init__(self, model: Model, folder: Path, log: ResultLog) -> None:
        self._model, self._folder, self._log = model, folder, log
        self._done: dict[str, _Version] = {}
        self._logged: set[tuple[str, str]] = set()
        self._arriving: dict[str, _Arrival] = {}
        for record in log.recover():
            self._remember(record)

    def poll(self) -> Iterator[dict[str, Any]]:
        """Looks through the folder once, and yields each record that it has logged.

        If the log cannot be written this raises OSError, and a later call takes the photo up again.
        """
        waiting, self._arriving = self._arriving, {}
        for path in files_in(self._folder, skip_unreadable=True):
            name = path.relative_to(self._folder).as_posix()
            with contextlib.suppress(FileNotFoundError):  # Moved away in the meantime.
                version = _Version.of(path)
                if self._done.get(name) == version:
                    continue
                arrival = waiting.get(name)
                if not arrival or arrival.version != version:
                    arrival = _Arrival(version, time.monotonic() + QUIET_SECONDS)
                self._arriving[name] = arrival
                if time.monotonic() >= arrival.due and (record := self._judge(path, name, arrival)):
                    self._log.append(record)
                    self._remember(record)
                    yield record

    def _judge(self, path: Path, name: str, arrival: _Arrival) -> dict[str, Any] | None:
        if path.suffix in _UNFINISHED or not (path.is_file() and is_photo(path)):
            self._done[name] = arrival.version
            return None
        if _is_open_for_writing(path):
            return None
        digest = _digest(path)
        if (name, digest) in self._logged:
            self._remember({"image": name, "sha256": digest, **arrival.version._asdict()})
            return None
        prediction = self._model.predict(path)
        if _Version.of(path) != arrival.version:
            return None
        if prediction.verdict == "error" and not arrival.has_failed:
            self._arriving[name] = _Arrival(
                arrival.version, time.monotonic() + PATIENCE_SECONDS, has_failed=True
            )
            return None
        return {
            **asdict(prediction),
            "image": name,
            "threshold": self._model.threshold,
            "time": datetime.now().astimezone().isoformat(timespec="seconds"),
            "sha256": digest,
            **arrival.version._asdict(),
        }

    def _remember(self, record: dict[str, Any]) -> None:
        self._logged.add((record["image"], record["sha256"]))
        if record["sha256"]:  # Without one it could not be opened, and is tried until it can.
            self._done[record["image"]] = _Version(record["bytes"], record["modified_ns"])


def _digest(path: Path) -> str:
    with contextlib.suppress(PermissionError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def _is_open_for_writing(path: Path) -> bool:
    """Linux refuses a read lease on such a file. Where it cannot tell, the quiet time has to do."""
    try:
        with path.open("rb") as file:
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # The default signal for a broken lease kills.
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except (AttributeError, OSError) as error:
        return isinstance(error, BlockingIOError)
    return False
