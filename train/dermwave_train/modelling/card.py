"""What a training adds to the model card. It names no photo and no patient."""

import re
from typing import Any

from dermwave_train.data import DataSet
from dermwave_train.evaluation.verdicts import Evaluation

NON_COMMERCIAL = "CC BY-NC 4.0: for non-commercial use only, as its training data requires."
UNSTATED = "That of its training data."


def licence_of(dataset: DataSet) -> str:
    credits = {sample.credit for sample in dataset.samples}
    is_restricted = any(re.search(r"\bNC\b", credit.upper()) for credit in credits)
    return NON_COMMERCIAL if is_restricted else UNSTATED


def facts(
    trained_on: DataSet, sensitivity: float, out_of_fold: Evaluation, left_out: Evaluation | None
) -> dict[str, Any]:
    sources = {
        name: trained_on.where(trained_on.sources == name)
        for name in dict.fromkeys(trained_on.sources.tolist())
    }
    card: dict[str, Any] = {
        "licence": licence_of(trained_on),
        "data": {name: source.counts_in_words() for name, source in sources.items()},
        "credits": list(dict.fromkeys(f"{s.source}: {s.credit}" for s in trained_on.samples if s.credit)),
        "operating_point": f"The threshold aims at {100 * sensitivity:g}% sensitivity for each cancer, "
        "in the hardest of its sources. Check it with your own camera.",
        "figures_over_5_folds_by_lesion": out_of_fold.headline(),
        "out_of_fold_at_this_threshold": out_of_fold.at_its_threshold().outcomes_in_words(),
    }
    if left_out:
        card["figures_with_each_source_left_out"] = left_out.headline()
        card["outcomes_with_each_source_left_out"] = left_out.outcomes_in_words()["source"]
    return card
