"""How well scores and verdicts tell melanomas from nevi, in figures."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dermwave.errors import DermwaveError
from dermwave.model import Model, Prediction
from dermwave.services.batch import predict_all
from dermwave_train.arrays import Bools, Floats
from dermwave_train.data import DataSet
from dermwave_train.evaluation.metrics import Estimate, screening_figures
from dermwave_train.evaluation.shortcuts import shortcut_warnings
from dermwave_train.execution.runner import progress

ALL_SOURCES = "all photos"
FIGURE_TITLES = {
    "auc": "AUC",
    "average_precision": "Average precision",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "f1": "F1",
    "mcc": "MCC",
    "accuracy": "Accuracy",
}


def groups_seen_by(model: Model, dataset: DataSet) -> set[int]:
    known = set(model.metadata.training_hashes.split())
    return {sample.group for sample in dataset.samples if sample.fingerprints & known}


def unseen_by(model: Model, dataset: DataSet) -> DataSet:
    """Leaves out the photos that the model was fitted to, and the others of their lesions."""
    seen = groups_seen_by(model, dataset)
    reason = "the model was trained on this photo, its lesion or its patient"
    unseen = dataset.without({i: reason for i, sample in enumerate(dataset.samples) if sample.group in seen})
    if seen and not len(unseen):
        raise DermwaveError(f"the model was trained on all {len(dataset)} of these photos; use others")
    return unseen


def evaluate(model: Model, dataset: DataSet, jobs: int | None = None) -> "Evaluation":
    if not len(dataset):
        raise DermwaveError("found no labelled photos")
    predictions = []
    with progress("judging", len(dataset)) as bar:
        for prediction in predict_all(model.predict, [sample.path for sample in dataset.samples], jobs):
            predictions.append(prediction)
            bar.update()
    return Evaluation(dataset, predictions, model.threshold)


@dataclass
class Evaluation:
    dataset: DataSet
    predictions: list[Prediction]
    threshold: float

    @cached_property
    def scores(self) -> Floats:
        """NaN for a photo that was not judged."""
        return np.array([prediction.score for prediction in self.predictions], np.float64)

    @cached_property
    def parts(self) -> dict[str, Bools]:
        """The judged melanomas and nevi: all of them, and each source's if there are several."""
        counted = ~np.isnan(self.scores) & ~self.dataset.is_other
        sources = self.dataset.sources
        names = dict.fromkeys(sources[counted].tolist())
        by_source = {name: counted & (sources == name) for name in names} if len(names) > 1 else {}
        return {ALL_SOURCES: counted, **by_source} if names else {}

    @cached_property
    def figures(self) -> dict[str, dict[str, Estimate]]:
        flagged = np.array([prediction.verdict == "suspicious" for prediction in self.predictions])
        is_melanoma, groups = self.dataset.is_melanoma, self.dataset.groups
        return {
            name: screening_figures(is_melanoma[part], self.scores[part], flagged[part], groups[part])
            for name, part in self.parts.items()
        }

    @cached_property
    def verdicts(self) -> dict[str, Counter[str]]:
        """For each class, how many photos got each verdict."""
        pairs = list(zip(self.dataset.samples, self.predictions, strict=True))
        labels = (label for label, count in self.dataset.counts.items() if count)
        return {label: Counter(p.verdict for sample, p in pairs if sample.label == label) for label in labels}

    @cached_property
    def warnings(self) -> list[str]:
        return shortcut_warnings(self.dataset)

    def class_counts(self, part: str) -> str:
        is_melanoma = self.dataset.is_melanoma[self.parts[part]]
        return f"{is_melanoma.sum()} / {(~is_melanoma).sum()}"

    def headline(self) -> dict[str, str]:
        names = ("auc", "sensitivity", "specificity")
        return {
            part: ", ".join(f"{FIGURE_TITLES[name]} {row[name]}" for name in names)
            for part, row in self.figures.items()
        }

    def as_json(self) -> dict[str, Any]:
        figures = {
            part: {
                name: None if np.isnan(estimate).any() else estimate._asdict()
                for name, estimate in row.items()
            }
            for part, row in self.figures.items()
        }
        return {
            "threshold": self.threshold,
            "figures": figures,
            "verdicts": self.verdicts,
            "warnings": self.warnings,
            "notes": self.dataset.notes,
        }
