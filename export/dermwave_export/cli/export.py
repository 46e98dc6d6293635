"""`dermwave export`"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from dermwave.cli import tell
from dermwave.errors import DermwaveError
from dermwave.model.metadata import Metadata
from dermwave.model.screening import model_path
from dermwave_export.runs import export_run
from dermwave_train.modelling.run import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        metavar="RUN|MODEL",
        help="a folder that `dermwave train` wrote or, with --portable, a model file or the word builtin",
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, required=True, help="the model file to write"
    )
    parser.add_argument(
        "--no-gate",
        action="store_true",
        help="leave out the learned gate, which is for non-commercial use only",
    )
    parser.add_argument(
        "--portable",
        action="store_true",
        help="write one graph from pixels to verdict, for phones and browsers with no Python",
    )


def run(arguments: argparse.Namespace) -> int:
    source, path, with_gate = arguments.source, arguments.output, not arguments.no_gate
    if arguments.portable:
        metadata, difference = _export_portable(source, path, with_gate)
        parity = f"within {difference:.0e} of `dermwave predict` on drawn photos"
    elif _is_model(source):
        raise DermwaveError(f"{source} is a model already; name a run's folder, or add --portable")
    else:
        metadata, difference = export_run(Run.load(Path(source)), path, with_gate)
        parity = f"within {difference:.0e} of the fitted model on every row"
    tell(f"wrote {path}, {path.stat().st_size / 1e6:.1f} MB; {parity}")
    tell(f"licence: {metadata.card['licence']}")
    if not metadata.gate:
        tell("it has no gate, so it may give a verdict on a close-up or on a picture of something else")
    return 0


def _is_model(source: str) -> bool:
    return not Path(source).is_dir() and model_path(source).suffix.lower() == ".onnx"


def _export_portable(source: str, path: Path, with_gate: bool) -> tuple[Metadata, float]:
    from dermwave_export.portable import export_portable  # Its tracer is slow to load.

    if not Path(source).is_dir():
        return export_portable(model_path(source), path, with_gate)
    with TemporaryDirectory() as folder:
        export_run(Run.load(Path(source)), model := Path(folder, "model.onnx"), with_gate)
        return export_portable(model, path, with_gate)
