"""Records as CSV, for a spreadsheet."""

import csv
import io
from collections.abc import Iterable

from dermwave.model import HEADS
from dermwave.services.files import spreadsheet_cell
from dermwave.services.records.mole import Mole

COLUMNS = (
    *("time", "mole", "mole_verdict", "mole_score", "verdict", "score", "reason"),
    *(f"{head}_score" for head in HEADS),
    *("threshold", "model", "image", "upload_name", "mole_id", "id"),
)


def as_csv(moles: Iterable[Mole]) -> bytes:
    """A row for each photo. The byte order mark tells Excel that the names are UTF-8."""
    rows = csv.DictWriter(text := io.StringIO(), COLUMNS, extrasaction="ignore")
    rows.writeheader()
    for visit in (visit for mole in moles for visit in mole.visits):
        for record in visit.records:
            row = {
                **vars(record.prediction),
                **record.label._asdict(),
                **{f"{head}_score": score for head, score in (record.prediction.scores or {}).items()},
                "time": record.label.time.isoformat(timespec="seconds"),
                "threshold": record.threshold,
                "mole_verdict": visit.prediction.verdict,
                "mole_score": visit.prediction.score,
            }
            rows.writerow({column: spreadsheet_cell(value) for column, value in row.items()})
    return text.getvalue().encode("utf-8-sig", "backslashreplace")
