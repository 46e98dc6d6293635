"""The desktop commands, and what they share."""

import argparse
from pathlib import Path

from dermwave.cli import add_jobs, tell
from dermwave_train.data import DataSet, load_dataset
from dermwave_train.data.headers import ROLES
from dermwave_train.execution.runner import TaskRunner
from dermwave_train.execution.storage import Kind, claim_folder
from dermwave_train.modelling.thresholds import SENSITIVITY

_NAMES_SHOWN = 5


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", metavar="DATA", nargs="+", type=Path, help="a folder or a label file; several are merged"
    )
    add_glossary(parser)


def add_glossary(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--column",
        metavar="ROLE=HEADER",
        type=lambda text: _pair(*text.partition("=")),
        action="append",
        default=[],
        help=f"what a table's column holds: {', '.join(ROLES)}; may be repeated",
    )
    parser.add_argument(
        "--label",
        metavar="WORDS=DIAGNOSIS",
        type=lambda text: _pair(*text.rpartition("=")),
        action="append",
        default=[],
        help="what a label or a folder's name means, such as 'Melanom=melanoma'; may be repeated",
    )


def _pair(left: str, sign: str, right: str) -> tuple[str, str]:
    if not (left.strip() and right.strip()):
        raise argparse.ArgumentTypeError(f"{left + sign + right!r} needs a word on each side of an =")
    return left, right


def add_seed(parser: argparse.ArgumentParser) -> None:
    def seed(text: str) -> int:
        if not 0 <= int(text) < 2**32:
            raise ValueError(text)
        return int(text)

    parser.add_argument("--seed", metavar="N", type=seed, default=0, help="for folds, samples and tuning")


def add_sensitivity(parser: argparse.ArgumentParser) -> None:
    def share(text: str) -> float:
        value = float(text.removesuffix("%"))
        value /= 100 if text.endswith("%") or value > 1 else 1
        if not 0.5 <= value < 1:
            raise argparse.ArgumentTypeError(
                f"{text!r} is not a share from 0.5 to under 1, such as 0.95 or 95%"
            )
        return value

    parser.add_argument(
        "--sensitivity",
        metavar="S",
        type=share,
        default=SENSITIVITY,
        help=f"the share of cancers to catch; default: {SENSITIVITY}",
    )


def add_runner(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="DIR", type=Path, required=True, help="the same DIR resumes the work"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="fit on this Dask cluster")
    add_jobs(parser)


def open_runner(arguments: argparse.Namespace, kind: Kind) -> TaskRunner:
    claim_folder(arguments.output, kind)
    return TaskRunner(arguments.output / "cache.sqlite", arguments.jobs, arguments.scheduler)


def names(text: str) -> tuple[str, ...]:
    if not (listed := text.lower().replace(",", " ").split()):
        raise argparse.ArgumentTypeError("name at least one")
    return tuple(dict.fromkeys(listed))


def load_data(arguments: argparse.Namespace) -> DataSet:
    return load_dataset(arguments.data, arguments.column, arguments.label)


def read_data(arguments: argparse.Namespace) -> DataSet:
    """Also tells the user what was found."""
    dataset = load_data(arguments)
    tell(dataset.counts_in_words() or "no labelled photos")
    tell_notes(dataset)
    for hint in dataset.hints:
        tell(hint)
    return dataset


def tell_notes(dataset: DataSet, since: DataSet | None = None) -> None:
    for note, photos in dataset.notes.items():
        if not since or since.notes.get(note) != photos:
            tell(describe_note(note, photos))


def describe_note(note: str, photos: list[str]) -> str:
    more = f"; and {len(photos) - _NAMES_SHOWN} more" if len(photos) > _NAMES_SHOWN else ""
    return f"{len(photos)} {note}: {'; '.join(photos[:_NAMES_SHOWN])}{more}"
