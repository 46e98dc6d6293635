"""How well scores and verdicts tell melanomas from nevi, in figures.

A refused photo is a referral, as a suspicious one is. It counts as flagged, and ranks above every score.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from dermwave.errors import DermwaveError
from dermwave.model import Model, Prediction
from dermwave.services.batch import predict_all
from dermwave_train.arrays import Bools, Floats
from dermwave_train.data import DataSet
from dermwave_train.data.perceptual import matching_marks
from dermwave_train.evaluation.metrics import Estimate, auc_estimate, screening_figures
from dermwave_train.evaluation.operating_points import OperatingPoint, operating_points
from dermwave_train.evaluation.outcomes import Outcomes
from dermwave_train.evaluation.shortcuts import shortcut_warnings
from dermwave_train.execution.runner import progress

ALL_SOURCES = "all photos"
_REFUSED = 2.0
FIGURE_TITLES = {
    "auc": "AUC",
    "melanoma_head_auc": "AUC of the melanoma head",
    "average_precision": "Average precision",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "f1": "F1",
    "mcc": "MCC",
    "accuracy": "Accuracy",
    "any_cancer_auc": "AUC, any cancer against harmless",
}


def groups_seen_by(model: Model, dataset: DataSet) -> set[int]:
    known = set(model.metadata.training_hashes.split())
    marks = (mark for sample in dataset.samples for mark in sample.fingerprints)
    known |= {mark for mark, _ in matching_marks(marks, known)}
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

    def where(self, keep: Bools) -> "Evaluation":
        return Evaluation(self.dataset.where(keep), list(compress(self.predictions, keep)), self.threshold)

    @cached_property
    def by_lesion(self) -> "Evaluation | None":
        """With one verdict for each lesion, as `--one-lesion` gives it. None if each has one photo."""
        lesions = defaultdict(list)
        for index, sample in enumerate(self.dataset.samples):
            lesions[sample.lesion, sample.label].append(index)
        if len(lesions) == len(self.dataset):
            return None
        firsts = [self.dataset.samples[photos[0]] for photos in lesions.values()]
        predictions = [
            Prediction.of_lesion([self.predictions[i] for i in photos], self.threshold)
            for photos in lesions.values()
        ]
        return Evaluation(replace(self.dataset, samples=firsts), predictions, self.threshold)

    @property
    def operating_points(self) -> list[OperatingPoint]:
        dataset, is_read = self.dataset, self._is_read
        is_harmless = ~dataset.is_cancer & (dataset.labels != "other")
        return operating_points(
            dataset.is_melanoma[is_read], is_harmless[is_read], self.ranks[is_read], self.threshold
        )

    def at_its_threshold(self) -> "Evaluation":
        """For scores that several models gave, each with a verdict at a threshold of its own."""
        predictions = [
            p
            if p.score is None
            else Prediction.of_score(p.image, p.score, p.scores or {}, self.threshold, p.model)
            for p in self.predictions
        ]
        return replace(self, predictions=predictions)

    @cached_property
    def scores(self) -> Floats:
        """NaN for a photo that was not judged."""
        return np.array([prediction.score for prediction in self.predictions], np.float64)

    @cached_property
    def ranks(self) -> Floats:
        """The scores, with a refusal above them all."""
        return np.nan_to_num(self.scores, nan=_REFUSED)

    @cached_property
    def parts(self) -> dict[str, Bools]:
        """The melanomas and nevi that could be read: all of them, and each source's if there are several."""
        counted = self._is_read & ~self.dataset.is_other
        sources = self.dataset.sources
        names = dict.fromkeys(sources[counted].tolist())
        by_source = {name: counted & (sources == name) for name in names} if len(names) > 1 else {}
        return {ALL_SOURCES: counted, **by_source} if names else {}

    @cached_property
    def figures(self) -> dict[str, dict[str, Estimate]]:
        """Melanoma against nevus, but for `any_cancer_auc`."""
        dataset, flagged = self.dataset, np.array([p.verdict != "not_suspicious" for p in self.predictions])
        is_melanoma, is_cancer, groups = dataset.is_melanoma, dataset.is_cancer, dataset.groups
        head = np.array([(p.scores or {}).get("melanoma", _REFUSED) for p in self.predictions])
        is_classed = self._is_read & (dataset.labels != "other")
        figures = {}
        for name, part in self.parts.items():
            row = figures[name] = screening_figures(
                is_melanoma[part], self.ranks[part], flagged[part], groups[part]
            )
            if (head != self.ranks).any():
                row["melanoma_head_auc"] = auc_estimate(is_melanoma[part], head[part], groups[part])
            if (is_classed & dataset.is_other).any():
                whole = is_classed & ((dataset.sources == name) | (name == ALL_SOURCES))
                row["any_cancer_auc"] = auc_estimate(is_cancer[whole], self.ranks[whole], groups[whole])
        return figures

    @property
    def titles(self) -> dict[str, str]:
        """Of the figures that it has."""
        return {
            name: title for name, title in FIGURE_TITLES.items() if name in self.figures.get(ALL_SOURCES, ())
        }

    @cached_property
    def outcomes(self) -> dict[str, dict[str, Outcomes]]:
        """For each source, each diagnosis and, where the table has them, each skin tone."""
        tables = {}
        for facet in ("source", "diagnosis", "skin_tone"):
            photos = defaultdict(list)
            for sample, prediction in zip(self.dataset.samples, self.predictions, strict=True):
                photos[getattr(sample, facet)].append((sample.label, prediction.verdict))
            if table := {name: Outcomes.of(photos[name]) for name in sorted(photos) if name}:
                tables[facet] = table
        return tables

    @property
    def overall(self) -> Outcomes:
        return Outcomes.of(
            (s.label, p.verdict) for s, p in zip(self.dataset.samples, self.predictions, strict=True)
        )

    def outcomes_in_words(self) -> dict[str, dict[str, str]]:
        """For a model's card, which never says "benign", lest it be read as said of a user's mole."""
        return {
            facet: {name.replace("benign", "harmless"): str(row) for name, row in table.items()}
            for facet, table in self.outcomes.items()
        }

    @property
    def _is_read(self) -> Bools:
        return np.array([prediction.verdict != "error" for prediction in self.predictions], bool)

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
        names = [name for name in self.titles if name.endswith(("auc", "sensitivity", "specificity"))]
        return {
            part: ", ".join(f"{FIGURE_TITLES[name]} {row[name]}" for name in names)
            for part, row in self.figures.items()
        }

    def as_json(self) -> dict[str, Any]:
        return {
            "threshold": self.threshold,
            **self._figures_as_json(),
            "operating_points": [point._asdict() for point in self.operating_points],
            "by_lesion": self.by_lesion and self.by_lesion._figures_as_json(),
            "warnings": self.warnings,
            "notes": self.dataset.notes,
        }

    def _figures_as_json(self) -> dict[str, Any]:
        figures = {
            part: {
                name: None if np.isnan(estimate).any() else estimate._asdict()
                for name, estimate in row.items()
            }
            for part, row in self.figures.items()
        }
        return {
            "figures": figures,
            "verdicts": self.verdicts,
            "outcomes": {
                facet: {
                    name: {key: share._asdict() for key, share in row._asdict().items()}
                    for name, row in table.items()
                }
                for facet, table in self.outcomes.items()
            },
        }
