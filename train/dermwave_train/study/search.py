"""Screens every cell, tunes the survivors, and repeats all of that inside each fold.

The repeats are what make the winner's figure honest: each picks its own winner without one fold,
and is then scored on that fold.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dermwave.imaging.frame import FRAME_SIZE
from dermwave_train.arrays import Ints
from dermwave_train.evaluation.folds import assign_folds, subsample
from dermwave_train.evaluation.metrics import Estimate, mean_fold_auc, resample, widened
from dermwave_train.execution.cache import Arrays
from dermwave_train.execution.runner import TaskRunner
from dermwave_train.modelling.examples import Examples
from dermwave_train.modelling.svm import Setting, Trial
from dermwave_train.study import cells as cell_work
from dermwave_train.study import ranking
from dermwave_train.study.plan import Plan
from dermwave_train.study.ranking import Cell

FOLDS = 10
INNER_FOLDS = 3
SCREENING_TRIALS = 3
SEARCH_PHOTOS = 1000


@dataclass(frozen=True)
class Folds:
    photos: Ints
    fold_of: Ints


@dataclass(frozen=True)
class Outcome:
    best: Trial
    folds: Folds
    trials: int
    unconverged: int
    """Fits that hit the solver's bound, in all trials."""


@dataclass
class Selection:
    """One choice of a winner, among all the photos or all but one fold of them."""

    everything: Folds
    sample: Folds
    screened: dict[Cell, Outcome] = field(default_factory=dict)
    finalists: dict[Cell, Outcome] = field(default_factory=dict)

    @property
    def winner(self) -> Cell:
        return ranking.winner(areas(self.finalists))


@dataclass(frozen=True)
class Findings:
    selection: Selection
    nested_auc: Estimate | None
    """None if the device's resolution was not studied."""
    fold_winners: list[Cell]


def areas(outcomes: dict[Cell, Outcome]) -> dict[Cell, float]:
    return {cell: outcome.best.auc for cell, outcome in outcomes.items()}


