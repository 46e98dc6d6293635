"""`dermwave bench`"""

import argparse
from pathlib import Path
from typing import Any

from dermwave.cli import positive_int, tell
from dermwave.errors import DermwaveError, PortableModelError
from dermwave.model import BUILT_IN_MODEL, Model
from dermwave.model.screening import model_path
from dermwave.services.files import write_atomically
from dermwave_bench.emulation import guest
from dermwave_bench.emulation.machines import Machine
from dermwave_bench.emulation.tools import MissingToolError
from dermwave_bench.emulation.wheels import arm_site
from dermwave_bench.latency import headlines, photos, report
from dermwave_bench.latency.accuracy import accuracy, portable_parity
from dermwave_bench.latency.benchmark import FORMAT_VERSION, Benchmark
from dermwave_bench.mobilenet import mobilenet_files
from dermwave_train.cli import add_glossary, read_data
from dermwave_train.compare.image_model import check_image_model
from dermwave_train.execution.storage import read_json, write_json
from dermwave_train.modelling.banks import WAVELETS
from dermwave_train.reports.columns import in_columns

_RIVALS_PACKAGES = ("pywavelets==1.9.0", "scikit-learn==1.9.1", "scipy==1.17.1", "pillow-heif==1.9.0")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cpu", choices=[*guest.CPUS, "native"], default="cortex-a72", help="default: cortex-a72, a Pi 4's"
    )
    parser.add_argument(
        "--model",
        metavar="FILE",
        type=model_path,
        default=BUILT_IN_MODEL,
        help="a model or a portable file; default: the built-in model",
    )
    parser.add_argument(
        "--data", metavar="DATA", type=Path, nargs="+", help="time these photos, and compute their AUC"
    )
    add_glossary(parser)
    parser.add_argument(
        "--limit", metavar="N", type=positive_int, default=200, help="photos of --data to use; default: 200"
    )
    parser.add_argument(
        "--wheel", metavar="FILE", type=Path, help="an aarch64 wheel; default: built from the checkout"
    )
    parser.add_argument(
        "--mobilenet", action="store_true", help="download MobileNetV3-Small and measure it too"
    )
    parser.add_argument(
        "--rival",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="measure this ONNX image model too",
    )
    parser.add_argument("--all-wavelets", action="store_true", help="time the transform with each of the 53")
    parser.add_argument("--quick", action="store_true", help="time dermwave alone")
    parser.add_argument(
        "--compare",
        metavar="OLD.json",
        type=Path,
        help="show what changed; fail if instructions grew by over 5%%",
    )
    parser.add_argument(
        "-o", "--output", metavar="DIR", type=Path, help="write bench.json and bench.svg here"
    )


def run(arguments: argparse.Namespace) -> int:
    model_file, portable = _model_files(arguments.model)
    old = _read_old(arguments) if arguments.compare else None
    dataset = read_data(arguments) if arguments.data else None
    real_jpegs = None if dataset is None else photos.real_jpegs(dataset, Model.load(model_file))
    for rival in arguments.rival:
        check_image_model(rival, photos.draw("600x450"))
    image_models = [*arguments.rival, *(mobilenet_files() if arguments.mobilenet else ())]
    try:
        machine, status = _machine(arguments), 0
    except MissingToolError as error:
        tell(f"cannot emulate: {error}. Measuring this machine instead.")
        machine, status, old = Machine(), 1, None

    wavelets = WAVELETS if arguments.all_wavelets else ("rbio3.1", "bior1.5")
    results = Benchmark(
        machine, model_file, image_models, wavelets, arguments.quick, portable, real_jpegs
    ).run()
    if results["emulated"]:
        results["boards"] = headlines.on_boards(results)
    if dataset is not None:
        tell("scoring the photos")
        check = portable_parity if portable else accuracy
        results["accuracy"] = check(machine, str(arguments.model.resolve()), dataset, arguments.limit)
    print("\n".join(report.table(results)))
    if arguments.output:
        write_json(arguments.output / "bench.json", FORMAT_VERSION, results)
        write_atomically(arguments.output / "bench.svg", report.chart(results))
    if old:
        changes = report.changes(old, results)
        print(f"\nchange since {arguments.compare.name}")
        print(in_columns([work, f"{change:+.1%}"] for work, change in changes.items()))
        if results["emulated"] and max(changes.values(), default=0) > report.GROWTH_LIMIT:
            tell(f"an instruction count grew by over {report.GROWTH_LIMIT:.0%}")
            return 1
    return status


def _model_files(file: Path) -> tuple[Path, Path | None]:
    """The model, and the portable file if that is what was given. It is timed beside the built-in model."""
    try:
        Model.load(file)
    except PortableModelError:
        return BUILT_IN_MODEL, file
    return file, None


def _machine(arguments: argparse.Namespace) -> Machine:
    if arguments.cpu == "native":
        return Machine()
    path = arm_site(arguments.wheel) + ([] if arguments.quick else [guest.site(_RIVALS_PACKAGES)])
    machine = Machine(guest.Guest(arguments.cpu, path))
    machine.python(["-c", "import dermwave"])
    return machine


def _read_old(arguments: argparse.Namespace) -> dict[str, Any]:
    file, emulated = arguments.compare, arguments.cpu != "native"
    old = read_json(file, "benchmark", FORMAT_VERSION)
    if "timings" not in old:
        raise DermwaveError(f"{file} is not a benchmark's bench.json")
    if old["emulated"] != emulated:
        raise DermwaveError(f"{file} is from {old['machine']}; instructions and times cannot be compared")
    if old.get("real_photos", False) != bool(arguments.data):
        raise DermwaveError(f"{file} timed other photos; give --data to both runs, or to neither")
    return old
