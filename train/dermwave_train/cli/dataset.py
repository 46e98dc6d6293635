"""`dermwave dataset`"""

import argparse
import json
from collections import Counter
from collections.abc import Mapping

from dermwave.cli.info import outline
from dermwave.errors import DermwaveError
from dermwave_train.cli import add_data, describe_note, load_data
from dermwave_train.data import OTHER_LABELS
from dermwave_train.evaluation.folds import require_both_classes
from dermwave_train.evaluation.shortcuts import shortcut_warnings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument(
        "--format", choices=["table", "json"], default="table", help="json names every photo left out"
    )


def run(arguments: argparse.Namespace) -> int:
    dataset = load_data(arguments)
    warnings = shortcut_warnings(dataset)
    try:
        both = dataset.melanomas_and_nevi()
        require_both_classes(both.is_melanoma, both.groups)
    except DermwaveError as error:
        warnings.append(f"Cannot be split into folds, as {error}.")
    sizes = Counter(f"{sample.size[0]}x{sample.size[1]}" for sample in dataset.samples)
    facts = {
        **_with_all_others(dataset.counts),
        "lesions_or_patients": len(set(dataset.groups)),
        "lesions": len(set(dataset.lesions)),
        "close_ups": len(dataset.close_ups),
        "diagnoses": dict(Counter(sample.diagnosis for sample in dataset.samples).most_common()),
        "formats": dataset.formats,
        "sources": dataset.accounts,
        "rows_by_label": {k: n for k, n in sorted(_with_all_others(dataset.listed).items()) if n},
        "commonest_sizes": dict(sizes.most_common(5)),
        "notes": dataset.notes,
        "warnings": warnings,
        "hints": dataset.hints,
    }
    if arguments.format == "json":
        print(json.dumps(facts, indent=2))
    else:
        del facts["formats"]  # Each source's account has its own.
        facts["notes"] = [describe_note(note, names) for note, names in dataset.notes.items()]
        print("\n".join(outline({key: value for key, value in facts.items() if value or value == 0})))
    return 0


def _with_all_others(counts: Mapping[str, int]) -> dict[str, int]:
    """Here "other" is all that is neither melanoma nor nevus, and two of the classes are parts of it."""
    order = dict.fromkeys(("melanoma", "nevus", "other"), 0)
    return {**order, **counts, "other": sum(counts.get(label, 0) for label in OTHER_LABELS)}
