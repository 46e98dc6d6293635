"""`dermwave train`"""

import argparse
from pathlib import Path

from dermwave.cli import add_jobs, tell
from dermwave.errors import DermwaveError
from dermwave.features import DEFAULT_FEATURE_SET, FEATURE_SETS, find_feature_set
from dermwave.imaging.folders import photos_in
from dermwave.model import gate
from dermwave.model.rounding import threshold_text
from dermwave.model.screening import Model, model_path
from dermwave_train.cli import add_data, add_seed, add_sensitivity, read_data, tell_notes
from dermwave_train.evaluation.folds import MIN_GROUPS
from dermwave_train.execution.runner import TaskRunner
from dermwave_train.execution.storage import claim_folder, publishing
from dermwave_train.modelling.banks import filter_bank
from dermwave_train.modelling.classifier import DEFAULT_KERNEL, Design
from dermwave_train.modelling.screen import Recipe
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
    wavelet.add_argument(
        "--from",
        dest="base",
        metavar="MODEL",
        help="adapt this model, a file or `builtin`: best for a few hundred photos",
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
    recipe = _adapting(arguments) if arguments.base else _from_scratch(arguments)
    dataset = read_data(arguments)
    claim_folder(arguments.output, "run")
    with TaskRunner(jobs=arguments.jobs) as runner:
        training = train(runner, dataset, recipe)
    tell_notes(training.out_of_fold.dataset, since=dataset)
    tables, facts = report.training_sections(training), training.run.card
    threshold = threshold_text(training.run.classifier.threshold)
    leads = [
        "Each photo was judged by a model fitted without its fold, at that model's own threshold.",
        f"The final model's threshold is {threshold}.",
        *(facts[key] for key in ("operating_point", "adaptation", "limits") if key in facts),
    ]
    with publishing(arguments.output, "run") as draft:
        report.save(training.out_of_fold, draft, "Training: out-of-fold scores", tables, leads)
        training.run.save(draft)
    for warning in training.out_of_fold.warnings:
        tell(warning)
    print(report.as_text(tables), "", *leads, sep="\n")
    tell(f"wrote {arguments.output / 'report.html'}, which may hold patients' photos")
    tell(f"next: dermwave export {arguments.output} -o model.onnx")
    return 0


def _adapting(arguments: argparse.Namespace) -> Recipe:
    base = Model.load(arguments.base).metadata
    if arguments.features not in (None, base.feature_set.name) or arguments.other_pictures:
        raise DermwaveError(
            "--from keeps that model's features and gate; leave out --features and --other-pictures"
        )
    design = Design(base.feature_set.scaling, sensitivity=arguments.sensitivity, seed=arguments.seed)
    return Recipe(
        base.feature_set,
        base.bank,
        design,
        arguments.same_clinic,
        base=model_path(arguments.base).read_bytes(),
    )


def _from_scratch(arguments: argparse.Namespace) -> Recipe:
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
