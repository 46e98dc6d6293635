"""One DATA argument, a folder or a label file, as a list of photos with what is said of each."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path, PureWindowsPath

from dermwave.errors import DermwaveError
from dermwave.imaging.folders import files_in, is_photo
from dermwave_train.data.formats import match_label, normal
from dermwave_train.data.tables import Entry, Table, read_table

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", "")
_MASK_FOLDERS = {"mask", "masks", "segmentation", "segmentations"}
_COLLECTIONS = "(image|img|photo|picture|jpe?g|png|train|training|test|val|valid|validation|all|data)s?"
_EXPECTED = (
    "expected a UTF-8 CSV table with columns such as `image` and `label`, "
    "or a folder that holds folders named melanoma and nevus"
)


@dataclass(frozen=True)
class Source:
    name: str
    formats: list[str]
    entries: list[tuple[Entry, list[Path]]]
    """Each with the files that it could mean."""
    unlisted: list[Path]


def read_source(data: Path) -> Source:
    if not data.exists():
        raise DermwaveError(f"no such folder or label file: {data}")
    root = data if data.is_dir() else data.parent
    photos: list[Path] = []
    others: list[Path] = []
    for path in files_in(root):
        if not _MASK_FOLDERS & {part.casefold() for part in path.relative_to(root).parts[:-1]}:
            (photos if is_photo(path) else others).append(path)

    if data.is_dir():
        candidates = [path for path in others if path.suffix.lower() in _TABLE_SUFFIXES and path.is_file()]
    else:
        # Lesion ids may lie in a second table, as ISIC 2019's do.
        candidates = [
            data,
            *(p for p in others if p.parent == root and p.match("*[Mm]etadata*.csv") and p != data),
        ]
    tables = [table for table in map(read_table, candidates) if table]
    labelled = [table for table in tables if table.format and (data.is_dir() or table.path == data)]
    if labelled:
        found = [f"{table.format.name} ({table.path.name})" for table in labelled if table.format]
        entries = _listed_in_tables(labelled, photos)
    elif data.is_dir() and (entries := _in_class_folders(root, photos)):
        found = ["class folders"]
    else:
        raise DermwaveError(f"found no labels in {data}; {_EXPECTED}")

    _refuse_other_codes(data, [entry for entry, _ in entries])
    entries = _with_metadata(entries, [table for table in tables if table not in labelled])
    listed = {path for _, paths in entries for path in paths}
    unlisted = [path for path in photos if path not in listed] if data.is_dir() else []
    return Source(root.resolve().name, found, entries, unlisted)


def _with_metadata(
    entries: list[tuple[Entry, list[Path]]], tables: list[Table]
) -> list[tuple[Entry, list[Path]]]:
    """Adds the ids and the findings that tables without labels hold."""
    more = defaultdict(list)
    for entry in chain.from_iterable(table.entries for table in tables):
        more[_key(entry.image)].append(entry)

    def merged(entry: Entry) -> Entry:
        for other in more.get(_key(entry.image), ()):
            entry = replace(
                entry, groups=entry.groups + other.groups, findings=other.findings | entry.findings
            )
        return entry

    return [(merged(entry), paths) for entry, paths in entries]


def _refuse_other_codes(data: Path, entries: list[Entry]) -> None:
    """Beside a 2, a 1 need not mean melanoma."""
    codes = {(normal(entry.label_text), entry.label) for entry in entries}
    unknown = sorted(code for code, label in codes if label is None and code.isdecimal())
    if unknown and ("1", "melanoma") in codes:
        raise DermwaveError(
            f"{data} has the label {unknown[0]} beside 0 or 1; write melanoma, nevus and other instead"
        )


def _listed_in_tables(tables: list[Table], photos: list[Path]) -> list[tuple[Entry, list[Path]]]:
    by_key = defaultdict(list)
    for photo in photos:
        by_key[_key(photo.name)].append(photo)

    def locate(image: str, folder: Path) -> list[Path]:
        written = PureWindowsPath(image)  # Takes either kind of slash.
        if (as_written := folder / written.as_posix()).is_file():
            return [as_written]
        paths = by_key.get(_key(image), [])
        # Among namesakes, prefer the same folder's name, then the same file name, then the table's folder.
        for is_closer in (
            lambda path: path.parent.name.casefold() == written.parent.name.casefold(),
            lambda path: written.name.casefold() in (path.name.casefold(), path.stem.casefold()),
            lambda path: path.is_relative_to(folder),
        ):
            paths = list(filter(is_closer, paths)) or paths
        return paths

    return [(entry, locate(entry.image, table.path.parent)) for table in tables for entry in table.entries]


def _in_class_folders(root: Path, photos: list[Path]) -> list[tuple[Entry, list[Path]]]:
    entries = []
    for photo in photos:
        folders = photo.relative_to(root).parts[:-1]
        # Numbered folders are more often patients than classes, so they count only at the top.
        names = [name for depth, name in enumerate(folders) if depth == 0 or not name.isdecimal()]
        label = next(filter(None, map(match_label, reversed(names))), None)
        text = next((name for name in reversed(names) if match_label(name)), "/".join(folders))
        # Photos that share a folder below their class are taken to be of one patient.
        is_patient = folders and folders[-1] != text and not re.fullmatch(_COLLECTIONS, normal(folders[-1]))
        groups = (f"folder {photo.parent.resolve()}",) if label and is_patient else ()
        entries.append((Entry(photo.name, str(photo.parent), label, text, groups), [photo]))
    return entries if any(entry.label for entry, _ in entries) else []


def _key(image: str) -> str:
    """A photo's name without its folder, its extension and ISIC's "_downsampled"."""
    name = PureWindowsPath(image.casefold())
    has_extension = name.suffix[1:].isalpha() and len(name.suffix) <= 5
    return (name.stem if has_extension else name.name).removesuffix("_downsampled")
