"""From labelled photos to a run, with figures from photos that had no part in any choice."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from dermwave.errors import PhotoError, UnusablePhotoError
from dermwave.features import FeatureSet
from dermwave.features.feature_set import Scaling
from dermwave.imaging.frame import read_frame
from dermwave.model import Prediction
from dermwave.model.screening import examine_frame
from dermwave.wavelets import FilterBank
from dermwave_train.arrays import Bools, Floats
from dermwave_train.data import OTHER_LABELS, DataSet
from dermwave_train.evaluation.folds import assign_folds, require_both_classes
from dermwave_train.evaluation.verdicts import Evaluation
from dermwave_train.execution.cache import Arrays
from dermwave_train.execution.runner import TaskRunner
from dermwave_train.modelling import fitting
from dermwave_train.modelling.augmentation import AUGMENTATIONS
from dermwave_train.modelling.calibration import Sigmoid
from dermwave_train.modelling.fitting import Choice, Examples
from dermwave_train.modelling.run import Run
from dermwave_train.modelling.svm import Setting

FOLDS = 5


@dataclass(frozen=True)
class Training:
    run: Run
    out_of_fold: Evaluation
    sources_left_out: Evaluation | None


def train(
    runner: TaskRunner, dataset: DataSet, feature_set: FeatureSet, bank: FilterBank, kernel: str, seed: int
) -> Training:
    both = dataset.melanomas_and_nevi()
    require_both_classes(both.is_melanoma, both.groups)
    given = dataset
    dataset, everything, unjudged = collect_examples(runner, given, feature_set, bank, seed)
    is_other = dataset.is_other
    examples, scaling = everything[~is_other], feature_set.scaling
    require_both_classes(examples.is_melanoma, examples.groups)

    # Other diagnoses are never trained on, so the final model can say what it makes of them.
    folds = np.full(len(dataset), -1)
    folds[~is_other] = assign_folds(examples.is_melanoma, examples.groups, FOLDS, seed)
    sources = examples.sources_to_leave_out()
    held_out = [
        is_other,
        *(folds == fold for fold in range(FOLDS)),
        *(~is_other & (everything.sources == s) for s in sources),
    ]

    def arguments(test: Bools) -> tuple[Any, ...]:
        training = examples if test is is_other else everything[~is_other & everything.apart_from(test)]
        return scaling, training, everything[test].rows, kernel, seed

    results = dict(runner.map("fitting", _fit_and_score, held_out, arguments))
    c, shape, slope, offset, threshold = results[0]["choice"].tolist()
    choice = Choice(Setting(kernel, c, shape), Sigmoid(slope, offset), threshold)

    def evaluation(parts: range, also: list[Prediction]) -> Evaluation:
        by_path = {prediction.image: prediction for prediction in also}
        for part in parts:
            paths = (str(sample.path) for sample in dataset.where(held_out[part]).samples)
            for path, score in zip(paths, results[part]["scores"].tolist(), strict=True):
                by_path[path] = Prediction.of_score(path, score, results[part]["choice"][-1])
        photos = replace(
            given.where(str(sample.path) in by_path for sample in given.samples), notes=dataset.notes
        )
        return Evaluation(photos, [by_path[str(sample.path)] for sample in photos.samples], threshold)

    out_of_fold = evaluation(range(1 + FOLDS), unjudged)
    left_out = evaluation(range(1 + FOLDS, len(held_out)), []) if sources else None
    fingerprints = sorted(
        mark for sample in dataset.melanomas_and_nevi().samples for mark in sample.fingerprints
    )
    run = Run(feature_set, bank, scaling, choice, examples, fingerprints, _card(out_of_fold, left_out))
    return Training(run, out_of_fold, left_out)


def collect_examples(
    runner: TaskRunner, dataset: DataSet, feature_set: FeatureSet, bank: FilterBank, seed: int
) -> tuple[DataSet, Examples, list[Prediction]]:
    """Sets apart, with their verdicts, the photos that a device would not judge."""
    views = np.empty((1 + len(feature_set.scaling.muting), len(dataset), len(feature_set.names)), np.float32)
    unjudged = {}
    for index, result in runner.map(
        "features",
        _views,
        dataset.samples,
        lambda sample: (sample.path, feature_set, bank, [seed, int(sample.digest, 16)]),
        reads_photos=True,
    ):
        if "rows" in result:
            views[:, index] = result["rows"]
        else:
            verdict, reason = result["refusal"].tolist()
            unjudged[index] = Prediction(str(dataset.samples[index].path), verdict, reason=reason)
    dataset = dataset.without({index: str(why.reason).partition(";")[0] for index, why in unjudged.items()})
    views = np.delete(views, list(unjudged), axis=1)
    return (
        dataset,
        Examples(views, dataset.is_melanoma, dataset.groups, dataset.sources),
        list(unjudged.values()),
    )


def _views(path: Path, feature_set: FeatureSet, bank: FilterBank, seed: list[int]) -> Arrays:
    try:
        frame = read_frame(path)
        row = examine_frame(frame, feature_set, bank).measurement.row
    except (PhotoError, UnusablePhotoError) as error:
        return {"refusal": np.array(["error" if isinstance(error, PhotoError) else "unusable", str(error)])}
    random = np.random.default_rng(seed)
    copies = (AUGMENTATIONS[name](frame, random) for name in feature_set.scaling.muting)
    return {"rows": np.array([row, *(feature_set.extract(copy, bank) for copy in copies)], np.float32)}


def _fit_and_score(scaling: Scaling, training: Examples, rows: Floats, kernel: str, seed: int) -> Arrays:
    choice = fitting.choose(scaling, training, kernel, seed)
    decisions = (
        fitting.fit(scaling, training, choice.setting).decision_function(rows) if len(rows) else np.empty(0)
    )
    return {
        "choice": np.array([*choice.setting[1:], *choice.sigmoid, choice.threshold]),
        "scores": choice.sigmoid(decisions),
    }


def _card(out_of_fold: Evaluation, left_out: Evaluation | None) -> dict[str, Any]:
    """What the data and the figures add to the model card. It names no photo and no patient."""
    trained_on = out_of_fold.dataset.melanomas_and_nevi()
    credits = dict.fromkeys(
        f"{sample.source}: {sample.credit}" for sample in trained_on.samples if sample.credit
    )
    card: dict[str, Any] = {
        "data": {part: f"{out_of_fold.class_counts(part)} melanomas / nevi" for part in out_of_fold.parts},
        "credits": list(credits),
        "operating_point": f"The threshold aims at {fitting.SENSITIVITY:.0%} sensitivity. "
        f"Check it with your own camera.",
        f"figures_over_{FOLDS}_folds_by_lesion": out_of_fold.headline(),
    }
    if any("NC" in credit.upper().replace(" ", "-").split("-") for credit in credits):
        card["licence"] = "CC BY-NC 4.0: for non-commercial use only, as its training data requires."
    if left_out:
        card["figures_with_each_source_left_out"] = left_out.headline()
    if others := sum((out_of_fold.verdicts.get(label, Counter()) for label in OTHER_LABELS), Counter[str]()):
        card["other_diagnoses"] = (
            f"Never trained on. Of {others.total()} lesions that are neither melanoma nor nevus, "
            f"it calls {others['suspicious']} suspicious and {others['unusable']} unusable."
        )
    return card
