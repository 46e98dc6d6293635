"""`dermwave train`"""

import argparse
from pathlib import Path

from dermwave.cli import add_jobs, tell
from dermwave.errors import DermwaveError
from dermwave.features import DEFAULT_FEATURE_SET, find_feature_set
from dermwave_train.banks import DEFAULT_WAVELETS, filter_bank
from dermwave_train.cli import add_data, add_seed, read_data, tell_notes
from dermwave_train.stored import claim_folder
from dermwave_train.study.results import read_choice
from dermwave_train.training import train
from dermwave_train.workbench import Workbench


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("-o", "--output", metavar="RUN", type=Path, required=True, help="the folder to write")
    parser.add_argument("--features", choices=DEFAULT_WAVELETS, help=f"default: {DEFAULT_FEATURE_SET}")
    wavelet = parser.add_mutually_exclusive_group()
    wavelet.add_argument("--wavelet", metavar="NAME")
    wavelet.add_argument(
        "--study", metavar="DIR", type=Path, help="take this study's features, wavelet and kernel"
    )
    add_jobs(parser)
    add_seed(parser)


def run(arguments: argparse.Namespace) -> int:
    features = arguments.features or DEFAULT_FEATURE_SET
    wavelet, kernel = arguments.wavelet or DEFAULT_WAVELETS[features], "gaussian"
    if arguments.study:
        features, wavelet, kernel = read_choice(arguments.study)
        if arguments.features not in (None, features):
            raise DermwaveError(f"that study compared the {features} features, not {arguments.features}")
    bank = filter_bank(wavelet)
    dataset = read_data(arguments)
    claim_folder(arguments.output, "run")
    with Workbench(jobs=arguments.jobs) as workbench:
        training = train(workbench, dataset, find_feature_set(features), bank, kernel, arguments.seed)
    tell_notes(training.out_of_fold.dataset, since=dataset)
    training.save(arguments.output)
    for warning in training.out_of_fold.warnings:
        tell(warning)
    print(training.out_of_fold.as_table())
    tell(f"wrote {arguments.output / 'report.html'}; next: dermwave export {arguments.output} -o model.onnx")
    return 0
