"""`dermwave compare`"""

import argparse
from pathlib import Path

from dermwave.cli import tell
from dermwave_train.cli import add_data, add_runner, add_seed, names, open_runner, read_data, tell_notes
from dermwave_train.compare.comparison import compare
from dermwave_train.compare.methods import METHODS, REFERENCE
from dermwave_train.compare.plan import choose_methods, runnable
from dermwave_train.compare.results import Results
from dermwave_train.evaluation.shortcuts import shortcut_warnings
from dermwave_train.execution.storage import publishing
from dermwave_train.reports import comparison as report
from dermwave_train.study.plan import MAX_PHOTOS, sample_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    add_runner(parser)
    parser.add_argument(
        "--methods",
        metavar="A,B",
        type=names,
        default=(),
        help=f"names, or patterns such as 'db3-*'; {REFERENCE} always runs; default: all",
    )
    parser.add_argument(
        "--embedding",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="add an SVM on the output of this ONNX image model; may be repeated",
    )
    add_seed(parser)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = "methods:\n" + "\n".join(f"  {name:<28}{m.recipe}" for name, m in METHODS.items())


def run(arguments: argparse.Namespace) -> int:
    methods = choose_methods(arguments.methods, arguments.embedding)
    everything = read_data(arguments)
    dataset, remarks = sample_of(everything.melanomas_and_nevi(), MAX_PHOTOS, arguments.seed)
    methods, unfit = runnable(methods, arguments.methods, dataset)
    remarks += unfit + shortcut_warnings(dataset)
    for remark in remarks:
        tell(remark)
    with open_runner(arguments, "comparison") as runner:
        comparison = compare(runner, dataset, methods, arguments.seed)
    tell_notes(comparison.dataset, since=everything)
    results = Results(comparison, arguments.seed, remarks)
    with publishing(arguments.output, "comparison") as draft:
        report.save(results, draft)
    print(report.as_table(results))
    tell(f"wrote {arguments.output / 'report.html'}")
    return 0
