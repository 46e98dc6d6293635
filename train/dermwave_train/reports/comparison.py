"""A comparison as files: `results.csv`, `scores.csv`, `comparison.json` and `report.html`."""

from pathlib import Path
from typing import Any

import numpy as np

from dermwave.services.files import write_atomically
from dermwave_train import reports
from dermwave_train.compare.methods import REFERENCE
from dermwave_train.compare.results import Results, Standing
from dermwave_train.execution.storage import write_csv, write_json
from dermwave_train.reports import charts
from dermwave_train.reports.columns import in_columns

FORMAT_VERSION = 1


def save(results: Results, folder: Path) -> None:
    dataset = results.comparison.dataset
    chart = charts.ranking({s.name: s.figures["auc"] for s in results.standings}, "AUC", REFERENCE)
    report = reports.render(
        "comparison.html",
        dataset=dataset,
        remarks=results.remarks,
        standings=results.standings,
        reference=REFERENCE,
        chart=chart,
    )
    write_csv(folder / "results.csv", [_row(standing) for standing in results.standings])
    write_csv(folder / "scores.csv", _scores(results))
    write_atomically(folder / "report.html", report)
    summary = {
        "photos": {label: count for label, count in dataset.counts.items() if count},
        "seed": results.seed,
        "choices_without_the_first_fold": {s.name: s.outcome.choices for s in results.standings},
    }
    write_json(folder / "comparison.json", FORMAT_VERSION, summary)


def as_table(results: Results) -> str:
    rows = [["method", "AUC", f"less {REFERENCE}'s", "sensitivity", "specificity", "MCC", "ms a photo"]]
    for name, outcome, _, figures, _ in results.standings:
        cells = [
            *(str(figures[key]) for key in ("auc", "difference")),
            *(f"{figures[key].value:.3f}" for key in ("sensitivity", "specificity", "mcc")),
            f"{1000 * outcome.seconds:.1f}",
        ]
        rows.append([name, *(cell.replace("nan", "n/a") for cell in cells)])
    return in_columns(rows)


def _scores(results: Results) -> list[dict[str, Any]]:
    samples, folds = results.comparison.dataset.samples, results.comparison.folds.tolist()
    return [
        {
            "method": name,
            "image": str(sample.path),
            "label": sample.label,
            "fold": fold,
            "verdict": "suspicious" if decision >= 0 else "not_suspicious",
            "score": decision,
        }
        for name, outcome in results.comparison.outcomes.items()
        for sample, fold, decision in zip(samples, folds, outcome.decisions.tolist(), strict=True)
        if not np.isnan(decision)
    ]


def _row(standing: Standing) -> dict[str, Any]:
    numbers = {
        **{
            key + end: value
            for key, estimate in standing.figures.items()
            for end, value in zip(("", "_low", "_high"), estimate, strict=True)
        },
        "ms_per_photo": round(1000 * standing.outcome.seconds, 1),
        "photos": standing.photos,
        **{f"auc_in_{source}": estimate.value for source, estimate in standing.by_source.items()},
    }
    known = {key: None if np.isnan(number) else number for key, number in numbers.items()}
    return {"method": standing.name, **known, "recipe": standing.outcome.method.recipe}
