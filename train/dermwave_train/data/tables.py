"""Reads a label table in any of the known formats, however a spreadsheet saved it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from dermwave.errors import DermwaveError
from dermwave_train.data import formats
from dermwave_train.data.findings import Finding, finding_columns
from dermwave_train.data.formats import Format, Label, normal

MAX_TABLE_BYTES = 256 << 20
_SEPARATORS = ",;\t|"
_MAX_TITLE_ROWS = 50


@dataclass(frozen=True)
class Entry:
    """What one row, or one file in a class folder, says of a photo."""

    image: str
    where: str
    label: Label | None = None
    label_text: str = ""
    groups: tuple[str, ...] = ()
    """Its patient and lesion, as far as they are known."""
    is_dermoscopy: bool = True
    credit: str = ""
    findings: dict[str, Finding] = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    path: Path
    format: Format | None
    """None for a table that names photos but has no labels, such as ISIC 2019's metadata."""
    entries: list[Entry]


def read_table(path: Path) -> Table | None:
    """None if the file has no column of photos, or is dermwave's own output."""
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise DermwaveError(
            f"{path} is larger than the limit of {MAX_TABLE_BYTES >> 20} MB for a label table"
        )
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    unlabelled = None
    for separator in _SEPARATORS:
        top = list(islice(_rows(path, text, separator), _MAX_TITLE_ROWS))
        for line, cells in top:
            header = [normal(cell) for cell in cells]
            if set(header) >= formats.OWN_OUTPUT_COLUMNS:
                return None
            if set(header) & set(formats.IMAGE_COLUMNS) and sum(map(bool, header)) > 1:
                if known := next((f for f in formats.FORMATS if set(f.columns) <= set(header)), None):
                    return _table(path, text, separator, line, header, known)
                unlabelled = unlabelled or _table(path, text, separator, line, header, None)
        if not unlabelled and (
            header := next(filter(None, (_implied_header(cells) for _, cells in top)), [])
        ):
            first = next(line for line, cells in top if formats.ISIC_ID.search("".join(cells)))
            return _table(path, text, separator, first - 1, header, formats.HEADERLESS)
    return unlabelled


def _implied_header(cells: list[str]) -> list[str]:
    """Names for the columns of a row that holds just an ISIC id and a label."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    is_id = len(filled) == 2 and re.fullmatch(rf"(?i){formats.ISIC_ID.pattern}[\w.]*", filled[0])
    if not (is_id and formats.HEADERLESS.label({"label": filled[1]})):
        return []
    names = iter(formats.HEADERLESS.columns)
    return [next(names) if cell.strip() else "" for cell in cells]


def _rows(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        yield from ((reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))
    except csv.Error as error:
        raise DermwaveError(f"{path}, line {reader.line_num}: {error}; is a quote left open?") from error


def _table(
    path: Path, text: str, separator: str, after: int, header: list[str], known: Format | None
) -> Table:
    image_column = next(name for name in formats.IMAGE_COLUMNS if name in header)
    label_columns = dict.fromkeys(column for column, _ in known.rules) if known else {}
    if repeated := [name for name in (image_column, *label_columns) if header.count(name) > 1]:
        raise DermwaveError(f"{path} has two columns named {repeated[0]!r}; keep one")
    group_columns = {
        kind: [name for name in header if re.fullmatch(pattern, name)]
        for kind, pattern in formats.GROUP_COLUMNS.items()
    }
    findings = finding_columns(header)
    entries = []
    for line, cells in _rows(path, text, separator):
        if line <= after or (cells[0] != "" and [normal(cell) for cell in cells] == header):
            continue
        row = dict(zip(header, map(str.strip, cells), strict=False))
        if "\n" in "".join(row.get(name, "") for name in (image_column, *label_columns)):
            raise DermwaveError(f"{path}, line {line}: a cell runs over several lines; is a quote left open?")
        label_text = " / ".join(filter(None, (row.get(column) for column in label_columns)))
        if row.get(image_column) or label_text:  # Otherwise a legend or a footnote.
            where = f"{path.name} line {line}"
            type_column, other_types = formats.NOT_DERMOSCOPY
            entries.append(
                Entry(
                    image=row.get(image_column, ""),
                    where=where,
                    label=known.label(row) if known else None,
                    label_text=label_text,
                    groups=tuple(_groups(row, group_columns)),
                    is_dermoscopy=not re.fullmatch(other_types, normal(row.get(type_column, ""))),
                    credit=", ".join(filter(None, map(row.get, formats.CREDIT_COLUMNS))),
                    findings={name: Finding(row[c], where) for name, c in findings.items() if row.get(c)},
                )
            )
    return Table(path, known, entries)


def _groups(row: dict[str, str], columns: dict[str, list[str]]) -> Iterator[str]:
    ids = {
        kind: {normal(row.get(name, "")) for name in names} - formats.BLANK_IDS
        for kind, names in columns.items()
    }
    yield from (f"patient {patient}" for patient in ids["patient"])
    # Lesions are often numbered afresh for each patient.
    yield from (f"lesion {lesion}" for lesion in ids["lesion"] if not (lesion.isdecimal() and ids["patient"]))
