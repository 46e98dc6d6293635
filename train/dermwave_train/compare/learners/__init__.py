"""Classifiers. Each weighs both classes the same, and calls a decision of 0 or more suspicious."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from dermwave_train.metrics import Flags, Floats, Ints


class Learner(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    classes_ = np.array([False, True])

    def decision_function(self, rows: Floats) -> Floats:
        raise NotImplementedError

    def predict(self, rows: Floats) -> Flags:
        return self.decision_function(rows) >= 0

    def choices(self, names: Sequence[str]) -> list[str]:
        """What it learned or chose, in words. `names` are its features'."""
        return []


def fit_steps(steps: Pipeline, rows: Floats, is_melanoma: Flags, **known: Any) -> Pipeline:
    """Gives each step those of the `known` arrays, such as `groups`, that it takes."""
    taken = {
        f"{name}__{key}": values
        for name, step in steps.steps
        for key, values in known.items()
        if has_fit_parameter(step, key)
    }
    return steps.fit(rows, is_melanoma, **taken)


def choices_of(steps: Pipeline, names: Sequence[str]) -> list[str]:
    """The features that fitted steps kept, and what their learner made of them."""
    kept = list(steps[:-1].get_feature_names_out(names)) if len(steps) > 1 else names
    selection = [f"features: {', '.join(kept)}"] if len(kept) < len(names) else []
    return [*selection, *steps[-1].choices(kept)]


def lesions(groups: Ints | None, count: int) -> Ints:
    """Without groups, each photo is taken to be of another lesion."""
    return np.arange(count) if groups is None else groups
