"""A comparison as files: `results.csv`, `scores.csv`, `comparison.json` and `report.html`."""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dermwave.files import write_atomically
from dermwave_train import reports
from dermwave_train.compare.comparison import Comparison, Outcome
from dermwave_train.compare.methods import REFERENCE
from dermwave_train.fitting import SENSITIVITY
from dermwave_train.metrics import (
    Estimate,
    Flags,
    Floats,
    lesions_in_smaller_class,
    mean_fold_auc,
    resample,
    screening_figures,
    specificity_at,
    widened,
)
from dermwave_train.reports import charts
from dermwave_train.reports.columns import in_columns
from dermwave_train.stored import write_csv, write_json
from dermwave_train.training import FOLDS

FORMAT_VERSION = 1


class Standing(NamedTuple):
    name: str
    outcome: Outcome
    photos: int
    figures: dict[str, Estimate]
    by_source: dict[str, Estimate]


@dataclass
class Results:
    comparison: Comparison
    seed: int
    remarks: list[str]

    def save(self, folder: Path) -> None:
        dataset = self.comparison.dataset
        chart = charts.ranking({s.name: s.figures["auc"] for s in self.standings}, "AUC", REFERENCE)
        report = reports.render(
            "comparison.html",
            dataset=dataset,
            remarks=self.remarks,
            standings=self.standings,
            reference=REFERENCE,
            chart=chart,
        )
        write_csv(folder / "results.csv", [_row(standing) for standing in self.standings])
        write_csv(folder / "scores.csv", self._scores())
        write_atomically(folder / "report.html", report)
        summary = {
            "photos": {label: count for label, count in dataset.counts.items() if count},
            "seed": self.seed,
            "choices_without_the_first_fold": {s.name: s.outcome.choices for s in self.standings},
        }
        write_json(folder / "comparison.json", FORMAT_VERSION, summary)

    @cached_property
    def standings(self) -> list[Standing]:
        """Best first."""
        standings = (self._standing(*named) for named in self.comparison.outcomes.items())
        return sorted(standings, key=lambda standing: -np.nan_to_num(standing.figures["auc"].value))

    def as_table(self) -> str:
        rows = [["method", "AUC", f"less {REFERENCE}'s", "sensitivity", "specificity", "MCC", "ms a photo"]]
        for name, outcome, _, figures, _ in self.standings:
            cells = [
                *(str(figures[key]) for key in ("auc", "difference")),
                *(f"{figures[key].value:.3f}" for key in ("sensitivity", "specificity", "mcc")),
                f"{1000 * outcome.seconds:.1f}",
            ]
            rows.append([name, *(cell.replace("nan", "n/a") for cell in cells)])
        return in_columns(rows)

    def _standing(self, name: str, outcome: Outcome) -> Standing:
        dataset, scored = self.comparison.dataset, ~np.isnan(outcome.decisions)
        is_melanoma, groups = dataset.is_melanoma[scored], dataset.groups[scored]
        decisions = outcome.decisions[scored]
        area, reference = (self._areas(o, scored) for o in (outcome, self.comparison.outcomes[REFERENCE]))
        at_cut_off = screening_figures(is_melanoma, decisions, decisions >= 0, groups)
        screening = resample(partial(specificity_at, SENSITIVITY, is_melanoma, decisions), groups)
        figures = {
            "auc": self._auc(area, scored),
            "difference": Estimate.from_resamples(area - reference),
            **{key: at_cut_off[key] for key in ("sensitivity", "specificity", "mcc")},
            "specificity_at_95": Estimate.from_resamples(screening).unless_perfect(
                len(set(groups[~is_melanoma]))
            ),
        }
        parts = {
            source: scored & (dataset.sources == source) for source in dict.fromkeys(dataset.sources.tolist())
        }
        by_source = {
            s: self._auc(self._areas(outcome, part), part) for s, part in parts.items() if len(parts) > 1
        }
        return Standing(name, outcome, int(scored.sum()), figures, by_source)

    def _auc(self, areas: Floats, photos: Flags) -> Estimate:
        dataset = self.comparison.dataset
        lesions = lesions_in_smaller_class(dataset.is_melanoma[photos], dataset.groups[photos])
        return Estimate.from_resamples(areas.clip(0, 1)).unless_perfect(lesions)

    def _areas(self, outcome: Outcome, photos: Flags) -> Floats:
        if not photos.any():  # A source without findings.
            return np.array([np.nan])
        dataset, folds = self.comparison.dataset, self.comparison.folds
        area = partial(mean_fold_auc, dataset.is_melanoma[photos], outcome.decisions[photos], folds[photos])
        return widened(resample(area, dataset.groups[photos]), FOLDS)

    def _scores(self) -> list[dict[str, Any]]:
        samples, folds = self.comparison.dataset.samples, self.comparison.folds.tolist()
        return [
            {
                "method": name,
                "image": str(sample.path),
                "label": sample.label,
                "fold": fold,
                "verdict": "suspicious" if decision >= 0 else "not_suspicious",
                "score": decision,
            }
            for name, outcome in self.comparison.outcomes.items()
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
