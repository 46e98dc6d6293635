"""`dermwave study`"""

import argparse
import math
import re

from dermwave.cli import positive_int, tell
from dermwave.cli.info import outline
from dermwave.errors import DermwaveError
from dermwave.features import find_feature_set
from dermwave.imaging.frame import Size
from dermwave_train.cli import add_data, add_runner, add_seed, names, open_runner, read_data, tell_notes
from dermwave_train.evaluation.shortcuts import shortcut_warnings
from dermwave_train.execution.storage import publishing
from dermwave_train.modelling.banks import WAVELETS, filter_bank
from dermwave_train.modelling.classifier import DEFAULT_KERNEL, SETTINGS
from dermwave_train.modelling.examples import Examples
from dermwave_train.modelling.svm import KERNELS
from dermwave_train.reports import study as report
from dermwave_train.study.extraction import extract_grid
from dermwave_train.study.plan import DEFAULT_TRIALS, PAPER_TRIALS, Plan, settle
from dermwave_train.study.results import Results
from dermwave_train.study.search import Search

_SIDES = range(128, 4097)
_KERNEL_ALIASES = {"rbf": "gaussian", "poly": "polynomial"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    add_runner(parser)
    parser.add_argument("--features", metavar="NAME", default="paper", help="the feature set; default: paper")
    parser.add_argument("--wavelets", metavar="A,B", type=names, default=WAVELETS, help="default: all 53")
    parser.add_argument(
        "--kernels",
        metavar="A,B",
        type=names,
        help=f"default: {','.join(KERNELS)}, or {DEFAULT_KERNEL} for lesion",
    )
    parser.add_argument(
        "--resolutions",
        metavar="WxH,...",
        type=names,
        default=(),
        help="default: those that the photos have",
    )
    parser.add_argument(
        "--no-enlarge", action="store_true", help="leave out the photos too small for --resolutions"
    )
    parser.add_argument(
        "--trials", metavar="N", type=positive_int, help=f"for each tuned cell; default: {DEFAULT_TRIALS}"
    )
    parser.add_argument(
        "--exhaustive", action="store_true", help=f"{PAPER_TRIALS} trials for every cell, on all photos"
    )
    parser.add_argument(
        "--balance",
        metavar="RATIO",
        type=float,
        default=math.inf,
        help="subsample the larger class to this ratio",
    )
    add_seed(parser)


def run(arguments: argparse.Namespace) -> int:
    plan = _plan(arguments)
    everything = read_data(arguments)
    plan, dataset, remarks = settle(plan, everything)
    remarks += shortcut_warnings(dataset)
    for remark in remarks:
        tell(remark)
    with open_runner(arguments, "study") as runner:
        banks = [filter_bank(name) for name in plan.distinct_wavelets]
        dataset, features = extract_grid(
            runner, dataset, plan.feature_set, banks, list(plan.resolutions), plan.seed
        )
        tell_notes(dataset, since=everything)
        findings = Search(runner, plan, features, Examples.of(features[0, 0], dataset)).run()
    results = Results(plan, dataset, findings, remarks)
    with publishing(arguments.output, "study") as draft:
        report.save(results, draft)
    if not results.summary["deploy"]:
        tell("no wavelet to deploy: the device's resolution, 568x426, was not studied")
    print("\n".join(outline({**results.summary, "report": arguments.output / "report.html"})))
    return 0


def _plan(arguments: argparse.Namespace) -> Plan:
    feature_set = find_feature_set(arguments.features)
    is_as_trained = Plan(feature_set, (), ()).is_as_trained
    usual_kernels, known = ((DEFAULT_KERNEL,), tuple(SETTINGS)) if is_as_trained else (KERNELS, KERNELS)
    kernels = tuple(
        dict.fromkeys(_KERNEL_ALIASES.get(name, name) for name in arguments.kernels or usual_kernels)
    )
    if unknown := set(kernels) - set(known):
        raise DermwaveError(f"unknown kernel {min(unknown)!r}; choose from {', '.join(known)}")
    trials = arguments.trials or (PAPER_TRIALS if arguments.exhaustive else DEFAULT_TRIALS)
    if trials > PAPER_TRIALS:
        raise DermwaveError(f"--trials may be {PAPER_TRIALS} at most")
    if not arguments.balance >= 1:
        raise DermwaveError("--balance must be 1 or more")
    return Plan(
        feature_set=feature_set,
        wavelets=tuple(filter_bank(name).name for name in arguments.wavelets),
        kernels=kernels,
        resolutions=tuple(sorted(set(map(_size, arguments.resolutions)), reverse=True)),
        enlarge=not arguments.no_enlarge,
        trials=1 if is_as_trained else trials,  # `train` tunes nothing.
        exhaustive=arguments.exhaustive,
        balance=arguments.balance,
        seed=arguments.seed,
    )


def _size(text: str) -> Size:
    match = re.fullmatch(r"(\d+)x(\d+)", text)
    if not match or not all(int(side) in _SIDES for side in match.groups()):
        raise DermwaveError(
            f"{text!r} is not a resolution such as 568x426, with sides from {_SIDES[0]} to {_SIDES[-1]}"
        )
    short, long = sorted(map(int, match.groups()))
    return long, short
