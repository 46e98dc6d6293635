"""The half of a method that learns: scaling, selection and a learner, one after another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.utils.validation import has_fit_parameter

from dermwave.errors import DermwaveError
from dermwave_train.arrays import Floats
from dermwave_train.compare.learners import Learner


@dataclass(eq=False, repr=False)
class Chain(Learner):
    """A pipeline that gives its seed, the photos' groups and their sources to each step that takes them."""

    parts: tuple[Any, ...]
    seed: int = 0

    def fit(
        self, rows: Floats, is_melanoma: ArrayLike, groups: ArrayLike | None = None, sources: ArrayLike = ""
    ) -> Self:
        """Without `groups`, each photo is taken to be of another lesion."""
        if not set(np.asarray(is_melanoma).tolist()) <= {0, 1}:
            raise DermwaveError("a label must be True or 1 for melanoma, and False or 0 for nevus")
        known = {
            "groups": np.arange(len(rows)) if groups is None else np.unique(groups, return_inverse=True)[1],
            "sources": np.broadcast_to(sources, len(rows)),
        }
        pipeline = clone(make_pipeline(*self.parts))
        pipeline.set_params(**{name: self.seed for name in pipeline.get_params() if name.endswith("__seed")})
        taken = {
            f"{name}__{key}": values
            for name, step in pipeline.steps
            for key, values in known.items()
            if has_fit_parameter(step, key)
        }
        self.pipeline_ = pipeline.fit(np.asarray(rows, np.float64), np.asarray(is_melanoma, bool), **taken)
        return self

    def decision_function(self, rows: Floats) -> Floats:
        return np.asarray(self.pipeline_.decision_function(np.asarray(rows, np.float64)))

    def choices(self, names: Sequence[str]) -> list[str]:
        kept = list(self.pipeline_[:-1].get_feature_names_out(names)) if self.parts[:-1] else names
        selection = [f"features: {', '.join(kept)}"] if len(kept) < len(names) else []
        return [*selection, *self.pipeline_[-1].choices(kept)]
