"""Reads a label table into entries."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from dermwave.errors import DermwaveError
from dermwave_train.data import headers
from dermwave_train.data.columns import TICKED, UNTICKED, Column, Layout, LayoutFinder, UnknownColumnError
from dermwave_train.data.entries import Entry
from dermwave_train.data.findings import Finding
from dermwave_train.data.formats import HEADERLESS, Format
from dermwave_train.data.glossary import Glossary
from dermwave_train.data.labelling import Labeller
from dermwave_train.data.sheets import SEPARATORS, Row, read_sheets
from dermwave_train.data.text import is_blank, normal

_NOT_DERMOSCOPY = re.compile(r"(clinical|tbp|rcm|close ?up|macro|overview|no[nt] ?derm)(?!.*dermosc).*")
_DERMOSCOPY = re.compile(r".*derm(at)?osc.*")


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    name: str
    format: Format
    columns: dict[str, list[str]]
    """The headers that were used, by role, and those that were "ignored"."""
    entries: list[Entry]
    """They have no `image` if the table is about lesions, as MILK10k's ground truth is."""

    def has(self, *roles: headers.Role) -> bool:
        return all(role in self.columns for role in roles)


def read_tables(
    path: Path, name: str, glossary: Glossary, names_a_photo: Callable[[str], bool]
) -> tuple[list[Table], list[str]]:
    """The file's tables, and what in it was passed over, and why."""
    tables, ignored = [], []
    sheets = read_sheets(path, name)
    for splits in sheets:
        if any(headers.OWN_OUTPUT.issubset(map(normal, row.cells)) for s in splits for row in s.top[:5]):
            ignored.append(f"{splits[0].name}: dermwave's own scores")
        elif layout := LayoutFinder(glossary, names_a_photo).find(splits):
            rows = list(_body(layout, names_a_photo))
            labeller = Labeller(layout, rows, glossary)
            _refuse_unknown_patients(layout, rows)
            _refuse_unknown_labels(layout, rows, glossary)
            entries = [entry for row in rows for entry in _entries(layout, row, labeller)]
            tables.append(Table(path, layout.sheet.name, layout.format, _headers_by_role(layout), entries))
        else:
            ignored.append(f"{splits[0].name}: no column of photos")
    return tables, ignored if sheets else [f"{name}: no table"]


def _body(layout: Layout, names_a_photo: Callable[[str], bool]) -> Iterator[Row]:
    """The rows that are about a photo or a lesion."""
    subjects = layout.roles["image"] or layout.roles["lesion"]
    for row in layout.sheet.rows_from(layout.first_row):
        where = f"{layout.sheet.name}, line {row.line}"
        if any(_swallows_rows(cell, names_a_photo) for cell in row.cells if "\n" in cell):
            raise DermwaveError(f"{where}: a cell runs over several rows; is a quote left open?")
        if layout.format is not HEADERLESS and any(row.cells[len(layout.columns) :]):
            raise DermwaveError(f"{where}: more cells than headers; put quotes round a cell with a comma")
        is_header_or_sum = any(normal(c.of(row)) in (c.words or "total", "total", "sum") for c in subjects)
        is_legend = not any(column.of(row) for column in subjects + layout.label_columns)
        if not (is_header_or_sum or is_legend):
            yield row


def _swallows_rows(cell: str, names_a_photo: Callable[[str], bool]) -> bool:
    lines = (re.split(f"[{SEPARATORS}]", line) for line in cell.splitlines()[1:])
    return any(len(cells) > 1 and any(names_a_photo(cell.strip()) for cell in cells) for cells in lines)


def _refuse_unknown_patients(layout: Layout, rows: list[Row]) -> None:
    for column in () if layout.roles["patient"] else layout.unexplained:
        if headers.MAYBE_PATIENT.fullmatch(column.words):
            ids = [cell for row in rows if (cell := column.of(row))]
            if len(set(ids)) < len(ids):
                raise UnknownColumnError(layout.sheet.name, column.header, "patient")


def _refuse_unknown_labels(layout: Layout, rows: list[Row], glossary: Glossary) -> None:
    for column in () if layout.label_columns else layout.unexplained:
        claims = [claim for row in rows[:200] if (claim := glossary.claim(column.of(row), ""))]
        diagnoses = [c for c in claims if c.reading.diagnosis and normal(c.text) not in TICKED | UNTICKED]
        if 2 * len(diagnoses) >= len(claims) > 0:
            raise UnknownColumnError(layout.sheet.name, column.header, "label")


def _entries(layout: Layout, row: Row, labeller: Labeller) -> Iterator[Entry]:
    roles, where = layout.roles, f"{layout.sheet.name} line {row.line}"
    entry = Entry(
        image=roles["image"][0].of(row) if roles["image"] else "",
        where=where,
        claims=labeller.claims(row),
        patients=_patients(roles["patient"], row),
        lesions=_ids(roles["lesion"], row),
        is_dermoscopy=_is_dermoscopy(layout, row),
        skin_tone=next(iter(_cells(roles["skin_tone"], row)), ""),
        credit=", ".join(_cells(roles["credit"], row)),
        findings={name: Finding(c.of(row), where) for name, c in layout.findings.items() if c.of(row)},
    )
    photos = dict.fromkeys(_cells(roles["close_up"], row), False) | dict.fromkeys(
        _cells(roles["image"], row), True
    )
    if not roles["image"] or photos.keys() <= {entry.image}:
        yield entry
        return
    for image, is_dermoscopy in photos.items():  # The photos in one row are of one lesion.
        yield replace(entry, image=image, is_dermoscopy=is_dermoscopy, lesions=entry.lesions or (where,))


def _cells(columns: list[Column], row: Row) -> list[str]:
    return [cell for column in columns if (cell := column.of(row))]


def _ids(columns: list[Column], row: Row) -> tuple[str, ...]:
    return tuple(id_ for id_ in map(normal, _cells(columns, row)) if not is_blank(id_))


def _patients(columns: list[Column], row: Row) -> tuple[str, ...]:
    names = [column for column in columns if headers.PERSONS_NAME.fullmatch(column.words)]
    ids = _ids([column for column in columns if column not in names], row)
    # "Smith, Anna" is "Anna Smith".
    name = " ".join(sorted(re.findall(r"\w+", " ".join(_ids(names, row))))) if names else ""
    return (*ids, name) if name else ids


def _is_dermoscopy(layout: Layout, row: Row) -> bool | None:
    for kind in map(normal, _cells(layout.roles["image_type"], row)):
        if _NOT_DERMOSCOPY.fullmatch(kind):
            return False
        if _DERMOSCOPY.fullmatch(kind):
            return True
    return layout.format.is_dermoscopy


def _headers_by_role(layout: Layout) -> dict[str, list[str]]:
    columns: dict[str, list[Column]] = {
        role: layout.roles[role] for role in headers.ROLES if role != "ignore"
    }
    columns |= {
        "label": layout.label_columns,
        "findings": list(layout.findings.values()),
        "ignored": layout.unused,
    }
    return {role: [column.header for column in found] for role, found in columns.items() if found}
