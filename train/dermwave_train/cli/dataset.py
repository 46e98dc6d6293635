"""`dermwave dataset`"""

import argparse
import json
from collections import Counter

from dermwave.cli.info import outline
from dermwave.errors import DermwaveError
from dermwave_train.cli import add_data, describe_note
from dermwave_train.data import load_dataset
from dermwave_train.evaluation.folds import require_both_classes
from dermwave_train.evaluation.shortcuts import shortcut_warnings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument(
        "--format", choices=["table", "json"], default="table", help="json names every photo left out"
    )


def run(arguments: argparse.Namespace) -> int:
    dataset = load_dataset(arguments.data)
    warnings = shortcut_warnings(dataset)
    try:
        both = dataset.melanomas_and_nevi()
        require_both_classes(both.is_melanoma, both.groups)
    except DermwaveError as error:
        warnings.append(f"Cannot be split into folds, as {error}.")
    sizes = Counter(f"{sample.size[0]}x{sample.size[1]}" for sample in dataset.samples)
    facts = {
        **dataset.counts,
        "lesions_or_patients": len(set(dataset.groups)),
        "formats": dataset.formats,
        "rows_by_label": dict(sorted(dataset.listed.items())),
        "commonest_sizes": dict(sizes.most_common(5)),
        "notes": dataset.notes,
        "warnings": warnings,
    }
    if arguments.format == "json":
        print(json.dumps(facts, indent=2))
    else:
        facts["notes"] = [describe_note(note, names) for note, names in dataset.notes.items()]
        print("\n".join(outline({key: value for key, value in facts.items() if value or value == 0})))
    return 0
