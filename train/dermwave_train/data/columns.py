"""Finds a sheet's header, and gives each column its role."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from dermwave.errors import DermwaveError
from dermwave_train.data import archive, headers
from dermwave_train.data.findings import finding_name
from dermwave_train.data.formats import HEADERLESS, Format, find_format
from dermwave_train.data.glossary import Glossary, option
from dermwave_train.data.headers import Role, header_words, usual_role
from dermwave_train.data.photos import ISIC_ID
from dermwave_train.data.sheets import Row, Sheet
from dermwave_train.data.text import is_blank, normal
from dermwave_train.data.vocabulary import Diagnosis

TICKED = frozenset({"1", "x", "y", "yes", "true"})
UNTICKED = frozenset({"0", "n", "no", "false"})
_MAX_TITLE_ROWS = 50


class UnknownColumnError(DermwaveError):
    """The user must say whether a column has a role."""

    def __init__(self, table: str, header: str, role: Role) -> None:
        super().__init__(
            f"{table}: the column {header!r} may hold each row's {role}; "
            f"type {option('column', role, header)}, or {option('column', 'ignore', header)}"
        )


class Column(NamedTuple):
    position: int
    header: str
    words: str
    """The header, as `header_words` gives it."""

    def of(self, row: Row) -> str:
        return row.cells[self.position] if self.position < len(row.cells) else ""


@dataclass(frozen=True)
class Layout:
    sheet: Sheet
    first_row: int
    """The index in `sheet.top` of the first row below the header."""
    format: Format
    columns: list[Column]
    roles: dict[Role, list[Column]]
    ticks: dict[Column, Diagnosis]
    """Columns that are headed by a diagnosis, and hold 1 or 0."""
    levels: dict[int, Column]
    """Of the ISIC Archive's diagnosis."""
    findings: dict[str, Column]

    @property
    def label_columns(self) -> list[Column]:
        return [*self.roles["label"], *self.ticks, *self.levels.values()]

    @property
    def unused(self) -> list[Column]:
        used = {c for role, columns in self.roles.items() if role != "ignore" for c in columns}
        used |= {*self.label_columns, *self.findings.values()}
        return [column for column in self.columns if column.header and column not in used]

    @property
    def unexplained(self) -> list[Column]:
        return [column for column in self.unused if column not in self.roles["ignore"]]


