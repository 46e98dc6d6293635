"""The `dermwave` command.

Each command is a module with `add_arguments(parser)` and `run(arguments) -> exit status`. Only the
one that is called gets imported, so the desktop packages never weigh on a Pi.
"""

import argparse
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from dermwave.cli.text import printable
from dermwave.errors import DermwaveError
from dermwave.version import __version__

# name: (module, the extra that it needs, what it does)
COMMANDS = {
    "predict": ("dermwave.cli.predict", None, "judge photos"),
    "camera": ("dermwave.cli.camera", None, "judge what the camera sees"),
    "watch": ("dermwave.cli.watch", None, "judge photos as they arrive in a folder"),
    "serve": ("dermwave.cli.serve", "serve", "serve a page for a phone"),
    "doctor": ("dermwave.cli.doctor", None, "check this installation"),
    "info": ("dermwave.cli.info", None, "describe a model"),
    "dataset": ("dermwave_train.cli.dataset", "train", "show what is understood of a data set"),
    "study": ("dermwave_train.cli.study", "train", "find the wavelets that stay accurate as photos shrink"),
    "train": ("dermwave_train.cli.train", "train", "fit a model to labelled photos"),
    "export": ("dermwave_export.cli.export", "train", "turn a training run into a model file"),
    "evaluate": ("dermwave_train.cli.evaluate", "train", "measure a model on labelled photos"),
    "calibrate": ("dermwave_export.cli.calibrate", "train", "fit the score and threshold to your own photos"),
    "compare": ("dermwave_train.cli.compare", "train", "score published methods beside ours"),
    "bench": ("dermwave_bench.cli", "bench", "measure latency, memory and AUC on ARM, beside the rivals"),
}


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A file's name need not be valid text.
    # Pillow warns of damaged metadata, which changes no verdict. Only here is the process ours to quieten.
    warnings.filterwarnings("ignore", module=r"PIL\.|pillow_heif")
    try:
        status = _run(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python complains as it exits.
        return 1
    except (DermwaveError, OSError) as error:
        tell(f"dermwave: {error}")
        return 2
    except KeyboardInterrupt:
        tell("dermwave: interrupted")
        return 130
    return status


def _run(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="dermwave",
        description="Melanoma screening from a dermoscopy photo. A research aid, not a medical device.",
    )
    parser.add_argument("--version", action="version", version=f"dermwave {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    called = argv[0] if argv and argv[0] in COMMANDS else None
    for name in [called] if called else COMMANDS:
        module_name, extra, summary = COMMANDS[name]
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        if called:
            module = _load(name, module_name, extra)
            module.add_arguments(command)
    arguments = parser.parse_args(argv, argparse.Namespace(argv=list(argv)))
    return int(module.run(arguments))


def _load(command: str, module_name: str, extra: str | None) -> ModuleType:
    if module_name.startswith("dermwave."):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Cores are used across photos.
    # Imports make no garbage, and looking through them for it is a tenth of a cold start.
    gc.disable()
    try:
        return import_module(module_name)
    except ModuleNotFoundError as error:
        raise missing_extra(f"`dermwave {command}`", extra, error) from error
    except ImportError as error:
        raise DermwaveError(f"{error}; `dermwave doctor` may say more") from error
    finally:
        gc.freeze()
        gc.enable()


def missing_extra(feature: str, extra: str | None, error: ModuleNotFoundError) -> DermwaveError:
    target = f".[{extra}]" if extra else "."
    return DermwaveError(f'{feature} needs {error.name}; in dermwave\'s folder, run: pip install "{target}"')


def tell(message: str) -> None:
    """Messages go to standard error, so that standard output holds results alone."""
    print(printable(message), file=sys.stderr)


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="FILE", help="default: the built-in model")


def add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", metavar="N", type=positive_int, help="default: all cores")


def add_usb(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--usb", metavar="N", type=int, nargs="?", const=0, help="use a USB camera, /dev/videoN"
    )


def positive_int(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
