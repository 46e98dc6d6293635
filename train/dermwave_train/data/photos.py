"""Finds the file that a row means. A namesake in another patient's folder is never taken for it."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from dermwave_train.data.entries import Entry
from dermwave_train.data.folder_names import is_collection
from dermwave_train.data.text import folded, normal

ISIC_ID = re.compile(r"isic_\d{7}", re.IGNORECASE)
_EXTENSION = re.compile(r"\.[a-z]{2,4}$")

Folders: TypeAlias = tuple[str, ...]
_Relation: TypeAlias = Literal["at", "below", "moved to", "of"]
"""A photo lies at some folders, below them, at them but for names like "images", or in a patient's."""
_Key: TypeAlias = tuple[_Relation, Folders, str]
_NOBODY = ("",)


class Photo(NamedTuple):
    path: Path
    folders: Folders
    """Those below the source's root, `folded`."""
    name: str


class Fit(IntEnum):
    """How well a file's place fits a written path, best first."""

    AS_WRITTEN = 0
    DEEPER = 1
    MOVED = 2


class _Match(NamedTuple):
    files: frozenset[Path]
    rank: tuple[Fit, bool]
    """Lower is better. The second part is true if the extension differs."""
    folders: Folders


def _split(image: str) -> tuple[Folders, str]:
    *folders, name = folded(image).replace("\\", "/").split("/")
    return tuple(folder for folder in folders if folder not in ("", ".")), name


def _stem(name: str) -> str:
    return _EXTENSION.sub("", name).removesuffix("_downsampled")


def _tails(folders: Folders) -> Iterator[Folders]:
    return (folders[start:] for start in range(len(folders) + 1))


@cache
def _telling(folders: Folders) -> Folders:
    return tuple(folder for folder in folders if not is_collection(folder))


class PhotoIndex:
    """Every look-up is by key, as a clinic may have ten thousand files named IMG_0001.jpg."""

    def __init__(self, root: Path, paths: Iterable[Path]) -> None:
        self._root = root
        self._photos = [Photo(path, *_split("/".join(path.parts[len(root.parts) :]))) for path in paths]
        self._stems = {_stem(photo.name) for photo in self._photos}

    def knows(self, image: str) -> bool:
        return _stem(_split(image)[1]) in self._stems

    def locate(self, entries: list[Entry], table_folder: Path) -> None:
        """Sets the `files` of one table's entries."""
        place = _split("/".join((*table_folder.parts[len(self._root.parts) :], "")))[0]
        owners = {id_ for entry in entries for id_ in entry.patients}
        search = _Search(table_folder, self._near(place), owners, self._as_listed)
        matches = [search.find(entry) for entry in entries]
        # A file belongs to the row that names it best, and to no row if two folders have lost one like it.
        claimants: dict[frozenset[Path], set[tuple[tuple[Fit, bool], Folders]]] = defaultdict(set)
        for match in filter(None, matches):
            claimants[match.files].add((match.rank, match.folders if match.rank[0] is Fit.MOVED else ()))
        winners = {files: _sole_best(ranks) for files, ranks in claimants.items()}
        for entry, found in zip(entries, matches, strict=True):
            if found and (found.rank == winners[found.files] or ISIC_ID.search(entry.image)):
                entry.files = found.files

    def _as_listed(self, path: Path) -> Path:
        """The path under which we have this file, if another led to it."""
        return self._by_real_path.get(path.resolve(), path)

    @cached_property
    def _by_real_path(self) -> dict[Path, Path]:
        return {photo.path.resolve(): photo.path for photo in self._photos}

    def _near(self, place: Folders) -> list[Photo]:
        """The photos below a table's folder or, if it has none, below the nearest folder that has."""
        for depth in range(len(place), -1, -1):
            if any(photo.folders[:depth] == place[:depth] for photo in self._photos):
                break
        return [
            photo._replace(folders=photo.folders[depth:]) if photo.folders[:depth] == place[:depth] else photo
            for photo in self._photos
            if photo.folders[:depth] == place[:depth] or ISIC_ID.match(photo.name)
        ]


def _sole_best(claimants: set[tuple[tuple[Fit, bool], Folders]]) -> tuple[Fit, bool] | None:
    best, *others = sorted(rank for rank, _ in claimants)
    return None if best in others else best


class _Search:
    def __init__(
        self, folder: Path, photos: list[Photo], owners: set[str], as_listed: Callable[[Path], Path]
    ) -> None:
        self._folder, self._as_listed = folder, as_listed
        self._folders = {tail for place in {photo.folders for photo in photos} for tail in _tails(place)}
        self._photos: dict[_Key, list[Photo]] = defaultdict(list)
        owners_of = cache(lambda folders: owners.intersection(map(normal, folders)))
        for photo in photos:
            stem = _stem(photo.name)
            self._photos["at", photo.folders, stem].append(photo)
            self._photos["moved to", _telling(photo.folders), stem].append(photo)
            for tail in _tails(photo.folders):
                self._photos["below", tail, stem].append(photo)
            for owner in owners_of(photo.folders) or _NOBODY:
                self._photos["of", (owner,), stem].append(photo)
        self._narrowed = cache(self._narrow)

    def find(self, entry: Entry) -> _Match | None:
        folders, name = _split(entry.image)
        stem = _stem(name)
        if folders and ("at", folders, stem) not in self._photos:  # It may lead out of the source.
            path = self._folder / entry.image.replace("\\", "/")
            if os.path.isfile(path):  # noqa: PTH113 - `Path.is_file` raises if a name is too long.
                return _Match(frozenset({self._as_listed(path)}), (Fit.AS_WRITTEN, False), folders)
        for fit, how, place in self._places(entry, folders):
            if (how, place, stem) in self._photos:
                files, is_renamed = self._narrowed((how, place, stem), name)
                if fit is Fit.AS_WRITTEN and len(files) > 1:  # They differ only in letter case.
                    files = files & {self._folder / entry.image} or files
                return _Match(files, (fit, is_renamed), folders)
        return None

    def _places(self, entry: Entry, folders: Folders) -> Iterator[tuple[Fit, _Relation, Folders]]:
        if not folders:
            yield from ((Fit.AS_WRITTEN, "of", (patient,)) for patient in entry.patients)
        yield Fit.AS_WRITTEN, "at", folders
        if folders:
            yield Fit.DEEPER, "below", folders
        if ISIC_ID.search(entry.image):  # It names one photo in the world.
            yield Fit.MOVED, "below", ()
        elif not folders:
            yield (Fit.DEEPER, "of", _NOBODY) if entry.patients else (Fit.DEEPER, "below", ())
        elif folders not in self._folders:  # If its folder is here, the photo is missing from it.
            yield from ((Fit.MOVED, "moved to", tail) for tail in _tails(_telling(folders)))
            if not _telling(folders):
                yield from ((Fit.MOVED, "of", (patient,)) for patient in entry.patients + _NOBODY)

    def _narrow(self, key: _Key, name: str) -> tuple[frozenset[Path], bool]:
        """Prefers the very name to one with another extension, and says if there is none."""
        photos = self._photos[key]
        exact = [photo for photo in photos if name in (photo.name, _EXTENSION.sub("", photo.name))]
        return frozenset(photo.path for photo in exact or photos), not exact