@dataclass(frozen=True)
class Search:
    runner: TaskRunner
    plan: Plan
    features: NDArray[np.float32]
    """Indexed [distinct wavelet, resolution, view, photo, feature]."""
    examples: Examples
    """The photos' labels and groups. Each cell has its own views."""

    def run(self) -> Findings:
        whole = self._selection(np.arange(len(self.examples.groups)), FOLDS)
        outer = whole.everything.fold_of
        nested = FRAME_SIZE in self.plan.resolutions
        inner = [
            self._selection(np.flatnonzero(outer != fold), INNER_FOLDS) for fold in range(FOLDS * nested)
        ]
        self._select([whole, *inner])
        if not nested:
            return Findings(whole, None, [])

        tests = [
            (Folds(whole.everything.photos, (outer == fold) - 1), [s.winner]) for fold, s in enumerate(inner)
        ]
        scored = self._score("testing the winners", inner, tests)
        decisions = sum(outcome.best.decisions for outcomes in scored for outcome in outcomes.values())
        area = resample(
            partial(mean_fold_auc, self.examples.is_cancer, np.asarray(decisions), outer),
            self.examples.groups,
        )
        area = widened(area, FOLDS).clip(0, 1)
        return Findings(whole, Estimate.from_resamples(area), [selection.winner for selection in inner])

    def _selection(self, photos: Ints, count: int) -> Selection:
        def folds(photos: Ints) -> Folds:
            return Folds(
                photos,
                assign_folds(
                    self.examples.is_cancer[photos], self.examples.groups[photos], count, self.plan.seed
                ),
            )

        if self.plan.exhaustive or len(photos) <= SEARCH_PHOTOS:
            return Selection(everything := folds(photos), everything)
        chosen = subsample(
            self.examples.is_cancer[photos], self.examples.groups[photos], SEARCH_PHOTOS, self.plan.seed
        )
        return Selection(folds(photos), folds(photos[chosen]))

    def _select(self, selections: list[Selection]) -> None:
        plan = self.plan
        cells = [
            Cell(w, r, k) for w in plan.distinct_wavelets for r in plan.resolutions for k in plan.kernels
        ]
        budget = plan.trials if plan.exhaustive else min(plan.trials, SCREENING_TRIALS)
        screened = self._tune("screening", [(s.sample, cells) for s in selections], budget)
        for selection, outcomes in zip(selections, screened, strict=True):
            selection.screened = selection.finalists = outcomes
        if plan.exhaustive:
            return

        work = [(s.sample, ranking.survivors(areas(s.screened))) for s in selections]
        for selection, outcomes in zip(selections, self._tune("tuning", work, plan.trials), strict=True):
            selection.finalists = outcomes

        if sampled := [s for s in selections if s.sample is not s.everything]:
            scored = self._score(
                "scoring on all photos", sampled, [(s.everything, list(s.finalists)) for s in sampled]
            )
            for selection, outcomes in zip(sampled, scored, strict=True):
                selection.finalists = {
                    cell: replace(
                        outcomes[cell],
                        trials=tuned.trials,
                        unconverged=tuned.unconverged + outcomes[cell].unconverged,
                    )
                    for cell, tuned in selection.finalists.items()
                }

    def _tune(
        self, title: str, work: list[tuple[Folds, list[Cell]]], budget: int
    ) -> list[dict[Cell, Outcome]]:
        return self._each_cell(
            title, cell_work.tune, work, lambda _, cells: ([c.kernel for c in cells], budget, self.plan.seed)
        )

    def _score(
        self, title: str, selections: list[Selection], work: list[tuple[Folds, list[Cell]]]
    ) -> list[dict[Cell, Outcome]]:
        """Cross-validates each cell with the setting that its selection found."""
        return self._each_cell(
            title,
            cell_work.score,
            work,
            lambda i, cells: ([selections[i].finalists[cell].best.setting for cell in cells], self.plan.seed),
        )

    def _each_cell(
        self,
        title: str,
        function: Callable[..., Arrays],
        work: list[tuple[Folds, list[Cell]]],
        options: Callable[[int, list[Cell]], tuple[Any, ...]],
    ) -> list[dict[Cell, Outcome]]:
        """Cells that differ only in their kernel make one task, as they share their products."""
        together = defaultdict(list)
        for index, (_, cells) in enumerate(work):
            for cell in cells:
                together[cell.wavelet, cell.resolution, index].append(cell)
        # Ordered by wavelet, so that large and small tasks mix and the time left is well judged.
        wavelets = self.plan.distinct_wavelets
        tasks = sorted(
            ((key[2], cells) for key, cells in together.items()),
            key=lambda t: wavelets.index(t[1][0].wavelet),
        )

        # Numbered, so that the cache outlives a folder's name.
        sources = np.unique(self.examples.sources, return_inverse=True)[1].astype(str)

        def arguments(task: tuple[int, list[Cell]]) -> tuple[Any, ...]:
            index, cells = task
            folds = work[index][0]
            views = self.features[
                wavelets.index(cells[0].wavelet), self.plan.resolutions.index(cells[0].resolution)
            ]
            return (
                replace(self.examples, views=views, sources=sources)[folds.photos],
                self.plan.feature_set.scaling,
                folds.fold_of,
                *options(index, cells),
            )

        found = {}
        for number, result in self.runner.map(title, function, tasks, arguments):
            index, cells = tasks[number]
            for cell, figures, decisions in zip(
                cells, result["figures"].tolist(), result["decisions"], strict=True
            ):
                c, shape, area, vectors, trials, unconverged = figures
                best = Trial(Setting(cell.kernel, c, shape), area, decisions, vectors, 0)
                found[index, cell] = Outcome(best, work[index][0], int(trials), int(unconverged))
        return [{cell: found[index, cell] for cell in cells} for index, (_, cells) in enumerate(work)]
