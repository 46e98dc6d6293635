"""Finds the files that have changed in a folder and below it, at next to no cost while none has."""

# Paths are strings here, as a Path for each file would triple a survey's cost.
# ruff: noqa: PTH112, PTH116, PTH118

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import watchfiles

from dermwave.imaging.folders import is_housekeeping

_TICK_SECONDS = 0.05
_TICKS_WITHOUT_EVENTS = 1200  # Until they are tried again.
_LEAST_PAUSES = {False: 0.25, True: 2.0}  # Seconds between quick surveys, and between thorough ones.
_CPU_SHARE, _WAITING_SHARE = 0.0015, 0.1  # Of all time, for each kind of survey.


class Version(NamedTuple):
    bytes: int
    modified_ns: int
    changed_ns: int
    """Moves even when a writer holds the other two still, as Samba can."""


class _Listing(NamedTuple):
    version: Version | None
    folders: list[str]
    files: dict[str, Version | None]


class Inbox:
    """Names are relative to its folder. Hidden files and systems' own folders are left out."""

    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        self._root, self._warn = os.path.join(folder.absolute(), ""), warn
        self._listings: dict[str, _Listing] = {}
        self._reported: set[str] = set()

    def changes(self) -> Iterator[list[str]]:
        """Yields the names that may have changed, many times a second and for ever.

        Events bring them at once. Surveys find what events miss, which on a network drive is everything.
        """
        due = dict.fromkeys((True, False), 0.0)
        for paths in _events(self._root):
            names = [path.removeprefix(self._root) for path in paths]
            changed = [name for name in names if self._is_watched(name)]
            if any(self._is_new_folder(name) for name in changed):
                due[False] = 0
            for thorough in due:
                if time.monotonic() >= due[thorough]:
                    found, pause = self._timed_survey(thorough)
                    changed, due[thorough] = changed + found, time.monotonic() + pause
            yield changed

    def survey(self, thorough: bool = True) -> list[str]:
        """What is new or changed since the last. A quick one finds only new names, by the folders' dates."""
        changed, listings, visited = [], {}, set()
        waiting = [""]
        while waiting:
            folder = waiting.pop()
            listing = known = self._listings.get(folder, _Listing(None, [], {}))
            try:
                status = _fresh_status(self._root + folder)
                if (identity := (status.st_dev, status.st_ino)) in visited:  # By way of a link.
                    continue
                visited.add(identity)
                if thorough or _version(status) != known.version:
                    listing = self._list(folder, _version(status), {} if thorough else known.files)
                    changed += sorted(name for name, _ in listing.files.items() - known.files.items())
                self._reported.discard(folder)
            except OSError as error:
                self.report(folder, error)
            listings[folder] = listing
            waiting += listing.folders
        self._listings = listings
        return changed

    def version_of(self, name: str) -> Version | None:
        """None for a file that has gone or cannot be reached. If it returns, a survey will name it again."""
        try:
            return _version(os.stat(self._root + name))
        except OSError as error:
            self.report(name, error)
            if listing := self._listings.get(_folder_of(name)):
                listing.files.pop(name, None)
            return None

    def report(self, name: str, error: OSError) -> None:
        """Once for each, and not for what has merely been moved away."""
        if name not in self._reported and not (name and isinstance(error, FileNotFoundError)):
            self._reported.add(name)
            self._warn(f"cannot read {self._root}{name} for now: {error.strerror}")

    def _list(self, folder: str, version: Version, known: dict[str, Version | None]) -> _Listing:
        listing = _Listing(version, [], {})
        with os.scandir(self._root + folder) as entries:
            for entry in entries:
                name = folder + entry.name
                if _is_folder(entry):
                    if not is_housekeeping(entry.name):
                        listing.folders.append(f"{name}/")
                elif not entry.name.startswith("."):
                    listing.files[name] = known.get(name) or self.version_of(name)
        listing.folders.sort(key=lambda name: name[:-1], reverse=True)  # The last is visited first.
        return listing

    def _is_watched(self, name: str) -> bool:
        folder = _folder_of(name)
        return folder in self._listings and not name.startswith(f"{folder}.")

    def _is_new_folder(self, name: str) -> bool:
        return f"{name}/" not in self._listings and os.path.isdir(self._root + name)

    def _timed_survey(self, thorough: bool) -> tuple[list[str], float]:
        """With the pause that makes up for its cost. Listing a folder that has changed is not idling."""
        started, cpu_started, before = time.monotonic(), time.process_time(), self._listings
        found = self.survey(thorough)
        earned = max(
            (time.process_time() - cpu_started) / _CPU_SHARE, (time.monotonic() - started) / _WAITING_SHARE
        )
        was_idle = thorough or all(listing is before.get(name) for name, listing in self._listings.items())
        return found, max(_LEAST_PAUSES[thorough], earned if was_idle else 0)


def _events(folder: str) -> Iterator[list[str]]:
    """The paths that the system says have changed, at each tick. It goes on ticking if the system fails."""
    while True:
        # Too many folders, the folder gone, or a name that is not UTF-8.
        with contextlib.suppress(OSError, RuntimeError):
            for changes in watchfiles.watch(
                folder,
                watch_filter=None,
                debounce=1,
                step=round(1000 * _TICK_SECONDS),
                rust_timeout=1,
                yield_on_timeout=True,
                force_polling=False,
                ignore_permission_denied=True,
            ):
                yield sorted({path for _, path in changes})
        for _ in range(_TICKS_WITHOUT_EVENTS):
            yield []
            time.sleep(_TICK_SECONDS)


def _folder_of(name: str) -> str:
    return name[: name.rfind("/") + 1]


def _version(status: os.stat_result) -> Version:
    return Version(status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _fresh_status(folder: str) -> os.stat_result:
    """NFS answers `stat` from a cache up to a minute old, but asks its server on `open`."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        return os.fstat(descriptor)
    finally:
        os.close(descriptor)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    with contextlib.suppress(OSError):  # A link that loops.
        return entry.is_dir()
    return False
