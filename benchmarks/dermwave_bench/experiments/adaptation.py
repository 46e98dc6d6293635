"""A base, an adapted and a scratch model at a clinic that the base never saw.

    python -m dermwave_bench.experiments.adaptation CORPUS/*/labels.csv

A fifth of the other sources is kept from the base model too, to show what adapting costs elsewhere.
"""

import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np

from dermwave.features import find_feature_set
from dermwave_export.runs import export_run
from dermwave_train import filter_bank
from dermwave_train.arrays import Bools, Floats
from dermwave_train.data import load_dataset
from dermwave_train.evaluation.folds import MIN_GROUPS
from dermwave_train.evaluation.metrics import auc
from dermwave_train.evaluation.verdicts import Evaluation
from dermwave_train.execution.runner import TaskRunner
from dermwave_train.modelling.classifier import Classifier, Design
from dermwave_train.modelling.examples import Examples
from dermwave_train.modelling.measuring import Measured, measure_all
from dermwave_train.modelling.run import Run
from dermwave_train.modelling.screen import Recipe, Screen, fit_screen
from dermwave_train.modelling.thresholds import supported
from dermwave_train.reports.columns import in_columns

CLINICS = {"ham10000": (), "milk10k": (), "isic2020": (), "isic2016": ("msk2019",)}
"""Each with its sister sources."""
SIZES, DRAWS = (50, 200, 1000), 5
_MOST_TESTED = 3000
_FEATURES = find_feature_set("lesion")
_SCRATCH = Recipe(_FEATURES, filter_bank(_FEATURES.default_wavelet), Design(_FEATURES.scaling))
_HEADINGS = (
    *("clinic", "photos", "base", "adapted", "scratch", "elsewhere, less base"),
    *("sensitivity", "stated bound", "draws that meet it", "scratch clears elsewhere", "scratch refuses"),
)


def draw(examples: Examples, clinic: Bools, size: int, seed: int) -> Bools:
    """Whole patients in random order, after one photo from each of ten melanomas and ten nevi."""
    random = np.random.default_rng(seed)
    photos = random.permutation(np.flatnonzero(clinic))
    photos = photos[
        np.argsort(random.random(examples.groups.max() + 1)[examples.groups[photos]], kind="stable")
    ]
    firsts = []
    for label in ("melanoma", "nevus"):
        members = photos[examples.labels[photos] == label]
        firsts += members[
            np.sort(np.unique(examples.groups[members], return_index=True)[1])[:MIN_GROUPS]
        ].tolist()
    chosen = list(dict.fromkeys([*firsts, *photos.tolist()]))[: min(size, len(photos) // 2)]
    return np.isin(np.arange(len(clinic)), chosen)


def _as_file(screen: Screen, examples: Examples) -> bytes:
    assert isinstance(screen.classifier, Classifier)
    run = Run(_FEATURES, _SCRATCH.bank, screen.classifier, None, examples.rows, examples.labels, [], {})
    with tempfile.TemporaryDirectory() as folder:
        export_run(run, Path(folder, "base.onnx"))
        return Path(folder, "base.onnx").read_bytes()


def _fit(recipe: Recipe, examples: Examples) -> Screen:
    return fit_screen(recipe, recipe.contrasts(examples), examples)


def _judged(screen: Screen, measured: Measured, photos: Bools) -> Evaluation:
    """A sample of them, the same for every screen."""
    photos = photos & (np.random.default_rng(0).random(len(photos)) * photos.sum() < _MOST_TESTED)
    return Evaluation(
        measured.dataset.where(photos), screen.predict(measured, photos), screen.classifier.threshold
    )


def _auc(evaluation: Evaluation) -> float:
    """Melanoma against nevus, as the mean over the clinics."""
    parts = [part for name, part in evaluation.parts.items() if name in CLINICS] or [
        *evaluation.parts.values()
    ]
    return float(
        np.mean([auc(evaluation.dataset.is_melanoma[part], evaluation.ranks[part]) for part in parts])
    )


def _figures(
    screens: list[Screen], measured: Measured, drawn: Bools, clinic: Bools, elsewhere: Bools
) -> Floats:
    examples = measured.examples
    rest = clinic & ~np.isin(examples.groups, examples.groups[drawn])
    here, there = ([_judged(screen, measured, photos) for screen in screens] for photos in (rest, elsewhere))
    (_, adapted, scratch), (base_there, adapted_there, scratch_there) = here, there
    _, bound = supported(_SCRATCH.design.sensitivity, examples[drawn].count_lesions("melanoma"))
    sensitivity = 1 - np.divide(*adapted.overall.melanomas_cleared)
    return np.array(
        [
            *(*map(_auc, here), _auc(adapted_there) - _auc(base_there)),
            *(sensitivity, bound, sensitivity >= bound),
            *(np.divide(*scratch_there.overall.melanomas_cleared), np.divide(*scratch.overall.refused)),
        ]
    )


def main(*data: Path) -> None:
    dataset, rows = load_dataset(data), [list(_HEADINGS)]
    with TaskRunner() as runner:
        measured = measure_all(runner, dataset, _FEATURES, _SCRATCH.bank, _SCRATCH.bank, 0, len(dataset))
        examples = measured.examples
        is_kept_back = examples.folds(5, seed=0) == 0
        others = [
            ~np.isin(examples.groups, examples.groups[np.isin(examples.sources, [name, *sisters])])
            for name, sisters in CLINICS.items()
        ]
        bases = dict(
            runner.map("bases", _fit, others, lambda other: (_SCRATCH, examples[other & ~is_kept_back]))
        )
        for index, (name, other) in enumerate(zip(CLINICS, others, strict=True)):
            clinic = examples.sources == name
            recipes = (
                _SCRATCH._replace(base=_as_file(bases[index], examples[other & ~is_kept_back])),
                _SCRATCH,
            )
            for size in SIZES:
                draws = [draw(examples, clinic, size, seed) for seed in range(DRAWS)]
                tasks = [(recipe, examples[drawn]) for drawn, recipe in product(draws, recipes)]
                fitted = (screen for _, screen in sorted(dict(runner.map(name, _fit, tasks, tuple)).items()))
                figures = [
                    _figures(
                        [bases[index], next(fitted), next(fitted)],
                        measured,
                        drawn,
                        clinic,
                        other & is_kept_back,
                    )
                    for drawn in draws
                ]
                rows.append(
                    [name, str(draws[0].sum()), *(f"{mean:.3f}" for mean in np.mean(figures, axis=0))]
                )
    print(in_columns(rows))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
