"""`dermwave train`"""

import argparse
from pathlib import Path

from dermwave.cli import add_jobs, tell
from dermwave.errors import DermwaveError
from dermwave.features import DEFAULT_FEATURE_SET, FEATURE_SETS, find_feature_set
from dermwave.imaging.folders import photos_in
from dermwave.model import gate
from dermwave.model.rounding import threshold_text
from dermwave_train.cli import add_data, add_seed, add_sensitivity, read_data, tell_notes
from dermwave_train.evaluation.folds import MIN_GROUPS
from dermwave_train.execution.runner import TaskRunner
from dermwave_train.execution.storage import claim_folder, publishing
from dermwave_train.modelling.banks import filter_bank
from dermwave_train.modelling.classifier import DEFAULT_KERNEL, Design
from dermwave_train.modelling.training import Recipe, train
from dermwave_train.reports import evaluation as report
from dermwave_train.study.results import read_choice


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("-o", "--output", metavar="RUN", type=Path, required=True, help="the folder to write")
    parser.add_argument(
        "--features",
        choices=sorted({known.name for known in FEATURE_SETS}),
        help=f"default: {DEFAULT_FEATURE_SET}",
    )
    wavelet = parser.add_mutually_exclusive_group()
    wavelet.add_argument("--wavelet", metavar="NAME")
    wavelet.add_argument(
        "--study", metavar="DIR", type=Path, help="take this study's features, wavelet and kernel"
    )
    add_sensitivity(parser)
    parser.add_argument(
        "--same-clinic",
        metavar="A,B",
        type=lambda text: [name.strip() for name in text.split(",")],
        action="append",
        default=[],
        help="these sources are left out together; may be repeated",
    )
    parser.add_argument(
        "--other-pictures",
        metavar="DIR",
        type=Path,
        help="fit a gate of its own, from DATA's close-ups and these pictures of other things",
    )
    add_jobs(parser)
    add_seed(parser)


def run(arguments: argparse.Namespace) -> int:
    recipe = _recipe(arguments)
    dataset = read_data(arguments)
    claim_folder(arguments.output, "run")
    with TaskRunner(jobs=arguments.jobs) as runner:
        training = train(runner, dataset, recipe)
    tell_notes(training.out_of_fold.dataset, since=dataset)
    title = "Training: out-of-fold scores"
    with publishing(arguments.output, "run") as draft:
        report.save(training.out_of_fold, draft, title, left_out=training.sources_left_out)
        training.run.save(draft)
    for warning in training.out_of_fold.warnings:
        tell(warning)
    print(report.as_table(training.out_of_fold))
    if left_out := training.sources_left_out:
        print(
            "\nWith each source left out:",
            report.figures_table(left_out),
            report.outcomes_table(left_out, "source"),
            sep="\n\n",
        )
    threshold = threshold_text(training.run.classifier.threshold)
    print(f"\nEach fold had a threshold of its own. The model's is {threshold}.")
    tell(f"wrote {arguments.output / 'report.html'}; next: dermwave export {arguments.output} -o model.onnx")
    return 0


def _recipe(arguments: argparse.Namespace) -> Recipe:
    feature_set = find_feature_set(arguments.features or DEFAULT_FEATURE_SET)
    wavelet, kernel = arguments.wavelet or feature_set.default_wavelet, DEFAULT_KERNEL
    if arguments.study:
        feature_set, wavelet, kernel = read_choice(arguments.study)
        if arguments.features not in (None, feature_set.name):
            raise DermwaveError(
                f"that study compared the {feature_set.name} features, not {arguments.features}"
            )
    pictures = list(photos_in(arguments.other_pictures)) if arguments.other_pictures else []
    if arguments.other_pictures and (len(pictures) < 2 * MIN_GROUPS or feature_set is not gate.FEATURES):
        raise DermwaveError(
            f"a gate needs {2 * MIN_GROUPS} other pictures at least, and the newest lesion features"
        )
    design = Design(feature_set.scaling, kernel, arguments.sensitivity, arguments.seed)
    return Recipe(feature_set, filter_bank(wavelet), design, arguments.same_clinic, pictures)
