"""`dermwave export`"""

import argparse
from pathlib import Path

from dermwave.cli import tell
from dermwave_export import export
from dermwave_train.modelling import fitting
from dermwave_train.modelling.run import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", type=Path, help="a folder that `dermwave train` wrote")
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, required=True, help="the model file to write"
    )


def run(arguments: argparse.Namespace) -> int:
    stored = Run.load(arguments.run)
    rows = stored.examples.rows
    difference = export(
        fitting.fit(stored.scaling, stored.examples, stored.choice.setting),
        arguments.output,
        feature_set=stored.feature_set,
        bank=stored.bank,
        threshold=stored.choice.threshold,
        rows=rows,
        labels=stored.examples.is_melanoma,
        sigmoid=stored.choice.sigmoid,
        card=stored.card,
        training_hashes=stored.fingerprints,
    )
    size = arguments.output.stat().st_size / 1e6
    tell(f"wrote {arguments.output}, {size:.1f} MB; within {difference:.0e} of scikit-learn on every row")
    return 0
