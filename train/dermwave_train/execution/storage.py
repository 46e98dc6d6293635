"""The plain files that runs, studies and comparisons are made of."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from dermwave.cli.text import spreadsheet_cell
from dermwave.errors import DermwaveError
from dermwave.services.files import write_atomically


def claim_folder(folder: Path, own: str | None) -> None:
    """Makes an output folder before the work starts. Each kind has a report to lose."""
    for kind in {"run", "study", "comparison"} - {own}:
        if (folder / f"{kind}.json").exists():
            raise DermwaveError(f"{folder} holds a {kind}, whose report would be lost; name another folder")
    folder.mkdir(parents=True, exist_ok=True)


def write_csv(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows[0])
    for row in rows:
        writer.writerow(
            f"{value:.6g}" if isinstance(value, float) else spreadsheet_cell(value) for value in row.values()
        )
    write_atomically(path, text.getvalue())


def write_json(path: Path, format_version: int, content: Mapping[str, Any]) -> None:
    write_atomically(path, json.dumps({"format_version": format_version, **content}, indent=2) + "\n")


def read_json(path: Path, kind: str, format_version: int) -> dict[str, Any]:
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
        is_newer = content["format_version"] > format_version
    except (FileNotFoundError, NotADirectoryError) as error:
        raise DermwaveError(f"{path.parent} is not a finished {kind}: it has no {path.name}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise DermwaveError(f"{path} is damaged: {error}") from error
    if is_newer:
        raise DermwaveError(f"the {kind} in {path.parent} is from a newer dermwave; upgrade dermwave")
    return content
