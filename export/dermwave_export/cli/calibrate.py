"""`dermwave calibrate`"""

import argparse
from pathlib import Path

from dermwave.cli import add_jobs, tell
from dermwave.errors import DermwaveError
from dermwave.model import BUILT_IN_MODEL, Model
from dermwave_export.recalibration import calibrate
from dermwave_train.cli import add_data, read_data, tell_notes
from dermwave_train.evaluation.verdicts import ALL_SOURCES, evaluate, unseen_by


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, required=True, help="the model file to write"
    )
    parser.add_argument(
        "--model", metavar="FILE", type=Path, default=BUILT_IN_MODEL, help="default: the built-in model"
    )
    add_jobs(parser)


def run(arguments: argparse.Namespace) -> int:
    model = Model.load(arguments.model)
    if arguments.output.resolve() == arguments.model.resolve():
        raise DermwaveError("that would overwrite the model being calibrated; name a new file")
    everything = read_data(arguments)
    before = evaluate(model, unseen_by(model, everything.melanomas_and_nevi()), arguments.jobs)
    unjudged = {
        index: prediction.reason for index, prediction in enumerate(before.predictions) if prediction.reason
    }
    tell_notes(before.dataset.without(unjudged), since=everything)
    after = calibrate(arguments.model.read_bytes(), before, arguments.output)
    for name, evaluation in (("before", before), ("after", after)):
        figures = evaluation.figures[ALL_SOURCES]
        print(
            f"{name}: threshold {evaluation.threshold:.3f}, "
            f"sensitivity {figures['sensitivity']}, specificity {figures['specificity']}"
        )
    tell(f"wrote {arguments.output}; it was fitted to these photos, so test it on others")
    return 0
