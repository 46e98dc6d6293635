"""Each method's figures in a comparison, beside those of the reference."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from dermwave_train.arrays import Bools, Floats
from dermwave_train.compare.comparison import Comparison, Outcome
from dermwave_train.compare.methods import REFERENCE
from dermwave_train.evaluation.metrics import (
    Estimate,
    lesions_in_smaller_class,
    mean_fold_auc,
    resample,
    screening_figures,
    specificity_at,
    widened,
)
from dermwave_train.modelling.thresholds import SENSITIVITY
from dermwave_train.modelling.training import FOLDS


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

    @cached_property
    def standings(self) -> list[Standing]:
        """Best first."""
        standings = (self._standing(*named) for named in self.comparison.outcomes.items())
        return sorted(standings, key=lambda standing: -np.nan_to_num(standing.figures["auc"].value))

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

    def _auc(self, areas: Floats, photos: Bools) -> Estimate:
        dataset = self.comparison.dataset
        lesions = lesions_in_smaller_class(dataset.is_melanoma[photos], dataset.groups[photos])
        return Estimate.from_resamples(areas.clip(0, 1)).unless_perfect(lesions)

    def _areas(self, outcome: Outcome, photos: Bools) -> Floats:
        if not photos.any():  # A source without findings.
            return np.array([np.nan])
        dataset, folds = self.comparison.dataset, self.comparison.folds
        area = partial(mean_fold_auc, dataset.is_melanoma[photos], outcome.decisions[photos], folds[photos])
        return widened(resample(area, dataset.groups[photos]), FOLDS)
