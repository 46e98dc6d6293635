"""The cells of a spreadsheet or of a text file, with no knowledge of what they mean."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import charset_normalizer
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from dermwave.errors import DermwaveError

MAX_TABLE_BYTES = 256 << 20
SEPARATORS = ",;\t|"
_TOP_ROWS = 250
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Apple's cannot be read. It is listed so that the user is told, and its labels are not passed over.
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
_TEXT_TABLES = (".csv", ".tsv", ".tab")
_ANY_TEXT = (".txt", "")


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    """Rows that are not empty. Those below the top are read only on demand, and once."""

    name: str
    top: list[Row]
    rest: Iterator[Row]

    @classmethod
    def of(cls, name: str, rows: Iterable[Row]) -> "Sheet":
        filled = (row for row in rows if any(row.cells))
        return cls(name, list(islice(filled, _TOP_ROWS)), filled)

    def rows_from(self, index: int) -> Iterator[Row]:
        return chain(self.top[index:], self.rest)


def may_be_table(path: Path) -> bool:
    is_excels_lock = path.name.startswith("~$")
    return path.suffix.lower() in _WORKBOOKS + _TEXT_TABLES + _ANY_TEXT and not is_excels_lock


def read_sheets(path: Path, name: str) -> list[list[Sheet]]:
    """Each sheet of the file, in every way that it can be split into cells."""
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise DermwaveError(
                f"{path} is larger than the limit of {MAX_TABLE_BYTES >> 20} MB for a label table"
            )
        if path.suffix.lower() in _WORKBOOKS:
            return [[sheet] for sheet in _workbook_sheets(path, name)]
        content = path.read_bytes()
    except OSError as error:
        raise DermwaveError(f"cannot read {path}: {error.strerror or error}") from error
    decoded = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS).best()
    if decoded is None:
        if path.suffix.lower() in _ANY_TEXT:
            return []
        raise DermwaveError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252; save it as CSV UTF-8")
    text = str(decoded)
    return [[Sheet.of(name, _text_rows(path, text, separator)) for separator in SEPARATORS]]


def _text_rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield Row(reader.line_num, [cell.strip() for cell in cells])
    except csv.Error as error:
        raise DermwaveError(f"{path}, line {reader.line_num}: {error}; is a quote left open?") from error


def _workbook_sheets(path: Path, name: str) -> list[Sheet]:
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            titles = [
                sheet.name
                for sheet in workbook.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
            ]
            return [
                Sheet.of(
                    f"{name}, sheet {title}" if len(titles) > 1 else name,
                    _sheet_rows(workbook, title, tells_merged_cells=path.suffix.lower() != ".ods"),
                )
                for title in titles
            ]
    except CalamineError as error:
        raise DermwaveError(
            f"cannot read the spreadsheet {path} ({error}); save it again as .xlsx or CSV, with no password"
        ) from error


def _sheet_rows(workbook: CalamineWorkbook, title: str, tells_merged_cells: bool) -> Iterator[Row]:
    sheet = workbook.get_sheet_by_name(title, load_merged_cells=tells_merged_cells)
    grid = sheet.to_python(skip_empty_area=False)
    # A patient's cell is often merged over the rows of their photos.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if tells_merged_cells else ():
        for cells in grid[top + 1 : bottom + 1]:
            cells[left : left + 1] = grid[top][left : left + 1]
    return (Row(line, [_cell_text(cell) for cell in cells]) for line, cells in enumerate(grid, start=1))


def _cell_text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()
