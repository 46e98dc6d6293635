"""The options of each command that uses a camera."""

import argparse
import json
from contextlib import AbstractContextManager

from dermwave.camera import Camera, open_camera
from dermwave.camera.settings import LED_KELVIN, SKIN_STOPS, remembered, settings_file
from dermwave.cli import add_usb, tell
from dermwave.errors import DermwaveError
from dermwave.services.files import write_atomically


def add_camera_options(parser: argparse.ArgumentParser) -> None:
    add_usb(parser)
    parser.add_argument(
        "--exposure",
        metavar="STOPS|TIME",
        help=f"such as -1 or 10ms; default: auto, which is +{SKIN_STOPS} on the Pi's camera",
    )
    parser.add_argument(
        "--white-balance", metavar="KELVIN", help=f"the light's colour, or auto; default: {LED_KELVIN}"
    )


def chosen_camera(arguments: argparse.Namespace) -> AbstractContextManager[Camera]:
    return open_camera(arguments.usb, arguments.exposure, arguments.white_balance)


def remember(arguments: argparse.Namespace) -> None:
    options = {"exposure": arguments.exposure, "white_balance": arguments.white_balance}
    if not (given := {name: value for name, value in options.items() if value is not None}):
        raise DermwaveError("--remember needs --exposure or --white-balance")
    path = settings_file(arguments.usb)
    write_atomically(path, json.dumps(remembered(arguments.usb) | given) + "\n")
    tell(f"remembered in {path}")
