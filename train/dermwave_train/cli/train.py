"""`dermwave train`"""

import argparse
from pathlib import Path

from dermwave.cli import add_jobs, tell
from dermwave.errors import DermwaveError
from dermwave.features import DEFAULT_FEATURE_SET, FEATURE_SETS, find_feature_set
from dermwave_train.cli import add_data, add_seed, read_data, tell_notes
from dermwave_train.execution.runner import TaskRunner
from dermwave_train.execution.storage import claim_folder, publishing
from dermwave_train.modelling.banks import filter_bank
from dermwave_train.modelling.training import train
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
    add_jobs(parser)
    add_seed(parser)


def run(arguments: argparse.Namespace) -> int:
    feature_set = find_feature_set(arguments.features or DEFAULT_FEATURE_SET)
    wavelet, kernel = arguments.wavelet or feature_set.default_wavelet, "gaussian"
    if arguments.study:
        feature_set, wavelet, kernel = read_choice(arguments.study)
        if arguments.features not in (None, feature_set.name):
            raise DermwaveError(
                f"that study compared the {feature_set.name} features, not {arguments.features}"
            )
    bank = filter_bank(wavelet)
    dataset = read_data(arguments)
    claim_folder(arguments.output, "run")
    with TaskRunner(jobs=arguments.jobs) as runner:
        training = train(runner, dataset, feature_set, bank, kernel, arguments.seed)
    tell_notes(training.out_of_fold.dataset, since=dataset)
    title = "Training: out-of-fold scores"
    with publishing(arguments.output, "run") as draft:
        report.save(training.out_of_fold, draft, title, left_out=training.sources_left_out)
        training.run.save(draft)
    for warning in training.out_of_fold.warnings:
        tell(warning)
    print(report.as_table(training.out_of_fold))
    tell(f"wrote {arguments.output / 'report.html'}; next: dermwave export {arguments.output} -o model.onnx")
    return 0
