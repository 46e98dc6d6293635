"""Would a part of the papers' methods improve the built-in model?

    python -m dermwave_bench.experiments.adoption DIR DATA...

Each candidate is the `lesion` recipe with one part added or replaced. DIR gets a comparison's files.
"""

import sys
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import StandardScaler

from dermwave.features.feature_set import Scaling
from dermwave_train.arrays import Bools, Floats, Ints
from dermwave_train.compare.comparison import compare
from dermwave_train.compare.extractor import Extractor
from dermwave_train.compare.features.abcd import abcd_grades
from dermwave_train.compare.features.geometry import geometry_and_colour
from dermwave_train.compare.features.packets import db3_features
from dermwave_train.compare.features.region import region_features
from dermwave_train.compare.images import Features, Mask, Preparation, Rgb
from dermwave_train.compare.learners.machines import ScreeningSvm, examples_of
from dermwave_train.compare.methods import METHODS, REFERENCE, Method
from dermwave_train.compare.preparation import equalise, median_filter, stretch_contrast
from dermwave_train.compare.results import Results
from dermwave_train.compare.segmentation import by_outline
from dermwave_train.compare.selection.ridge import RidgeSelection
from dermwave_train.data import load_dataset
from dermwave_train.execution.runner import TaskRunner
from dermwave_train.execution.storage import claim_folder, publishing
from dermwave_train.modelling.classifier import fit_scaler, targets_of
from dermwave_train.reports import comparison as report

LESION = METHODS[REFERENCE]
assert isinstance(LESION.extractor, Extractor)
EXTRACTOR: Extractor = LESION.extractor
SCALING: Scaling = LESION.steps[-1].scaling


def prepared(step: Preparation) -> Method:
    return Method(f"after {step.__name__}", replace(EXTRACTOR, preparation=(step,)), LESION.steps)


def extended(extra: Features) -> Method:
    extractor = replace(EXTRACTOR, features=partial(_both, extra), segmentation=by_outline)
    added = len(extractor.example()) - len(SCALING.emphasis)
    scaling = SCALING._replace(emphasis=SCALING.emphasis + (1.0,) * added)
    return Method(f"with {extra.__name__}", extractor, (ScreeningSvm(scaling),))


def _both(extra: Features, rgb: Rgb, mask: Mask) -> dict[str, float]:
    return EXTRACTOR.features(rgb, mask) | extra(rgb, mask)


def relearned(method: str) -> Method:
    return Method(f"with the learner of {method}", EXTRACTOR, (OurAxes(), METHODS[method].steps[-1]))


@dataclass(eq=False, repr=False)
class OurAxes(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The built-in model's scaler, as a step that any learner can follow."""

    def fit(self, rows: Floats, is_melanoma: Bools, groups: Ints, sources: NDArray[np.str_]) -> Self:
        examples = examples_of(rows, SCALING, is_melanoma, groups, sources)
        self.scaler_ = fit_scaler(SCALING, examples, targets_of(("melanoma",), examples), examples.weights)
        return self

    def transform(self, rows: Floats) -> Any:
        return self.scaler_(rows[:, : len(self.scaler_.mean)])

    def get_feature_names_out(self, _: object) -> list[str]:
        return [f"axis_{i}" for i in range(SCALING.axes)]


def candidates() -> dict[str, Method]:
    selected = (StandardScaler(), RidgeSelection(20), ScreeningSvm())
    methods = [
        *map(prepared, (equalise, median_filter, stretch_contrast)),
        *map(extended, (geometry_and_colour, region_features, abcd_grades, db3_features)),
        Method("20 features, by ridge", replace(EXTRACTOR, augmentations=()), selected),
        *map(relearned, ("ensemble", "network-20", "db3-20-rbf", "inna-gaussian")),
    ]
    return {REFERENCE: LESION} | {method.recipe: method for method in methods}


def main(folder: Path, *data: Path) -> None:
    claim_folder(folder, "comparison")
    with TaskRunner(folder / "cache.sqlite") as runner:
        comparison = compare(runner, load_dataset(data).melanomas_and_nevi(), candidates(), seed=0)
    results = Results(comparison, 0, [])
    with publishing(folder, "comparison") as draft:
        report.save(results, draft)
    print(report.as_table(results))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
