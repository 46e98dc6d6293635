"""Which methods a comparison runs, and on which photos."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from dermwave.errors import DermwaveError
from dermwave_train.compare.features.embedding import check_embedding
from dermwave_train.compare.methods import METHODS, REFERENCE, Findings, Method, on_embedding
from dermwave_train.data import DataSet
from dermwave_train.evaluation.folds import MIN_GROUPS
from dermwave_train.evaluation.metrics import lesions_in_smaller_class


def choose_methods(patterns: Sequence[str], embeddings: Sequence[Path]) -> dict[str, Method]:
    """Those that match, or all. The embeddings always run, and so does the reference."""
    added = {}
    for file in dict.fromkeys(embeddings):
        if (name := f"embedding:{file.stem}") in added:
            raise DermwaveError(f"two models for --embedding are named {file.stem}; rename one")
        check_embedding(file)
        added[name] = on_embedding(file.resolve())
    names = {REFERENCE}
    for pattern in patterns or ["*"]:
        if not (matches := {name for name in METHODS | added if _matches(name, pattern)}):
            raise DermwaveError(f"unknown method {pattern!r}; choose from {', '.join(METHODS | added)}")
        names |= matches
    return {name: method for name, method in METHODS.items() if name in names} | added


def runnable(
    methods: dict[str, Method], patterns: Sequence[str], dataset: DataSet
) -> tuple[dict[str, Method], list[str]]:
    """Leaves out those that lack their findings, with a remark; or refuses, if one was asked for by name."""
    kept, remarks = dict(methods), []
    for name, method in methods.items():
        if not isinstance(method.extractor, Findings):
            continue
        try:
            if (count := _with_findings(dataset, method.extractor)) < len(dataset):
                remarks.append(
                    f"Scored {name} on {count} of {len(dataset)} photos; the rest have blank findings."
                )
        except DermwaveError as error:
            if any(_matches(name, pattern) for pattern in patterns if "*" not in pattern):
                raise DermwaveError(f"cannot run {name}: {error}") from error
            remarks.append(f"Left out {name}: {error}.")
            del kept[name]
    return kept, remarks


def _with_findings(dataset: DataSet, findings: Findings) -> int:
    """How many photos have them all."""
    filled = {name for sample in dataset.samples for name in sample.findings}
    if missing := [name for name in findings.columns if name not in filled]:
        listed = ", ".join(missing) if filled else f"{missing[0]} and the like"
        raise DermwaveError(f"the label table has no findings in the columns {listed}")
    whole = dataset.where(np.isfinite(dataset.findings(findings.columns).sum(axis=1)))
    if lesions_in_smaller_class(whole.is_melanoma, whole.groups) < MIN_GROUPS:
        raise DermwaveError(
            f"it needs {MIN_GROUPS} lesions of each class with no blank finding; write 0 for an absent one"
        )
    return len(whole)


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(*(text.lower().replace("_", "-") for text in (name, pattern)))
