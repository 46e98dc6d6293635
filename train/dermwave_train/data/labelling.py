"""What the label columns of a table say of each row."""

from collections.abc import Iterable, Iterator
from functools import cache

from dermwave.errors import DermwaveError
from dermwave_train.data import formats, headers
from dermwave_train.data.archive import archive_claims
from dermwave_train.data.claims import Claim
from dermwave_train.data.columns import TICKED, UNTICKED, Column, Layout
from dermwave_train.data.glossary import Glossary, option
from dermwave_train.data.sheets import Row
from dermwave_train.data.text import is_blank, normal
from dermwave_train.data.vocabulary import DIAGNOSES, Nature
from dermwave_train.data.wording import UNKNOWN, Reading

_OPPOSITES = {"melanoma": "not melanoma", "malignant": "benign"}


def unexplained_code(texts: Iterable[str], glossary: Glossary) -> str | None:
    """Beside a 2, a 1 need not mean melanoma, nor a 0 nevus. Returns the message that says so."""
    codes = sorted({code for code in map(normal, texts) if code.isdecimal()})
    unexplained = [code for code in codes if not glossary.defines(code)]
    others = [code for code in codes if code not in ("0", "1")]
    if not (others and {"0", "1"}.intersection(unexplained)):
        return None
    options = " ".join(option("label", code, "DIAGNOSIS") for code in unexplained[:10])
    return f"has the label {others[0]} beside 0 or 1; say what each means: {options}"


class Labeller:
    def __init__(self, layout: Layout, rows: list[Row], glossary: Glossary) -> None:
        self._layout, self._glossary = layout, glossary
        self._drop_coded_columns(rows)
        self._columns = layout.label_columns
        self._claims = cache(self._read)

    def claims(self, row: Row) -> tuple[Claim, ...]:
        return self._claims(tuple(column.of(row) for column in self._columns))

    def _drop_coded_columns(self, rows: list[Row]) -> None:
        """Class numbers beside a column of words add nothing. Alone, they need the user's word."""
        layout = self._layout
        for column in list(layout.roles["label"]):
            cells = [
                cell for cell in {column.of(row) for row in rows} if normal(cell) not in layout.format.codes
            ]
            if message := unexplained_code(cells, self._glossary):
                if len(layout.label_columns) == 1 or self._glossary.roles(column.header):
                    raise DermwaveError(f"{layout.sheet.name} {message}")
                layout.roles["label"].remove(column)

    def _read(self, texts: tuple[str, ...]) -> tuple[Claim, ...]:
        layout, cells = self._layout, dict(zip(self._columns, texts, strict=True))
        written = (self._written(column, cells[column]) for column in layout.roles["label"])
        claims = (*filter(None, written), *self._ticked(cells))
        if not (layout.levels or layout.format.name == formats.ARCHIVE):
            return claims
        columns = map(layout.levels.get, (1, 2, 3))
        return archive_claims([self._written(c, cells[c]) if c else None for c in columns], claims)

    def _written(self, column: Column, text: str) -> Claim | None:
        if not self._glossary.defines(text):
            if headers.PATHOLOGY.fullmatch(column.words) and normal(text) in TICKED | UNTICKED:
                return None
            text = self._layout.format.codes.get(normal(text), text)
        return self._glossary.claim(text, f"column {column.header}")

    def _ticked(self, cells: dict[Column, str]) -> Iterator[Claim]:
        ticks = self._layout.ticks
        ticked = [column for column in ticks if normal(cells[column]) in TICKED]
        unticked = [column for column in ticks if normal(cells[column]) in UNTICKED]
        is_neither = not ticked and {"melanoma", "nevus"} <= {ticks[column].name for column in unticked}
        if is_neither and self._layout.format is not formats.PLAIN:
            return  # A public set has a column for every diagnosis, so this row has none.
        for column in ticks:
            place = f"column {column.header}"
            opposite = _OPPOSITES.get(ticks[column].name)
            if column in ticked:
                yield Claim(column.header, place, Reading(ticks[column]))
            elif column not in unticked:
                if not is_blank(normal(cells[column])):
                    yield Claim(cells[column], place, Reading(None, UNKNOWN, Nature(0)))
            elif opposite and ticks[column] not in map(ticks.get, ticked):
                yield Claim(opposite, place, Reading(DIAGNOSES[opposite]))
        if is_neither:
            yield Claim("neither melanoma nor nevus", "the columns", Reading(DIAGNOSES["other"]))
