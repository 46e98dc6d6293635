"""From labelled photos to a run, with figures from photos that had no part in any choice."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dermwave.errors import DermwaveError
from dermwave.model import Model
from dermwave.model.screening import refusal
from dermwave_train.arrays import Bools, Ints
from dermwave_train.data import DataSet
from dermwave_train.evaluation.folds import MIN_GROUPS, require_both_classes
from dermwave_train.evaluation.outcomes import Share
from dermwave_train.evaluation.verdicts import Evaluation, evaluate, groups_seen_by, unseen_by
from dermwave_train.execution.runner import TaskRunner
from dermwave_train.modelling import card
from dermwave_train.modelling.classifier import classes_of
from dermwave_train.modelling.examples import Examples
from dermwave_train.modelling.gate_examples import DERMOSCOPY, GateExamples, collect_gate_examples
from dermwave_train.modelling.measuring import Measured, measure_all
from dermwave_train.modelling.run import Run
from dermwave_train.modelling.screen import Recipe, Screen, built_in_gate, fit_screen

FOLDS = 5


@dataclass(frozen=True)
class Training:
    run: Run
    out_of_fold: Evaluation
    """Each fold's photos are judged at that fold's own threshold."""
    sources_left_out: Evaluation | None
    side_by_side: dict[str, Evaluation] = field(default_factory=dict)
    """With its rivals, on the photos that none of them was trained on."""


def train(runner: TaskRunner, dataset: DataSet, recipe: Recipe) -> Training:
    if recipe.base:  # It is too sure of its own photos for them to teach or to test anything.
        dataset = unseen_by(Model(recipe.base), dataset)
    _require_enough(dataset, recipe)
    # A base model may have no gate, but the model from scratch that it is compared with has one.
    gate_bank = recipe.bank if recipe.other_pictures else (recipe.given_gate() or built_in_gate()).bank
    seed = recipe.design.seed
    measured = measure_all(runner, dataset, recipe.feature_set, recipe.bank, gate_bank, seed)
    _require_enough(measured.dataset, recipe)
    if recipe.other_pictures:
        gate_examples = collect_gate_examples(runner, measured, recipe.other_pictures, recipe.bank, seed)
        return train_on(runner, dataset, measured, gate_examples, recipe)
    training = train_on(runner, dataset, measured, None, recipe)
    if recipe.base:
        scratch = train_on(runner, dataset, measured, None, recipe._replace(base=None))
        base = evaluate(Model(recipe.base), dataset, runner.jobs)
        rivals = {"base model": base, "adapted": training.out_of_fold, "from scratch": scratch.out_of_fold}
        return replace(training, side_by_side=rivals)
    built_in = Model.load()
    is_new = ~np.isin(dataset.groups, list(groups_seen_by(built_in, dataset)))
    if not is_new.any():
        return training
    rivals = {
        "this model": training.out_of_fold.where(is_new),
        "built-in model": evaluate(built_in, dataset.where(is_new), runner.jobs),
    }
    return replace(training, side_by_side=rivals)


def train_on(
    runner: TaskRunner, given: DataSet, measured: Measured, gate_examples: GateExamples | None, recipe: Recipe
) -> Training:
    examples, licence = measured.examples, card.licence_of(given)
    contrasts, fold_of = recipe.contrasts(examples), examples.folds(FOLDS, recipe.design.seed)
    folds = [fold_of == fold for fold in range(FOLDS)]
    clinics = clinics_to_leave_out(examples, recipe.same_clinics)
    test_pictures = -1 - np.arange(1, len(recipe.other_pictures), 2)

    def arguments(task: tuple[Bools, bool]) -> tuple[Any, ...]:
        held_out, is_clinic = task
        unseen = np.concatenate([examples.groups[held_out], test_pictures])
        training = examples[~np.isin(examples.groups, unseen)]
        for_gate = gate_examples and gate_examples.where(~np.isin(gate_examples.groups, unseen))
        return recipe, recipe.contrasts(training) if is_clinic else contrasts, training, for_gate, licence

    nothing = np.zeros(len(fold_of), bool)
    tasks = [(nothing, False), *((fold, False) for fold in folds), *((clinic, True) for clinic in clinics)]
    final, *screens = (
        screen for _, screen in sorted(dict(runner.map("fitting", fit_screen, tasks, arguments)).items())
    )

    def evaluation(parts: list[Bools], judges: list[Screen], sources: NDArray[np.str_]) -> Evaluation:
        judged = (
            p for part, screen in zip(parts, judges, strict=True) for p in screen.predict(measured, part)
        )
        by_path = {prediction.image: prediction for prediction in (*measured.refused, *judged)}
        photos = replace(given.where(np.isin(given.sources, sources)), notes=measured.dataset.notes)
        return Evaluation(photos, [by_path[str(s.path)] for s in photos.samples], final.classifier.threshold)

    out_of_fold = evaluation(folds, screens[:FOLDS], given.sources)
    left_out = (
        evaluation(clinics, screens[FOLDS:], examples.sources[np.any(clinics, axis=0)]) if clinics else None
    )
    is_fitted_to = np.isin(examples.labels, classes_of(contrasts)) | bool(gate_examples)
    facts = card.facts(measured.dataset.where(is_fitted_to), recipe.design.sensitivity, out_of_fold, left_out)
    if gate_examples:
        judges = [
            *((examples.groups[f], s) for f, s in zip(folds, screens, strict=False)),
            (test_pictures, final),
        ]
        facts["refused_out_of_fold"] = _gate_figures(gate_examples, judges)
    if recipe.base:
        facts = card.adapted_from(Model(recipe.base), facts, bool(final.classifier.logits.coefficients.any()))
    fitted = examples[np.isin(examples.labels, classes_of(contrasts))]
    fingerprints = sorted(mark for s in measured.dataset.where(is_fitted_to).samples for mark in s.marks)
    own_gate = final.gate if gate_examples else None
    run = Run(
        recipe.feature_set,
        recipe.bank,
        final.classifier,
        own_gate,
        fitted.rows,
        fitted.labels,
        fingerprints,
        facts,
    )
    return Training(run, out_of_fold, left_out)


def clinics_to_leave_out(examples: Examples, same_clinics: Sequence[Sequence[str]]) -> list[Bools]:
    """The photos of each clinic that has enough melanomas and nevi, as have the others without it."""
    sisters = {source: tuple(clinic) for clinic in same_clinics for source in clinic}
    clinics = dict.fromkeys(sisters.get(source, (source,)) for source in examples.sources.tolist())

    def has_enough(part: Bools) -> bool:
        return min(map(examples[part].count_groups, ("melanoma", "nevus"))) >= MIN_GROUPS

    parts = (np.isin(examples.sources, clinic) for clinic in clinics)
    return [
        part
        for part in parts
        if has_enough(part) and has_enough(~np.isin(examples.groups, examples.groups[part]))
    ]


def _require_enough(dataset: DataSet, recipe: Recipe) -> None:
    both = dataset.melanomas_and_nevi()
    named = [source for clinic in recipe.same_clinics for source in clinic]
    require_both_classes(both.is_melanoma, both.groups)
    if wrong := [source for source in named if source not in dataset.sources or named.count(source) > 1]:
        known = ", ".join(dict.fromkeys(dataset.sources.tolist()))
        raise DermwaveError(
            f"--same-clinic names {wrong[0]!r} twice, or it is not one of the sources: {known}"
        )


def _gate_figures(examples: GateExamples, judges: list[tuple[Ints, Screen]]) -> dict[str, str]:
    """How many pictures of each kind are refused by a screen that never saw their group."""
    figures = {}
    for kind in dict.fromkeys(examples.kinds[examples.kinds != DERMOSCOPY].tolist()):
        of_kind = examples.where(examples.kinds == kind)
        of_kind = of_kind.where(of_kind.is_original) if of_kind.is_original.any() else of_kind
        refused = [
            bool(np.isnan(row[0]) or refusal(screen.gate, row, screen.novelty, row))
            for groups, screen in judges
            for row in of_kind.rows[np.isin(of_kind.groups, groups)].astype(np.float64)
        ]
        figures[kind] = str(Share(sum(refused), len(refused)))
    return figures
