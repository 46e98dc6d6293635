import contextlib
import os
import subprocess
import sys
import types
from itertools import chain, cycle

import numpy as np
import pytest
from PIL import ImageFilter


class Picamera2StandIn:
    """Follows picamera2's source: its formats' channel order, its defaults, and its order of calls."""

    CHANNELS = types.MappingProxyType({"BGR888": [0, 1, 2], "RGB888": [2, 1, 0], "XBGR8888": [0, 1, 2, 0]})
    sensor_resolution = (1200, 900)
    camera_controls = types.MappingProxyType({"AfMode": (0, 2, 0)})
    views = None
    is_open = is_started = False

    @staticmethod
    def global_camera_info():
        return [{"Model": "imx708", "Num": 0}] if Picamera2StandIn.views else []

    def __enter__(self):
        if Picamera2StandIn.is_open:
            raise RuntimeError("Camera __init__ sequence did not complete.")
        Picamera2StandIn.is_open = True
        return self

    def __exit__(self, *_):
        Picamera2StandIn.is_open = False

    def create_still_configuration(self, main=None, lores=None, *, buffer_count=1, controls=None):
        assert set(controls or {}) <= set(self.camera_controls)
        return {"main": {"format": "BGR888", "size": self.sensor_resolution, **(main or {})}}

    def configure(self, camera_config=None):
        self.main = camera_config["main"]

    def start(self, config=None, show_preview=False):
        self.is_started = True

    def capture_array(self, name="main"):
        assert self.is_started
        return np.asarray(next(self.views).resize(self.main["size"]))[..., self.CHANNELS[self.main["format"]]]


@pytest.fixture
def views(mole):
    """Exposure rises from black, and then three frames in eight are sharp."""
    rising = [mole.point(lambda value, gain=gain: value * gain // 10) for gain in range(10)]
    return chain(rising, cycle([mole] * 3 + [mole.filter(ImageFilter.GaussianBlur(1.5))] * 5))


@pytest.fixture
def picamera(monkeypatch, views):
    monkeypatch.setattr(Picamera2StandIn, "views", views)
    monkeypatch.setitem(sys.modules, "picamera2", types.SimpleNamespace(Picamera2=Picamera2StandIn))
    return Picamera2StandIn


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    """Starts `dermwave serve` on a free port, and yields its first link and its process."""
    state = tmp_path_factory.mktemp("state")

    @contextlib.contextmanager
    def start(*options):
        command = [sys.executable, "-m", "dermwave", "serve", "--port", "0", *map(str, options)]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env={**os.environ, "XDG_STATE_HOME": str(state)}
        ) as server:
            try:
                yield server.stdout.readline().strip(), server
            finally:
                server.terminate()

    start.token_file = state / "dermwave/token"
    return start
