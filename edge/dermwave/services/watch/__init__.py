"""Judges each photo that arrives in a folder exactly once, and only when it is whole."""

import contextlib
import hashlib
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

from dermwave.imaging.folders import is_photo
from dermwave.model import Model
from dermwave.services.resultlog import Result, ResultLog
from dermwave.services.watch.inbox import Inbox, Version
from dermwave.services.watch.wholeness import has_gaps, has_visible_writer, is_surely_closed

# How long a file must stay unchanged before it is judged:
QUIET_SECONDS = 0.05
"""If no program has it open. It gives one that has just closed it the time to rename it."""
UNSEEN_WRITER_SECONDS = 1.0
"""If Linux cannot tell."""
GAPS_SECONDS = 5.0
"""If no program has it open, but it has gaps."""
PATIENCE_SECONDS = 60.0
"""If it looks like a stalled upload: it is open, cannot be read, or has gaps that a writer may yet fill."""
_RETRY_SECONDS = 5.0
_UNFINISHED = (".part", ".partial", ".filepart", ".crdownload", ".tmp")  # To be renamed when whole.


@dataclass
class _Arrival:
    version: Version | None = None
    since: float = 0.0
    next_look: float = 0.0
    has_failed: bool = False


class Watcher:
    def __init__(
        self, model: Model, folder: Path, log: ResultLog, warn: Callable[[str], None] = lambda _: None
    ) -> None:
        self.inbox = Inbox(folder, warn)
        self._model, self._folder, self._log = model, folder, log
        self._arriving: dict[str, _Arrival] = {}
        self._done: dict[str, Version] = {}
        self._digests: dict[str, str] = {}
        self._as_logged: dict[str, tuple[int, int] | None] = {}
        for result in log.recover():
            name, was_read = result["image"], result.get("verdict") != "error"
            self._digests[name] = result["sha256"]
            self._as_logged[name] = (result["bytes"], result["modified_ns"]) if was_read else None

    def poll(self, changed: Iterable[str] | None = None) -> Iterator[Result]:
        """Takes the names of changed files, or else looks for them. Yields each result that it has logged.

        If the log cannot be written this raises OSError, and a later call takes the photo up again.
        """
        for name in self.inbox.survey() if changed is None else changed:
            self._arriving.setdefault(name, _Arrival()).next_look = 0
        self._log.follow()
        now = time.monotonic()
        for name in [name for name, arrival in self._arriving.items() if arrival.next_look <= now]:
            if (version := self._new_version(name)) and (result := self._judge_if_whole(name, version)):
                self._log.append(result)
                self._digests[name] = result["sha256"]
                self._finish(name, version)
                yield result

    def _new_version(self, name: str) -> Version | None:
        version = self.inbox.version_of(name)
        if version and self._as_logged.pop(name, None) == (version.bytes, version.modified_ns):
            self._done[name] = version
        if not version or version == self._done.get(name):
            del self._arriving[name]
            return None
        return version

    def _judge_if_whole(self, name: str, version: Version) -> Result | None:
        arrival, now = self._arriving[name], time.monotonic()
        if arrival.version != version:
            arrival = self._arriving[name] = _Arrival(version, since=now)
        quiet = now - arrival.since
        arrival.next_look = now + min(quiet / 20, 1)
        if quiet < (PATIENCE_SECONDS if arrival.has_failed else QUIET_SECONDS):
            return None
        try:
            return self._judge(name, version, quiet)
        except OSError as error:  # One file's fault, or a network's, must not hold up the others.
            self.inbox.report(name, error)
            arrival.next_look = now + _RETRY_SECONDS
            return None

    def _judge(self, name: str, version: Version, quiet: float) -> Result | None:
        path = self._folder / name
        if path.suffix.lower() in _UNFINISHED or not (path.is_file() and is_photo(path)):
            self._finish(name, version)
            return None
        if not _has_rested(path, quiet):
            return None
        digest = _digest(path)
        if digest == self._digests.get(name):
            self._finish(name, version)
            return None
        prediction = self._model.predict(path)
        if self.inbox.version_of(name) != version:
            return None
        if prediction.verdict == "error" and not self._arriving[name].has_failed:
            self._arriving[name].has_failed = True
            return None
        return {
            **asdict(prediction),
            "image": name,
            "threshold": self._model.threshold,
            "time": datetime.now().astimezone().isoformat(timespec="seconds"),
            "sha256": digest,
            "bytes": version.bytes,
            "modified_ns": version.modified_ns,
        }

    def _finish(self, name: str, version: Version) -> None:
        self._done[name] = version
        del self._arriving[name]


def _has_rested(path: Path, quiet: float) -> bool:
    if quiet >= PATIENCE_SECONDS:
        return True
    if is_surely_closed(path):
        return quiet >= GAPS_SECONDS or not has_gaps(path)
    return quiet >= UNSEEN_WRITER_SECONDS and not has_gaps(path) and not has_visible_writer(path)


def _digest(path: Path) -> str:
    """Empty for a file that we may not read, which is logged as an error."""
    with contextlib.suppress(PermissionError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""
