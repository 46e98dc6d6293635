"""`dermwave export`"""

import argparse
from pathlib import Path

from dermwave.cli import tell
from dermwave_export.runs import export_run
from dermwave_train.modelling.run import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", type=Path, help="a folder that `dermwave train` wrote")
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, required=True, help="the model file to write"
    )
    parser.add_argument(
        "--no-gate",
        action="store_true",
        help="leave out the learned gate, which is for non-commercial use only",
    )


def run(arguments: argparse.Namespace) -> int:
    metadata, difference = export_run(
        Run.load(arguments.run), arguments.output, with_gate=not arguments.no_gate
    )
    size = arguments.output.stat().st_size / 1e6
    tell(f"wrote {arguments.output}, {size:.1f} MB; within {difference:.0e} of the fitted model on every row")
    tell(f"licence: {metadata.card['licence']}")
    if not metadata.gate:
        tell("it has no gate, so it may give a verdict on a close-up or on a picture of something else")
    return 0
