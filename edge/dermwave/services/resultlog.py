"""The log that `dermwave watch` appends to: JSON Lines that are also its whole memory."""

import fcntl
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dermwave.errors import DermwaveError

FORMAT_VERSION = 1
_LINE_START = b'{"format_version": '


class ResultLog:
    """Use it in a `with` block. A line is either whole and on the disk, or gone."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = path.open("a+b", buffering=0)
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            self._file.close()
            raise DermwaveError(f"another `dermwave watch` is writing to {path}") from error

    def __enter__(self) -> "ResultLog":
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def recover(self) -> Iterator[dict[str, Any]]:
        """Yields the records, and removes a last line that a kill or a power cut left unfinished."""
        with self.path.open("rb") as lines:
            for number, line in enumerate(lines, start=1):
                if not line.endswith(b"\n") and _LINE_START.startswith(
                    line.rstrip(b"\0")[: len(_LINE_START)]
                ):
                    self._file.truncate(lines.tell() - len(line))
                elif line.strip():
                    yield self._parse(line, number)

    def append(self, record: dict[str, Any]) -> None:
        """Raises OSError, with the log as it was, if the disk is full."""
        line = json.dumps({"format_version": FORMAT_VERSION, **record}).encode() + b"\n"
        end = self._file.seek(0, os.SEEK_END)
        try:
            while line:
                line = line[self._file.write(line) :]
            os.fsync(self._file.fileno())
        except OSError:
            self._file.truncate(end)
            raise

    def _parse(self, line: bytes, number: int) -> dict[str, Any]:
        try:
            record: dict[str, Any] = json.loads(line)
            if record["format_version"] > FORMAT_VERSION:
                raise DermwaveError(f"{self.path} is from a newer dermwave; upgrade dermwave")
            if not {"image", "sha256", "bytes", "modified_ns"} <= record.keys():
                raise ValueError("fields are missing")
        except (KeyError, TypeError, ValueError) as error:
            raise DermwaveError(
                f"{self.path}, line {number}, is not a dermwave result; mend it or name another --log"
            ) from error
        return record
