"""`dermwave camera`"""

import argparse
from dataclasses import replace
from pathlib import Path

from dermwave.camera import judge_view
from dermwave.cli import add_model, tell
from dermwave.cli.camera_options import add_camera_options, chosen_camera, remember
from dermwave.cli.output import add_format, print_predictions
from dermwave.errors import DermwaveError
from dermwave.imaging.encode import encode
from dermwave.model import Model
from dermwave.services.files import dated_name, write_atomically

_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_camera_options(parser)
    parser.add_argument(
        "--remember", action="store_true", help="use this exposure and white balance from now on"
    )
    parser.add_argument(
        "--save", metavar="PATH", type=Path, help="keep the photo: a new .png or .jpg file, or a folder"
    )
    add_model(parser)
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    model, path = Model.load(arguments.model), arguments.save
    if path and (path.is_dir() or not path.suffix):
        path /= dated_name(".png")
    if path and (path.exists() or path.suffix.lower() not in _FORMATS):
        raise DermwaveError(
            f"cannot save to {path}; name a folder, or a .png or .jpg file that does not exist yet"
        )
    with chosen_camera(arguments) as camera:
        if arguments.remember:
            remember(arguments)
        tell("hold still")
        prediction, frame = judge_view(model, camera)
    name = "camera"
    try:
        if path:
            write_atomically(path, encode(frame, _FORMATS[path.suffix.lower()]))
            name = str(path)
    finally:  # A full disk must not cost the verdict.
        status = print_predictions([replace(prediction, image=name)], arguments.format, model.threshold)
    return status
