"""Promises that hold for the project as a whole."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

DESKTOP_LIBRARIES = {
    "pywt",
    "sklearn",
    "skimage",
    "scipy",
    "onnx",
    "skl2onnx",
    "matplotlib",
    "joblib",
    "optuna",
}


def test_predicting_loads_nothing_that_it_does_not_need(tmp_path, mole):
    mole.save(tmp_path / "mole.jpg")
    script = "import sys; from dermwave.cli import main; main(['predict', 'mole.jpg']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()
    assert not set(loaded) & {*DESKTOP_LIBRARIES, "dermwave_train", "tqdm", "multiprocessing"}


def test_with_no_network_predicting_is_silent_opens_no_socket_and_stores_nothing(tmp_path, mole):
    offline = ["unshare", "--map-root-user", "--net"]
    if not shutil.which("strace") or subprocess.run([*offline, "true"], capture_output=True).returncode:
        pytest.skip("needs strace, and the right to make a network namespace")
    mole.save(tmp_path / "mole.jpg")
    home = tmp_path / "home"
    home.mkdir()
    # The variable is left out on purpose: the package must set it. Nothing can leave the namespace.
    done = subprocess.run(
        [
            *offline,
            "strace",
            "-fo",
            "calls",
            "-e",
            "socket,connect",
            Path(sys.executable).with_name("dermwave"),
            "predict",
            "mole.jpg",
        ],
        cwd=tmp_path,
        env={"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(home)},
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert "socket(" not in (tmp_path / "calls").read_text()
    assert not list(home.iterdir())
