"""`dermwave calibrate`"""

import argparse
from pathlib import Path

from dermwave.cli import add_jobs, add_model, tell
from dermwave.errors import DermwaveError
from dermwave.model import Model
from dermwave.model.screening import model_path
from dermwave_export.recalibration import calibrate
from dermwave_train.cli import add_data, add_sensitivity, read_data, tell_notes
from dermwave_train.evaluation.verdicts import ALL_SOURCES, evaluate, unseen_by
from dermwave_train.reports.columns import in_columns
from dermwave_train.reports.evaluation import operating_points


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, required=True, help="the model file to write"
    )
    add_model(parser)
    add_sensitivity(parser)
    add_jobs(parser)


def run(arguments: argparse.Namespace) -> int:
    model, path = Model.load(arguments.model), model_path(arguments.model)
    if arguments.output.resolve() == path.resolve():
        raise DermwaveError("that would overwrite the model being calibrated; name a new file")
    everything = read_data(arguments)
    has_two_heads = len(model.metadata.heads) > 1
    known = (
        everything.where(everything.labels != "other") if has_two_heads else everything.melanomas_and_nevi()
    )
    before = evaluate(model, unseen_by(model, known), arguments.jobs)
    unjudged = {
        index: prediction.reason for index, prediction in enumerate(before.predictions) if prediction.reason
    }
    tell_notes(before.dataset.without(unjudged), since=everything)
    after = calibrate(path.read_bytes(), before, arguments.output, arguments.sensitivity)
    for name, evaluation in (("before", before), ("after", after)):
        figures = evaluation.figures[ALL_SOURCES]
        print(
            f"{name}: threshold {evaluation.threshold:.3f}, "
            f"sensitivity {figures['sensitivity']}, specificity {figures['specificity']}"
        )
    support = Model.load(arguments.output).metadata.card["operating_point"]
    print("", in_columns(operating_points(after)), "", support, sep="\n")
    tell(f"wrote {arguments.output}; it was fitted to these photos, so test it on others")
    return 0
