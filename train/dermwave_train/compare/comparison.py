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

from dermwave.errors import PhotoError
from dermwave_train.arrays import Floats, Ints
from dermwave_train.compare.extractor import Extractor, frame_of
from dermwave_train.compare.learners.chain import Chain
from dermwave_train.compare.methods import Findings, Method
from dermwave_train.data import DataSet
from dermwave_train.evaluation.folds import assign_folds, require_both_classes
from dermwave_train.execution.cache import Arrays
from dermwave_train.execution.runner import TaskRunner
from dermwave_train.modelling.training import FOLDS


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


def compare(runner: TaskRunner, dataset: DataSet, methods: Mapping[str, Method], seed: int) -> Comparison:
    """`dataset` holds melanomas and nevi alone."""
    dataset, tables = _tables(runner, dataset, (method.extractor for method in methods.values()))
    is_melanoma, groups, sources = dataset.is_melanoma, dataset.groups, dataset.sources
    folds = assign_folds(is_melanoma, groups, FOLDS, seed)

    def arguments(task: tuple[int, str]) -> tuple[Any, ...]:
        training, method = folds != task[0], methods[task[1]]
        names, rows, _ = tables[method.extractor]
        examples = rows[training], is_melanoma[training], groups[training], sources[training]
        return method.learner(seed), examples, rows[~training, : len(names)], names

    # Fold by fold, so that slow and quick methods mix and the time left is well judged.
    tasks = list(product(range(FOLDS), methods))
    results = {tasks[i]: result for i, result in runner.map("fitting", _fit_and_decide, tasks, arguments)}
    outcomes = {}
    for name, method in methods.items():
        decisions = np.empty(len(dataset))
        for fold in range(FOLDS):
            decisions[folds == fold] = results[fold, name]["decisions"]
        deciding = float(np.median([results[fold, name]["seconds"] for fold in range(FOLDS)]))
        seconds = tables[method.extractor].seconds + deciding
        outcomes[name] = Outcome(method, decisions, seconds, results[0, name]["choices"].tolist())
    return Comparison(dataset, folds, outcomes)


def _tables(
    runner: TaskRunner, dataset: DataSet, wanted: Iterable[Extractor | Findings]
) -> tuple[DataSet, dict[object, _Table]]:
    """The photos that could be read, and each extractor's rows for them."""
    wanted = list(dict.fromkeys(wanted))
    examples = {origin: origin.example() for origin in wanted if isinstance(origin, Extractor)}
    # An extractor is known by its answers too, so a model file that was replaced is noticed.
    identities = {extractor: joblib.hash((extractor, row)) for extractor, row in examples.items()}
    found: dict[Extractor, dict[int, Arrays]] = {extractor: {} for extractor in examples}
    failures = {}
    tasks = list(product(range(len(dataset)), examples))
    for number, result in runner.map(
        "features",
        _extract,
        tasks,
        arguments=lambda task: (dataset.samples[task[0]].path, task[1]),
        identity=lambda task: dataset.samples[task[0]].digest + identities[task[1]],
        reads_photos=True,
    ):
        photo, extractor = tasks[number]
        if "failure" in result:
            failures[photo] = str(result["failure"])
        else:
            found[extractor][photo] = result
    read = [photo for photo in range(len(dataset)) if photo not in failures]
    dataset = dataset.without(failures)
    require_both_classes(dataset.is_melanoma, dataset.groups)

    def table(origin: Extractor | Findings) -> _Table:
        if isinstance(origin, Findings):
            return _Table(list(origin.columns), dataset.findings(origin.columns), np.nan)
        rows, seconds = (
            np.array([found[origin][photo][key] for photo in read]) for key in ("row", "seconds")
        )
        return _Table(list(examples[origin]), rows, float(np.median(seconds)))

    return dataset, {origin: table(origin) for origin in wanted}


def _extract(path: Path, extractor: Extractor) -> Arrays:
    # Each extractor decodes the photo for itself, so that its time is its own.
    start = time.perf_counter()
    try:
        frame = frame_of(path)
    except PhotoError as error:
        return {"failure": np.array(str(error))}
    row = extractor.row(frame)
    seconds = time.perf_counter() - start
    return {"row": np.array(row + extractor.altered_rows(frame), np.float32), "seconds": np.array(seconds)}


def _fit_and_decide(learner: Chain, examples: tuple[Any, ...], held_out: Floats, names: list[str]) -> Arrays:
    learner.fit(*examples)
    times = timeit.repeat(lambda: learner.decision_function(held_out[:1]), number=1)
    return {
        "decisions": learner.decision_function(held_out),
        "seconds": np.array(np.median(times)),
        "choices": np.array(learner.choices(names), str),
    }
