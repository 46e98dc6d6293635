"""The options of each command that uses a camera."""

import argparse
from contextlib import AbstractContextManager

from dermwave.camera import Camera, open_camera
from dermwave.cli import add_usb


def add_camera_options(parser: argparse.ArgumentParser) -> None:
    add_usb(parser)


def chosen_camera(arguments: argparse.Namespace) -> AbstractContextManager[Camera]:
    return open_camera(arguments.usb)
