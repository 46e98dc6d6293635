"""Scores every photo by every method, each fitted without that photo's fold."""

import time
import timeit
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline

from dermwave.errors import PhotoError
from dermwave_train.compare.description import Description, frame_of
from dermwave_train.compare.learners import choices_of, fit_steps
from dermwave_train.compare.methods import Method
from dermwave_train.data import DataSet
from dermwave_train.folds import assign_folds, require_both_classes
from dermwave_train.metrics import Flags, Floats, Ints
from dermwave_train.training import FOLDS
from dermwave_train.workbench import Arrays, Workbench


class Outcome(NamedTuple):
    method: Method
    decisions: Floats
    """Suspicious from 0 up. NaN for a photo that lacks the findings that the method needs."""
    seconds: float
    """The median time from one photo's file to its decision. NaN if the method looks at no photo."""
    choices: list[str]
    """What it learned without the first fold."""


@dataclass(frozen=True)
class Comparison:
    dataset: DataSet
    folds: Ints
    outcomes: dict[str, Outcome]


class _Table(NamedTuple):
    names: list[str]
    rows: NDArray[np.float32]
    """May go on, past the named features, with those of altered copies."""
    seconds: float


def compare(workbench: Workbench, dataset: DataSet, methods: Mapping[str, Method], seed: int) -> Comparison:
    """`dataset` holds melanomas and nevi alone."""
    dataset, tables = _tables(workbench, dataset, (method.description for method in methods.values()))
    is_melanoma, groups, sources = dataset.is_melanoma, dataset.groups, dataset.sources
    folds = assign_folds(is_melanoma, groups, FOLDS, seed)

    def arguments(task: tuple[int, str]) -> tuple[Any, ...]:
        training, method = folds != task[0], methods[task[1]]
        names, rows, _ = tables[method.description]
        known = {"groups": groups[training], "sources": sources[training]}
        return (
            method.pipeline(seed),
            names,
            rows[training],
            is_melanoma[training],
            known,
            rows[~training, : len(names)],
        )

    # Fold by fold, so that slow and quick methods mix and the time left is well judged.
    tasks = list(product(range(FOLDS), methods))
    results = {tasks[i]: result for i, result in workbench.map("fitting", _fit_and_decide, tasks, arguments)}
    outcomes = {}
    for name, method in methods.items():
        decisions = np.empty(len(dataset))
        for fold in range(FOLDS):
            decisions[folds == fold] = results[fold, name]["decisions"]
        deciding = float(np.median([results[fold, name]["seconds"] for fold in range(FOLDS)]))
        seconds = tables[method.description].seconds + deciding
        outcomes[name] = Outcome(method, decisions, seconds, results[0, name]["choices"].tolist())
    return Comparison(dataset, folds, outcomes)


def _tables(
    workbench: Workbench, dataset: DataSet, wanted: Iterable[Description | tuple[str, ...]]
) -> tuple[DataSet, dict[object, _Table]]:
    """The photos that could be read, and each description's rows for them."""
    wanted = list(dict.fromkeys(wanted))
    examples = {d: d.example() for d in wanted if isinstance(d, Description)}
    # A description is known by its answers too, so a model file that was replaced is noticed.
    recipes = {d: joblib.hash((d, example)) for d, example in examples.items()}
    rows = {
        d: np.empty((len(dataset), (1 + len(d.alterations)) * len(e)), np.float32)
        for d, e in examples.items()
    }
    seconds: dict[Description, list[float]] = {d: [] for d in examples}
    failures = {}
    tasks = list(product(range(len(dataset)), examples))
    for number, result in workbench.map(
        "features",
        _describe,
        tasks,
        arguments=lambda task: (dataset.samples[task[0]].path, task[1]),
        identity=lambda task: dataset.samples[task[0]].digest + recipes[task[1]],
        reads_photos=True,
    ):
        photo, description = tasks[number]
        if "failure" in result:
            failures[photo] = str(result["failure"])
        else:
            rows[description][photo] = result["row"]
            seconds[description].append(float(result["seconds"]))

    dataset = dataset.without(failures)
    require_both_classes(dataset.is_melanoma, dataset.groups)
    return dataset, {
        d: _Table(list(examples[d]), np.delete(rows[d], list(failures), axis=0), float(np.median(seconds[d])))
        if isinstance(d, Description)
        else _Table(list(d), dataset.findings(d), np.nan)
        for d in wanted
    }


def _describe(path: Path, description: Description) -> Arrays:
    # Each description decodes the photo for itself, so that its time is its own.
    start = time.perf_counter()
    try:
        frame = frame_of(path)
    except PhotoError as error:
        return {"failure": np.array(str(error))}
    row = description.row(frame)
    seconds = time.perf_counter() - start
    return {"row": np.array(row + description.altered_rows(frame), np.float32), "seconds": np.array(seconds)}


def _fit_and_decide(
    steps: Pipeline, names: list[str], rows: Floats, is_melanoma: Flags, known: Arrays, held_out: Floats
) -> Arrays:
    rows, held_out = rows.astype(np.float64), held_out.astype(np.float64)
    fit_steps(steps, rows, is_melanoma, **known)
    return {
        "decisions": steps.decision_function(held_out),
        "seconds": np.median(timeit.repeat(lambda: steps.decision_function(held_out[:1]), number=1)),
        "choices": np.array(choices_of(steps, names), str),
    }
