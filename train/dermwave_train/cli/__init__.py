"""The desktop commands, and what they share."""

import argparse
from pathlib import Path

from dermwave.cli import tell
from dermwave_train.data import DataSet, load_dataset

_NAMES_SHOWN = 5


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", metavar="DATA", nargs="+", type=Path, help="a folder or a label file; several are merged"
    )


def add_seed(parser: argparse.ArgumentParser) -> None:
    def seed(text: str) -> int:
        if not 0 <= int(text) < 2**32:
            raise ValueError(text)
        return int(text)

    parser.add_argument("--seed", metavar="N", type=seed, default=0, help="for folds, samples and tuning")


def read_data(arguments: argparse.Namespace) -> DataSet:
    dataset = load_dataset(arguments.data)
    tell(", ".join(f"{count} {label}" for label, count in dataset.counts.items()))
    tell_notes(dataset)
    return dataset


def tell_notes(dataset: DataSet, since: DataSet | None = None) -> None:
    for note, names in dataset.notes.items():
        if not since or since.notes.get(note) != names:
            tell(describe_note(note, names))


def describe_note(note: str, names: list[str]) -> str:
    more = f"; and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return f"{len(names)} {note}: {'; '.join(names[:_NAMES_SHOWN])}{more}"
