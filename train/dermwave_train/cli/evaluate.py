"""`dermwave evaluate`"""

import argparse
import json
from pathlib import Path

from dermwave.cli import add_jobs, add_model, tell
from dermwave.model import Model
from dermwave.model.rounding import threshold_text
from dermwave_train.cli import add_data, read_data, tell_notes
from dermwave_train.evaluation.verdicts import evaluate, unseen_by
from dermwave_train.execution.storage import claim_folder, publishing
from dermwave_train.reports import evaluation as report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    add_model(parser)
    parser.add_argument(
        "-o", "--output", metavar="DIR", type=Path, help="write the plots and each photo's score here"
    )
    parser.add_argument("--format", choices=["table", "json"], default="table")
    add_jobs(parser)


def run(arguments: argparse.Namespace) -> int:
    model = Model.load(arguments.model)
    everything = read_data(arguments)
    dataset = unseen_by(model, everything)
    tell_notes(dataset, since=everything)
    if arguments.output:
        claim_folder(arguments.output, "evaluation")
    evaluation = evaluate(model, dataset, arguments.jobs)
    any_judged = any(prediction.score is not None for prediction in evaluation.predictions)
    tell(
        f"the threshold is {threshold_text(model.threshold)}"
        if any_judged
        else "the model can judge none of these photos"
    )
    for warning in evaluation.warnings:
        tell(warning)
    print(
        json.dumps(evaluation.as_json(), indent=2)
        if arguments.format == "json"
        else report.as_text(report.sections(evaluation))
    )
    if arguments.output:
        title = f"Evaluation of {Path(arguments.model or 'the built-in model').name}"
        with publishing(arguments.output, "evaluation") as draft:
            report.save(
                evaluation,
                draft,
                title,
                report.sections(evaluation),
                [f"The threshold is {threshold_text(model.threshold)}."],
            )
        tell(f"wrote {arguments.output / 'report.html'}, which may hold patients' photos")
    else:
        tell("add -o DIR for plots, and thumbnails of the cleared cancers and the refused photos")
    return 0 if any_judged else 1
