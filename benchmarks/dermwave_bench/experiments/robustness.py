"""How steady a model's verdicts are: python -m dermwave_bench.experiments.robustness RUN DATA...

Each photo is scored by the run's model as fitted without that photo's fold. A model is more sure of
its own training photos, which would flatter it.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dermwave.features import FeatureSet
from dermwave.imaging.frame import Photo
from dermwave.wavelets import FilterBank
from dermwave_train.data import load_dataset
from dermwave_train.execution.cache import Arrays
from dermwave_train.execution.runner import TaskRunner
from dermwave_train.modelling.augmentation import as_jpeg, with_gain, with_noise
from dermwave_train.modelling.classifier import Design, classes_of, fit_classifier
from dermwave_train.modelling.measuring import measure_all
from dermwave_train.modelling.run import Run
from dermwave_train.modelling.training import FOLDS

PHOTOS = 2000


def _doubled(rgb: NDArray[np.uint8]) -> Image.Image:
    return Image.fromarray(rgb).resize((2 * rgb.shape[1], 2 * rgb.shape[0]), Image.Resampling.LANCZOS)


CHANGES: dict[str, Callable[[NDArray[np.uint8]], Photo]] = {
    "flipped": np.fliplr,
    "a quarter turn": np.rot90,
    "a half turn": lambda rgb: rgb[::-1, ::-1],
    "shifted 3 pixels, JPEG quality 60": lambda rgb: as_jpeg(rgb[3:, 3:], 60),
    "shifted 3 pixels, JPEG quality 75": lambda rgb: as_jpeg(rgb[3:, 3:], 75),
    "shifted 3 pixels, JPEG quality 95": lambda rgb: as_jpeg(rgb[3:, 3:], 95),
    "15% darker": lambda rgb: with_gain(rgb, np.full(3, 0.85)),
    "15% brighter": lambda rgb: with_gain(rgb, np.full(3, 1.15)),
    "5% more red, 5% less blue": lambda rgb: with_gain(rgb, np.array([1.05, 1, 0.95])),
    "5% less red, 5% more blue": lambda rgb: with_gain(rgb, np.array([0.95, 1, 1.05])),
    "noise of 2 grey levels": lambda rgb: with_noise(rgb, 2, np.random.default_rng(0)),
    "twice the pixels on each side": _doubled,
}


def _changed_rows(path: Path, feature_set: FeatureSet, bank: FilterBank) -> Arrays:
    with Image.open(path) as image:
        rgb = np.asarray(image.convert("RGB"))
    photos = [path, *(change(rgb) for change in CHANGES.values())]
    return {"rows": np.array([feature_set.extract(feature_set.read(photo), bank) for photo in photos])}


def main(run_folder: Path, *data: Path) -> None:
    run, dataset = Run.load(run_folder), load_dataset(data)
    design = Design(run.feature_set.scaling, run.classifier.logits.setting.kernel)
    with TaskRunner() as runner:
        dataset, examples, _, _ = measure_all(runner, dataset, run.feature_set, run.bank, None, seed=0)
        candidates = np.flatnonzero(~dataset.is_other)
        chosen = np.sort(np.random.default_rng(0).permutation(candidates)[:PHOTOS])
        tasks = [(dataset.samples[index].path, run.feature_set, run.bank) for index in chosen]
        changed = dict(runner.map("changes", _changed_rows, tasks, tuple))
        folds = examples.folds(FOLDS, seed=0)
        is_known = np.isin(examples.labels, classes_of(run.classifier.contrasts))
        fits = [
            (design, run.classifier.contrasts, examples[is_known & (folds != fold)]) for fold in range(FOLDS)
        ]
        classifiers = dict(runner.map("fitting", fit_classifier, fits, tuple))
    rows = np.array([changed[index]["rows"] for index in range(len(chosen))])
    scores = np.empty(rows.shape[:2])
    for fold, classifier in classifiers.items():
        held_out = folds[chosen] == fold
        scores[held_out] = classifier.score_with_heads(np.vstack(rows[held_out]))[0].reshape(
            -1, rows.shape[1]
        )
    flagged = scores >= run.classifier.threshold
    for column, name in enumerate(CHANGES, start=1):
        moved, flips = np.abs(scores[:, column] - scores[:, 0]), flagged[:, column] != flagged[:, 0]
        print(
            f"{name:<36}{flips.mean():>6.1%} of verdicts change; "
            f"score by {moved.mean():.3f}, p95 {np.quantile(moved, 0.95):.3f}"
        )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