@dataclass(frozen=True)
class LayoutFinder:
    glossary: Glossary
    names_a_photo: Callable[[str], bool]

    def find(self, splits: list[Sheet]) -> Layout | None:
        """None if the sheet is about neither photos nor lesions. One that we cannot follow is an error."""
        rows = [(sheet, index) for sheet in splits for index in range(len(sheet.top[:_MAX_TITLE_ROWS]))]
        best = max(rows, key=lambda at: self._likeness_to_header(at[0].top[at[1]]), default=None)
        layout = None
        if best and self._likeness_to_header(best[0].top[best[1]]):
            layout = self._below_header(*best)
            if any(self._has_photos(column, layout.sheet.top) for column in layout.roles["image"]):
                return layout
        elif headerless := next(filter(None, map(self._headerless, splits)), None):
            return headerless
        for sheet in splits:
            self._refuse_unknown_image_column(sheet)
        return layout

    def _roles(self, header: str) -> list[Role | None]:
        words = header_words(header)
        return [*self.glossary.roles(header)] or [
            "image" if words in headers.MAYBE_IMAGE else usual_role(words)
        ]

    def _likeness_to_header(self, row: Row) -> int:
        cells = [cell for cell in row.cells if cell]
        # "Mole" is more often a row's label than the header of a lesion's id.
        roles = {role for cell in cells if not self.glossary.term(cell) for role in self._roles(cell)} - {
            None
        }
        if len(cells) < 2 or not roles & {"image", "lesion"}:
            return 0
        return len(roles) + ("label" in roles or any(map(self.glossary.term, cells)))

    def _below_header(self, sheet: Sheet, index: int) -> Layout:
        columns = [Column(n, cell, header_words(cell)) for n, cell in enumerate(sheet.top[index].cells)]
        rows = sheet.top[index + 1 :]
        known = find_format((c.words for c in columns), [cell for row in rows[:5] for cell in row.cells])
        roles = self._assign_roles(sheet.name, columns, rows, known)
        free = [c for c in columns if not self.glossary.roles(c.header) and c not in roles["image"]]
        # The user's choice of a label column shuts out all others.
        may_label = [] if any(self.glossary.roles(c.header) for c in roles["label"]) else free
        ticks = self._ticks([*roles["label"], *may_label], rows)
        roles["label"] = [column for column in roles["label"] if column not in ticks]
        levels = {int(level[1]): c for c in may_label if (level := archive.LEVEL.fullmatch(c.words))}
        if not any(column.words == "isic id" for column in columns):
            roles["label"] += levels.values()  # Somebody's first and second opinion.
            levels = {}
        _refuse_namesakes(sheet.name, [*roles["label"], *ticks])
        findings = {name: column for column in free if (name := finding_name(column.words))}
        return Layout(sheet, index + 1, known, columns, roles, ticks, levels, findings)

    def _assign_roles(
        self, table: str, columns: list[Column], rows: list[Row], known: Format
    ) -> dict[Role, list[Column]]:
        """The user's roles first. Those that they leave open go by the headers."""
        roles: dict[Role, list[Column]] = defaultdict(list)
        for column in columns:
            for role in self.glossary.roles(column.header):
                roles[role].append(column)
        free = [column for column in columns if not self.glossary.roles(column.header)]
        roles["image"] = roles["image"] or self._image_column(table, free, rows)
        taken = set(roles)
        for column in free:
            usual = known.roles.get(column.words) or usual_role(column.words)
            is_photos_name = column.words == "name" and self._has_photos(column, rows)
            if usual and usual not in taken and column not in roles["image"] and not is_photos_name:
                roles[usual].append(column)
        return roles

    def _image_column(self, table: str, columns: list[Column], rows: list[Row]) -> list[Column]:
        """The best of those whose header fits, if any."""

        def merit(column: Column) -> tuple[bool, bool, bool]:
            # An "id" can be a photo's name by chance, so a proper header goes before it.
            is_proper = usual_role(column.words) == "image"
            return self._has_photos(column, rows), is_proper, _has_folders(column, rows)

        fitting = [column for column in columns if "image" in self._roles(column.header)]
        if not fitting:
            return []
        best = max(fitting, key=merit)
        _refuse_namesakes(table, [column for column in fitting if column.words == best.words])
        is_about_lesions = any(usual_role(column.words) == "lesion" for column in columns)
        return [] if is_about_lesions and not any(merit(best)) else [best]

    def _has_photos(self, column: Column, rows: list[Row]) -> bool:
        return any(self._is_photo(column.of(row)) for row in rows)

    def _ticks(self, columns: list[Column], rows: list[Row]) -> dict[Column, Diagnosis]:
        ticks = {}
        for column in columns:
            diagnosis = self.glossary.term(column.header) or self.glossary.term(
                column.words.removeprefix("is ")
            )
            if diagnosis and not column.words.isdecimal():
                cells = [cell for row in rows if not is_blank(cell := normal(column.of(row)))]
                if 2 * sum(cell in TICKED | UNTICKED for cell in cells) >= len(cells):
                    ticks[column] = diagnosis
        # A lone "scar" or "eczema" is a remark on the patient.
        return ticks if any(diagnosis.label == "melanoma" for diagnosis in ticks.values()) else {}

    def _headerless(self, sheet: Sheet) -> Layout | None:
        """For rows that hold just a photo and its label."""
        for row in sheet.top:
            filled = [Column(n, f"number {n + 1}", "") for n, cell in enumerate(row.cells) if cell]
            if (
                len(filled) == 2
                and self._is_photo(filled[0].of(row))
                and self.glossary.term(filled[1].of(row))
            ):
                return self._without_header(sheet, *filled)
        return None

    def _without_header(self, sheet: Sheet, image: Column, label: Column) -> Layout | None:
        first = next(
            index
            for index, row in enumerate(sheet.top)
            if self._is_photo(image.of(row)) or self.glossary.term(label.of(row))
        )
        has_isic_ids = any(ISIC_ID.match(image.of(row)) for row in sheet.top)
        if any(image.of(row) and label.of(row) for row in sheet.top[:first][-1:]) and not has_isic_ids:
            return None  # A header that we do not know, over a column that may be anything.
        roles: dict[Role, list[Column]] = defaultdict(list)
        roles["image"], roles["label"] = [image], [label]
        return Layout(sheet, first, HEADERLESS, [image, label], roles, {}, {}, {})

    def _is_photo(self, cell: str) -> bool:
        is_one_cell = not re.search(r"[,;\t|]", cell)
        return is_one_cell and (self.names_a_photo(cell) or bool(ISIC_ID.match(cell)))

    def _refuse_unknown_image_column(self, sheet: Sheet) -> None:
        """A table that says something of these photos is never passed over."""
        rows = [row for row in sheet.top if sum(map(bool, row.cells)) > 1]
        # In a table of anything else, a number is a photo's name by chance.
        takes_numbers = rows and {"label", "patient"} & {r for c in rows[0].cells for r in self._roles(c)}
        headers_above_photos = (
            Column(position, "", "").of(above)
            for above, row in pairwise([Row(0, []), *rows])
            for position, cell in enumerate(row.cells)
            if self._is_photo(cell) and (takes_numbers or not normal(cell).isdecimal())
        )
        header = next(headers_above_photos, None)
        if header == "":
            raise DermwaveError(f"{sheet.name} names photos, but has no header; add one such as image,label")
        if header and not self.glossary.roles(header) and "close_up" not in self._roles(header):
            raise UnknownColumnError(sheet.name, header, "image")


def _has_folders(column: Column, rows: list[Row]) -> bool:
    return any(re.search(r"[/\\]", column.of(row)) for row in rows)


def _refuse_namesakes(table: str, columns: list[Column]) -> None:
    words = [column.words for column in columns]
    if repeated := [word for word in words if words.count(word) > 1]:
        raise DermwaveError(f"{table} has two columns named {repeated[0]!r}; keep one")
