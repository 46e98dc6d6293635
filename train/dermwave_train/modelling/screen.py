"""What a training is told to fit, and the fitted parts that a photo then meets."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dermwave.features import FeatureSet
from dermwave.model import HEADS, Model, Prediction
from dermwave.model.gate import Gate
from dermwave.model.novelty import NoveltyDetector
from dermwave.model.screening import refusal
from dermwave.wavelets import FilterBank
from dermwave_train.arrays import Bools
from dermwave_train.modelling.adaptation import Adapted, adaptable_heads, fit_adapted
from dermwave_train.modelling.classifier import Classifier, Design, classes_of, contrasts_for, fit_classifier
from dermwave_train.modelling.examples import Examples
from dermwave_train.modelling.gate_examples import GateExamples
from dermwave_train.modelling.gate_fitting import fit_gate
from dermwave_train.modelling.measuring import Measured


class Recipe(NamedTuple):
    feature_set: FeatureSet
    bank: FilterBank
    design: Design
    same_clinics: Sequence[Sequence[str]] = ()
    """Sources that are left out together."""
    other_pictures: Sequence[Path] = ()
    """With these the run fits a gate of its own, on every other one."""
    base: bytes | None = None
    """The file of a model to adapt."""

    def given_gate(self) -> Gate | None:
        return Model(self.base).gate if self.base else built_in_gate()

    def contrasts(self, examples: Examples) -> tuple[str, ...]:
        return adaptable_heads(Model(self.base), examples) if self.base else contrasts_for(examples)


class Screen(NamedTuple):
    gate: Gate | None
    novelty: NoveltyDetector | None
    classifier: Classifier | Adapted

    def predict(self, measured: Measured, chosen: Bools) -> list[Prediction]:
        """As a device would, for photos that have passed the plain rules."""
        rows, threshold = measured.examples[chosen].rows, self.classifier.threshold
        names = (str(sample.path) for sample in measured.dataset.where(chosen).samples)
        scored = zip(
            names, rows, measured.gate_rows[chosen], *self.classifier.score_with_heads(rows), strict=True
        )
        return [
            Prediction(name, "unusable", reason=reason)
            if (reason := refusal(self.gate, gate_row, self.novelty, row, score < threshold))
            else Prediction.of_score(
                name, float(score), dict(zip(HEADS, heads.tolist(), strict=False)), threshold
            )
            for name, row, gate_row, score, heads in scored
        ]


def built_in_gate() -> Gate:
    gate = Model.load().gate
    assert gate
    return gate


def fit_screen(
    recipe: Recipe,
    contrasts: tuple[str, ...],
    examples: Examples,
    for_gate: GateExamples | None = None,
    licence: str = "",
) -> Screen:
    """`licence` is for a gate that is fitted to `for_gate`."""
    examples = examples[np.isin(examples.labels, classes_of(contrasts))]
    gate = fit_gate(for_gate, recipe.bank, licence, recipe.design.seed) if for_gate else recipe.given_gate()
    if recipe.base:
        adapted = fit_adapted(recipe.design, recipe.base, contrasts, examples)
        return Screen(gate, Model(recipe.base).metadata.novelty, adapted)
    novelty = NoveltyDetector.fit(recipe.feature_set, examples.rows)
    return Screen(gate, novelty, fit_classifier(recipe.design, contrasts, examples))
