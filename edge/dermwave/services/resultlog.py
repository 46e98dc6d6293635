"""The log of `dermwave watch`, and of the page's records: JSON Lines that are also their whole memory."""

import contextlib
import fcntl
import io
import json
import os
from collections import deque
from collections.abc import Callable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeAlias

from dermwave.errors import DermwaveError
from dermwave.services.files import sync_folder, write_atomically

Result: TypeAlias = dict[str, Any]

FORMAT_VERSION = 1
_LINE_START = b'{"format_version": '
_RECENT_LINES = 10_000  # How far behind a copy may be that is put in the log's place.


class ResultLog:
    """Use it in a `with` block. A line is either whole and on the disk, or gone.

    It writes to whichever file has its name, so it may be rotated or replaced while it is open.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = self._open()
        self._as_left = _state(self._file.fileno())
        self._recent: deque[bytes] = deque(maxlen=_RECENT_LINES)

    def __enter__(self) -> "ResultLog":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with contextlib.suppress(OSError, DermwaveError):
            if self._recent and self.path.exists():
                self.follow()
        self._file.close()

    def recover(self) -> Iterator[Result]:
        """Yields the results, and removes a last line that a kill or a power cut left unfinished."""
        with self.path.open("rb") as lines:
            for number, line in enumerate(lines, start=1):
                if _is_unfinished(line):
                    self._file.truncate(lines.tell() - len(line))
                elif line.strip():
                    yield self._parse(line, number)

    def append(self, result: Result) -> None:
        """Raises OSError, with the log as it was, if the disk is full."""
        self.follow()
        self._write(line := _line(result))
        self._recent.append(line)

    def follow(self) -> None:
        """Takes up a file that was put in the log's place, or changed by another program.

        An empty one is a fresh start. A copy, such as an editor saves, gets the results that came after it.
        """
        with contextlib.suppress(FileNotFoundError):
            if _state(self.path) == self._as_left:
                return
        self._reopen()
        present = set(map(_identity, self.recover()))
        if not present:
            self._recent.clear()
        newer = takewhile(lambda line: _identity(json.loads(line)) not in present, reversed(self._recent))
        self._write(b"".join(reversed(list(newer))))

    def rewrite(self, change: Callable[[Result], Result | None]) -> None:
        """Changes each result, or drops it for None: all of them or, after a crash, none."""
        self.follow()
        content = b"".join(map(_line, filter(None, map(change, self.recover()))))
        file, mode = self.path.resolve(), self.path.stat().st_mode
        write_atomically(file, content)
        self._recent.clear()
        self._reopen()
        self._as_left = _state(self._file.fileno())
        with contextlib.suppress(PermissionError):  # A USB stick's FAT has no modes.
            file.chmod(mode)

    def _open(self) -> io.FileIO:
        file = self.path.open("a+b", buffering=0)
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            file.close()
            raise DermwaveError(f"another dermwave is writing to {self.path}") from error
        sync_folder(self.path.parent)
        return file

    def _reopen(self) -> None:
        fcntl.flock(self._file, fcntl.LOCK_UN)  # It may be the same file still.
        previous, self._file = self._file, self._open()
        previous.close()

    def _write(self, lines: bytes) -> None:
        end = self._file.seek(0, os.SEEK_END)
        if end and os.pread(self._file.fileno(), 1, end - 1) != b"\n":  # As some editors leave it.
            lines = b"\n" + lines
        try:
            while lines:
                lines = lines[self._file.write(lines) :]
            os.fsync(self._file.fileno())
        except OSError:
            self._file.truncate(end)
            raise
        self._as_left = _state(self._file.fileno())

    def _parse(self, line: bytes, number: int) -> Result:
        try:
            result: Result = json.loads(line)
            if result["format_version"] > FORMAT_VERSION:
                raise DermwaveError(f"{self.path} is from a newer dermwave; upgrade dermwave")
            if not {"image", "sha256", "bytes", "modified_ns"} <= result.keys():
                raise ValueError("fields are missing")
        except (KeyError, TypeError, ValueError) as error:
            raise DermwaveError(
                f"{self.path}, line {number}, is not a dermwave result; mend it, or move the file away"
            ) from error
        return result


def _line(result: Result) -> bytes:
    return json.dumps({"format_version": FORMAT_VERSION, **result}).encode() + b"\n"


def _is_unfinished(line: bytes) -> bool:
    if line.endswith(b"\n") or not _LINE_START.startswith(line.rstrip(b"\0")[: len(_LINE_START)]):
        return False
    try:
        json.loads(line)
    except ValueError:
        return True
    return False


def _identity(result: Result) -> tuple[object, ...]:
    return result["image"], result["sha256"], result["modified_ns"]


def _state(file: Path | int) -> tuple[int, ...]:
    status = os.stat(file)  # noqa: PTH116 (it may be a descriptor)
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
