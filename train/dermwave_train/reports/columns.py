"""Tables for a terminal."""

from collections.abc import Iterable
from itertools import zip_longest

from dermwave.cli.text import printable


def in_columns(rows: Iterable[Iterable[str]]) -> str:
    """Each column is as wide as its widest cell. Rows may be short, or empty."""
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip_longest(*cells, fillvalue="")]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
