"""An evaluation as a table in the terminal, `scores.csv` and `report.html`."""

from collections import Counter
from pathlib import Path
from typing import get_args

from dermwave.model import HEADS, Verdict
from dermwave.services.files import write_atomically
from dermwave_train import reports
from dermwave_train.evaluation.outcomes import Outcomes
from dermwave_train.evaluation.verdicts import Evaluation
from dermwave_train.execution.storage import write_csv
from dermwave_train.reports import charts
from dermwave_train.reports.columns import in_columns

OUTCOME_TITLES = [name.replace("_", " ").capitalize() for name in Outcomes._fields]


def as_table(evaluation: Evaluation) -> str:
    verdicts = [["", *(label.replace("_", " ") for label in evaluation.verdicts)]]
    verdicts += [
        [verdict, *(str(counts[verdict]) for counts in evaluation.verdicts.values())]
        for verdict in get_args(Verdict)
    ]
    tables = [
        figures_table(evaluation),
        in_columns(verdicts),
        outcomes_table(evaluation, *evaluation.outcomes),
    ]
    return "\n\n".join(filter(None, tables))


def figures_table(evaluation: Evaluation) -> str:
    rows = [["", *evaluation.parts], ["Melanomas / nevi", *map(evaluation.class_counts, evaluation.parts)]]
    rows += [
        [title, *(str(row[name]) for row in evaluation.figures.values())]
        for name, title in evaluation.titles.items()
    ]
    return in_columns(rows) if evaluation.parts else ""


def outcomes_table(evaluation: Evaluation, *facets: str) -> str:
    rows: list[list[str]] = []
    for facet in facets:
        rows += [[], [f"By {facet.replace('_', ' ')}", *OUTCOME_TITLES]]
        rows += [[name, *map(str, row)] for name, row in evaluation.outcomes[facet].items()]
    return in_columns(rows[1:])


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
            **{f"{head}_score": (p.scores or {}).get(head) for head in HEADS},
        }
        for s, p in zip(evaluation.dataset.samples, evaluation.predictions, strict=True)
    ]
    write_csv(folder / "scores.csv", rows)
    is_melanoma = evaluation.dataset.is_melanoma
    series = {
        name: (is_melanoma[part], evaluation.ranks[part])
        for name, part in evaluation.parts.items()
        if 0 < is_melanoma[part].sum() < part.sum()
    }
    page = reports.render(
        "evaluation.html",
        title=title,
        evaluation=evaluation,
        dataset=evaluation.dataset,
        remarks=evaluation.warnings,
        outcome_titles=OUTCOME_TITLES,
        charts=[charts.roc(series, evaluation.threshold), charts.calibration(series)] if series else [],
        reasons=Counter(p.reason for p in evaluation.predictions if p.reason).most_common(),
        **more,
    )
    write_atomically(folder / "report.html", page)
