"""Which methods a comparison runs, and on which photos."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from dermwave.errors import DermwaveError
from dermwave_train.compare.features.embedding import check_embedding
from dermwave_train.compare.methods import METHODS, REFERENCE, Method, on_embedding
from dermwave_train.data import DataSet


def choose_methods(patterns: Sequence[str], embeddings: Sequence[Path]) -> dict[str, Method]:
    """Those that match, or all. The reference always runs, as the others are set against it."""
    names = set() if patterns else set(METHODS)
    for pattern in patterns:
        if not (matches := {name for name in METHODS if fnmatchcase(name, pattern.replace("_", "-"))}):
            raise DermwaveError(f"unknown method {pattern!r}; choose from {', '.join(METHODS)}")
        names |= matches
    methods = {name: method for name, method in METHODS.items() if name in names | {REFERENCE}}
    for file in dict.fromkeys(embeddings):
        if (name := f"embedding:{file.stem}") in methods:
            raise DermwaveError(f"two models for --embedding are named {file.stem}; rename one")
        check_embedding(file)
        methods[name] = on_embedding(file.resolve())
    return methods


def lacking_findings(methods: dict[str, Method], dataset: DataSet) -> dict[str, str]:
    """The methods that need findings which these photos do not have, each with the cause."""
    causes = {}
    for name, method in methods.items():
        if isinstance(columns := method.description, tuple):
            is_known = ~np.isnan(dataset.findings(columns))
            if missing := np.array(columns)[~is_known.any(axis=0)].tolist():
                causes[name] = f"the label table has no findings in the columns {', '.join(missing)}"
            elif len(set(dataset.is_melanoma[is_known.all(axis=1)])) < 2:
                causes[name] = "it needs melanomas and nevi with every finding filled in"
    return causes
