"""An evaluation as a table in the terminal, `scores.csv` and `report.html`."""

from collections import Counter
from pathlib import Path
from typing import TypeAlias, get_args

from dermwave.model import HEADS, Verdict
from dermwave.model.rounding import threshold_text
from dermwave.services.files import write_atomically
from dermwave_train import reports
from dermwave_train.evaluation.operating_points import OperatingPoint
from dermwave_train.evaluation.outcomes import Outcomes
from dermwave_train.evaluation.verdicts import ALL_SOURCES, FIGURE_TITLES, Evaluation
from dermwave_train.execution.storage import write_csv
from dermwave_train.modelling.training import Training
from dermwave_train.reports import charts
from dermwave_train.reports.columns import in_columns
from dermwave_train.reports.thumbnails import galleries

Table: TypeAlias = list[list[str]]
"""Its first row holds the headings."""


def sections(evaluation: Evaluation) -> dict[str, list[Table]]:
    """The terminal and the page show the same tables."""
    found = {
        "Melanoma against nevus": [figures(evaluation)],
        "Verdicts": [verdicts(evaluation)],
        "Who is cleared": [outcomes(evaluation, facet) for facet in evaluation.outcomes],
        "Operating points": [operating_points(evaluation)],
    }
    if lesions := evaluation.by_lesion:
        found["With one verdict for each lesion"] = [figures(lesions), outcomes(lesions, "diagnosis")]
    return found


def training_sections(training: Training) -> dict[str, list[Table]]:
    found = sections(training.out_of_fold)
    if left_out := training.sources_left_out:
        found["With each source left out"] = [figures(left_out), outcomes(left_out, "source")]
    if training.side_by_side:
        found["Side by side, on photos that none was trained on"] = [side_by_side(training.side_by_side)]
    return found


def as_text(titled: dict[str, list[Table]]) -> str:
    shown = {title: [in_columns(table) for table in tables if table] for title, tables in titled.items()}
    return "\n\n".join(f"{title}\n" + "\n\n".join(tables) for title, tables in shown.items() if tables)


def figures(evaluation: Evaluation) -> Table:
    rows = [["", *evaluation.parts], ["Melanomas / nevi", *map(evaluation.class_counts, evaluation.parts)]]
    rows += [
        [title, *(str(row[name]) for row in evaluation.figures.values())]
        for name, title in evaluation.titles.items()
    ]
    return rows if evaluation.parts else []


def verdicts(evaluation: Evaluation) -> Table:
    rows = [
        [verdict, *(str(counts[verdict]) for counts in evaluation.verdicts.values())]
        for verdict in get_args(Verdict)
    ]
    return [["", *map(_in_words, evaluation.verdicts)], *rows]


def outcomes(evaluation: Evaluation, facet: str) -> Table:
    rows = [[name, *map(str, row)] for name, row in evaluation.outcomes[facet].items()]
    return [[_in_words(facet), *map(_in_words, Outcomes._fields)], *rows]


def operating_points(evaluation: Evaluation) -> Table:
    rows = [
        [
            threshold_text(threshold) + " (the model's)" * (threshold == evaluation.threshold),
            *(f"{sensitivity:.1%}", f"{specificity:.1%}", f"{referrals:.1f}"),
        ]
        for threshold, sensitivity, specificity, referrals in evaluation.operating_points
    ]
    return [list(map(_in_words, OperatingPoint._fields)), *rows] if rows else []


def side_by_side(rivals: dict[str, Evaluation]) -> Table:
    names = ("auc", "sensitivity", "specificity")
    rows = [["", *(FIGURE_TITLES[name] for name in names), *map(_in_words, Outcomes._fields)]]
    for rival, evaluation in rivals.items():
        overall = evaluation.figures.get(ALL_SOURCES, {})
        rows.append(
            [rival, *(str(overall.get(name, "n/a")) for name in names), *map(str, evaluation.overall)]
        )
    return rows


def save(
    evaluation: Evaluation, folder: Path, title: str, titled: dict[str, list[Table]], leads: list[str]
) -> None:
    """Writes `scores.csv` and `report.html`, which holds small copies of some of the photos."""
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
        leads=leads,
        sections=titled,
        dataset=evaluation.dataset,
        remarks=evaluation.warnings,
        charts=[charts.roc(series, evaluation.threshold), charts.calibration(series)] if series else [],
        reasons=Counter(p.reason for p in evaluation.predictions if p.reason).most_common(),
        galleries=galleries(evaluation),
    )
    write_atomically(folder / "report.html", page)


def _in_words(name: str) -> str:
    return name.replace("_", " ").capitalize()
