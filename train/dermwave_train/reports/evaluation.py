"""An evaluation as a table in the terminal, `scores.csv` and `report.html`."""

from collections import Counter
from pathlib import Path
from typing import get_args

from dermwave.model import Verdict
from dermwave.services.files import write_atomically
from dermwave_train import reports
from dermwave_train.evaluation.verdicts import FIGURE_TITLES, Evaluation
from dermwave_train.execution.storage import write_csv
from dermwave_train.reports import charts
from dermwave_train.reports.columns import in_columns


def as_table(evaluation: Evaluation) -> str:
    rows = [["", *evaluation.parts], ["Melanomas / nevi", *map(evaluation.class_counts, evaluation.parts)]]
    rows += [
        [title, *(str(row[name]) for row in evaluation.figures.values())]
        for name, title in FIGURE_TITLES.items()
    ]
    verdicts = get_args(Verdict)
    rows += [[], [f"At {evaluation.threshold:.3f}", *evaluation.verdicts]]
    rows += [
        [verdict, *(str(counts[verdict]) for counts in evaluation.verdicts.values())] for verdict in verdicts
    ]
    return in_columns(rows)


def save(evaluation: Evaluation, folder: Path, title: str, **more: object) -> None:
    """Writes `scores.csv` and `report.html`."""
    rows = [
        {
            "image": p.image,
            "source": s.source,
            "group": s.group,
            "label": s.label,
            "verdict": p.verdict,
            "score": p.score,
            "reason": p.reason,
        }
        for s, p in zip(evaluation.dataset.samples, evaluation.predictions, strict=True)
    ]
    write_csv(folder / "scores.csv", rows)
    is_melanoma = evaluation.dataset.is_melanoma
    series = {
        name: (is_melanoma[part], evaluation.scores[part])
        for name, part in evaluation.parts.items()
        if 0 < is_melanoma[part].sum() < part.sum()
    }
    page = reports.render(
        "evaluation.html",
        title=title,
        evaluation=evaluation,
        dataset=evaluation.dataset,
        remarks=evaluation.warnings,
        titles=FIGURE_TITLES,
        charts=[charts.roc(series, evaluation.threshold), charts.calibration(series)] if series else [],
        reasons=Counter(p.reason for p in evaluation.predictions if p.reason).most_common(),
        **more,
    )
    write_atomically(folder / "report.html", page)
