"""What a training adds to the model card. It names no photo and no patient."""

import re
from typing import Any

from dermwave.model import Model
from dermwave_train.data import DataSet
from dermwave_train.evaluation.verdicts import Evaluation
from dermwave_train.modelling.thresholds import support_in_words

NON_COMMERCIAL = "CC BY-NC 4.0: for non-commercial use only, as its training data requires."
OWN_SOURCES_ONLY = (
    "Its figures hold for its own sources only. Check it before you use it with another camera."
)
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
        "operating_point": support_in_words(
            sensitivity, len(set(trained_on.lesions[trained_on.is_melanoma]))
        ),
        "limits": OWN_SOURCES_ONLY,
        "figures_over_5_folds_by_lesion": out_of_fold.headline(),
        "out_of_fold_at_this_threshold": out_of_fold.at_its_threshold().outcomes_in_words(),
    }
    if left_out:
        card["figures_with_each_source_left_out"] = left_out.headline()
        card["outcomes_with_each_source_left_out"] = left_out.outcomes_in_words()["source"]
    return card


def adapted_from(base: Model, own: dict[str, Any], has_moved: bool) -> dict[str, Any]:
    """The base model's credits and licence go with it. Its figures do not."""
    old = base.metadata.card
    is_restricted = str(old.get("licence")).startswith(NON_COMMERCIAL)
    return own | {
        "licence": f"{NON_COMMERCIAL} It inherits this from its base model."
        if is_restricted
        else own["licence"],
        "credits": list(dict.fromkeys([*old.get("credits", ()), *own["credits"]])),
        "base_model": {"id": base.id, "data": old.get("data", "not stated")},
        "adaptation": "The base model's scores were corrected."
        if has_moved
        else "The folds found nothing to gain, so only the threshold moved.",
    }
