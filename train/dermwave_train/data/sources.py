"""One DATA argument, a folder or a label file, as a list of photos with what is said of each."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from dermwave.errors import DermwaveError
from dermwave.imaging.folders import files_in, is_photo
from dermwave_train.data.class_folders import FolderTree
from dermwave_train.data.columns import UnknownColumnError
from dermwave_train.data.entries import Entry, join_by_lesion, join_by_photo
from dermwave_train.data.formats import HEADERLESS, PLAIN
from dermwave_train.data.glossary import Glossary, option
from dermwave_train.data.photos import Folders, PhotoIndex
from dermwave_train.data.sheets import may_be_table
from dermwave_train.data.tables import Table, read_tables

_MASK_FOLDERS = {"mask", "masks", "segmentation", "segmentations"}
_TABLE_OF_IDS = re.compile("metadata|grouping|patient|lesion", re.IGNORECASE)


@dataclass
class Source:
    name: str
    root: Path
    entries: list[Entry] = field(default_factory=list)
    bystanders: list[Entry] = field(default_factory=list)
    """Rows that add no photo, but whose ids may link others."""
    formats: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    """Files that might have been tables, each with why it is none."""
    unlisted: list[Path] = field(default_factory=list)
    has_patient_folders: bool = False


def read_source(data: Path, name: str, glossary: Glossary) -> Source:
    if not (data.is_dir() or data.is_file()):
        raise DermwaveError(f"no such folder or label file: {data}")
    return _Reader(data, name, glossary, data if data.is_dir() else data.parent).read()


class _Reader:
    def __init__(self, data: Path, name: str, glossary: Glossary, root: Path) -> None:
        self._data, self._glossary = data, glossary
        self._source = Source(name, root)
        self._places: dict[Path, Folders] = {}
        self._documents: list[Path] = []
        for path in files_in(root):
            place = path.parts[len(root.parts) : -1]
            if _MASK_FOLDERS.isdisjoint(map(str.casefold, place)):
                if is_photo(path):
                    self._places[path] = place
                elif may_be_table(path) and path.is_file():
                    self._documents.append(path)
        self._index = PhotoIndex(root, self._places)
        self._folders = FolderTree(self._places.values(), glossary)

    def read(self) -> Source:
        source, data = self._source, self._data
        if data.is_dir():
            chosen = [table for path in self._documents for table in self._read(path)]
            source.tables = list(chosen)
        else:
            chosen = self._read(data)
            if source.root == data.parent and not self._places and any(t.format.photos_above for t in chosen):
                return _Reader(data, source.name, self._glossary, data.parent / "..").read()
            beside = [path for path in self._documents if path.parent == source.root and path != data]
            source.tables = chosen + [table for path in beside for table in self._read_beside(path)]
        for table in source.tables:
            if table.has("image"):
                self._index.locate(table.entries, table.path.parent)
        listing, of_lesions = _labelling_tables(chosen, source.tables)
        if listing:
            source.entries = [entry for table in listing for entry in table.entries]
            source.formats = [f"{t.format.name} ({t.name})" for t in listing + of_lesions if t.has("label")]
        elif data.is_dir():
            self._list_class_folders()
        if not source.formats:
            raise DermwaveError(f"found no labels in {data}; {self._advice(chosen)}")
        # Photos first, as those tables may be what gives an entry its lesion.
        for table in sorted(source.tables, key=lambda table: not table.has("image")):
            if table not in listing:
                self._join(table, with_labels=table in of_lesions)
        self._add_what_folders_say(listing)
        return source

    def _read(self, path: Path) -> list[Table]:
        name = path.name if path == self._data else path.relative_to(self._source.root).as_posix()
        tables, ignored = read_tables(path, name, self._glossary, self._index.knows)
        self._source.ignored += ignored
        return tables

    def _read_beside(self, path: Path) -> list[Table]:
        """A label file's neighbours may hold its ids, or have nothing to do with it."""
        try:
            return self._read(path)
        except DermwaveError as error:
            if isinstance(error, UnknownColumnError) or _TABLE_OF_IDS.search(path.name):
                raise
            self._source.ignored.append(str(error))
            return []

    def _list_class_folders(self) -> None:
        self._folders.refuse_other_codes(str(self._data))
        claims = {place: self._folders.claims(place) for place in set(self._places.values())}
        if any(claim.reading.diagnosis for some in claims.values() for claim in some):
            self._source.formats = ["class folders"]
            self._source.entries = [
                Entry(path.name, str(path.parent), claims[place], files=frozenset({path}))
                for path, place in self._places.items()
            ]

    def _advice(self, tables: list[Table]) -> str:
        for table in tables:
            if unknown := table.columns.get("ignored"):
                role = "image" if table.has("label") else "label"
                return f"{table.name} has the columns {', '.join(unknown)}; type --column {role}=HEADER"
        places = dict.fromkeys(self._places.values()) if self._data.is_dir() else {}
        names = dict.fromkeys(claim.text for place in places for claim in self._folders.claims(place))
        if names:
            return (
                f"the folders {', '.join(map(repr, list(names)[:10]))} are not known as diagnoses; "
                f"add a label table, or type {option('label', next(iter(names)), 'DIAGNOSIS')}"
            )
        return (
            "expected a table with columns such as `image` and `label`, or a folder that holds folders named "
            "melanoma and nevus; for other headers, type --column image=HEADER --column label=HEADER"
        )

    def _join(self, table: Table, with_labels: bool) -> None:
        """Adds what a table that lists no photos of its own says of these."""
        source = self._source
        if table.has("image"):
            left_over = join_by_photo(source.entries, table.entries)
        else:
            left_over = join_by_lesion(source.entries, table.entries, with_labels)
        source.bystanders += left_over
        if len(left_over) == len(table.entries):
            source.tables.remove(table)
            source.ignored.append(f"{table.name}: about other photos")
        elif table.has("label") and not with_labels:
            table.columns["ignored"] = table.columns.pop("label") + table.columns.get("ignored", [])

    def _add_what_folders_say(self, listing: list[Table]) -> None:
        source, is_folder = self._source, self._data.is_dir()
        finds_patients = all(t.format in (PLAIN, HEADERLESS) and not t.has("patient") for t in listing)
        for entry in source.entries:
            if entry.file and (place := self._places.get(entry.file)):
                if is_folder and listing and entry.claims:
                    entry.claims += self._folders.claims_beside_table(place)
                if finds_patients and not entry.patients and (patient := self._folders.patient(place)):
                    entry.patients, source.has_patient_folders = (patient,), True
        if is_folder:
            listed = {file for files in {entry.files for entry in source.entries} for file in files}
            source.unlisted = [path for path in self._places if path not in listed]


def _labelling_tables(chosen: list[Table], at_hand: list[Table]) -> tuple[list[Table], list[Table]]:
    """The tables that list the photos, and those that label whole lesions, as MILK10k's does."""
    labelled = [table for table in chosen if table.has("label")]
    listing = [table for table in labelled if table.has("image")]
    of_lesions = [table for table in labelled or at_hand if table.has("label") and not table.has("image")]
    if of_lesions and not listing:
        listing = [table for table in (at_hand if labelled else chosen) if table.has("image", "lesion")]
    return listing, of_lesions
