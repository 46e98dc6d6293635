"""`dermwave doctor`

It imports the rest of dermwave only inside its checks, as that may be what is broken.
"""

import argparse
import os
import platform
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module, metadata
from pathlib import Path

from dermwave.cli import add_model, add_usb
from dermwave.cli.text import printable
from dermwave.errors import DermwaveError
from dermwave.version import __version__

_REINSTALL = "reinstall dermwave as docs/raspberry-pi.md describes"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_usb(parser)


def run(arguments: argparse.Namespace) -> int:
    checks: dict[str, Callable[[], str]] = {
        "board": _board,
        "dermwave": lambda: f"{__version__} on Python {platform.python_version()}",
        "numpy": partial(_library, "numpy"),
        "Pillow": partial(_library, "PIL"),
        "onnxruntime": _onnxruntime,
        "kernel": _kernel,
        "self-test": _self_test,
        "model": partial(_model, arguments.model),
    }
    failures = sum(not _report(name, check, "FAILED") for name, check in checks.items())
    _report("camera", partial(_camera, arguments.usb), "absent")  # Photos from files need none.
    return 1 if failures else 0


def _report(name: str, check: Callable[[], str], failure: str) -> bool:
    try:
        state, finding = "ok", check()
    except DermwaveError as error:
        state, finding = failure, str(error)
    except Exception as error:  # Whatever is wrong, the other checks must still run.
        state, finding = failure, f"{error}; {_REINSTALL}"
    print(printable(f"{state:<8}{name:<13}{finding}"), flush=True)
    return state == "ok"


def _board() -> str:
    model = Path("/proc/device-tree/model")
    name = model.read_text().rstrip("\0") if model.exists() else "not a Raspberry Pi"
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    bits = 64 if sys.maxsize > 2**32 else 32
    return f"{name}; {platform.machine()}, {bits}-bit, {os.cpu_count()} cores, {memory / 2**30:.1f} GB"


def _library(name: str) -> str:
    module = import_module(name)
    return f"{module.__version__} in {Path(str(module.__file__)).parents[1]}"


def _onnxruntime() -> str:
    # Asked first, as importing that wheel is what dies.
    from_pypi = any(
        d.version == "1.21.0" and d.read_text("INSTALLER") == "pip\n"
        for d in metadata.distributions(name="onnxruntime")
    )
    if from_pypi and platform.machine() == "aarch64":
        print("FAILED  onnxruntime  1.21.0 crashes on a Pi 4; run: pip install 'onnxruntime!=1.21.0'")
        raise SystemExit(1)
    return _library("onnxruntime")


def _kernel() -> str:
    from dermwave._native import kernel

    build = Path(kernel.__file__).parent.name
    plain = "NEON" if platform.machine().startswith(("arm", "aarch")) else "SSE2"
    return f"compiled, with {plain if build == '_native' else build.upper()}"


def _self_test() -> str:
    from dermwave.services.selftest import wrong_answers

    if wrong := next(wrong_answers(), None):
        raise DermwaveError(f"wrong {wrong}; trust no verdict, and {_REINSTALL}")
    return "every feature set gives its known answers"


def _model(path: str | None) -> str:
    from dermwave.model import Model
    from dermwave.synthetic import draw_lesion

    model = Model.load(path)
    even, ragged = (model.predict(draw_lesion(0, irregularity)).score for irregularity in (0, 1))
    if not path and not (even or 1) < model.threshold < (ragged or 0):
        raise DermwaveError(f"it misjudges two synthetic moles ({even}, {ragged}); {_REINSTALL}")
    return f"{path or 'built-in'}, on the {model.metadata.feature_set.name} features"


def _camera(usb: int | None) -> str:
    from dermwave.camera import open_camera

    with open_camera(usb) as camera:
        height, width, _ = camera().shape
    return f"gives {width}x{height} pictures"
