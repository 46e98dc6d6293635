"""Stand-ins for picamera2 and OpenCV's VideoCapture, on one simulated device.

They follow the source of picamera2 0.3.36, libcamera 0.7 and OpenCV 4's cap_v4l.cpp. Comments name the
function that each behaviour comes from.
"""

import io
import os
import sys
import threading
import time
import types
from collections import deque
from functools import partial

import cv2
import numpy as np
import pytest
from PIL import Image

FRAME_SECONDS = 0.01
RPI_CONTROLS = {"AwbEnable", "AwbMode", "ColourTemperature", "ExposureTime", "ExposureValue", "AnalogueGain"}
RPI_CONTROLS |= {"AfMode", "AfRange", "FrameDurationLimits"}


class Device:
    """What is on the other end of the cable. `view(n)` is what its nth frame shows."""

    def __init__(self, picture):
        self.view = lambda _: picture
        self.frames = self.openings = self.scanning_frames = self.plugging = self.waiting_jobs = 0
        self.is_plugged_in, self.is_open, self.is_stalled = True, False, False
        self.error = None
        self.may_return = threading.Event()  # Cleared, the driver hangs past its own time limit.
        self.may_return.set()
        self.controls = {}

    def unplug(self):
        self.is_plugged_in, self.is_stalled = False, False
        self.plugging += 1  # A handle from before stays dead.

    def plug_in(self):
        self.is_plugged_in = True

    def acquire(self):
        if was_free := self.is_plugged_in and not self.is_open:
            self.is_open, self.openings = True, self.openings + 1
        return was_free

    def expose(self):
        self.may_return.wait()
        if self.error:
            raise self.error
        time.sleep(FRAME_SECONDS)
        self.frames += 1
        return self.view(self.frames - 1)


class PiDevice(Device):
    id = "/base/soc/i2c0mux/i2c@1/imx708@1a"
    formats = ("BGR888", "RGB888", "XBGR8888")
    size = (1200, 900)
    offered = RPI_CONTROLS

    def become_usb(self, *formats):
        """libcamera's uvcvideo pipeline has no control of white balance, focus or exposure value."""
        self.id, self.formats, self.size = "/base/scb/pcie/usb@0,0-1.2:1.0-a168:0872", formats, (600, 450)
        self.offered = {"ExposureTime", "AnalogueGain"}


class Picamera2:
    device = None

    @classmethod
    def global_camera_info(cls):
        return [{"Id": cls.device.id, "Num": 0}] * cls.device.is_plugged_in

    def __init__(self):
        if not self.device.acquire():
            raise RuntimeError("Camera __init__ sequence did not complete.")
        self.sensor_resolution, self.camera_controls = self.device.size, dict.fromkeys(self.device.offered)
        self._plugging, self._is_started, self._last = self.device.plugging, False, None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.device.is_open = False

    def create_still_configuration(self, main, *, buffer_count=1, controls=(), queue=True):
        main = {"format": "BGR888", "size": self.sensor_resolution, **main}
        return {"main": main, "controls": dict(controls), "queue": queue and buffer_count > 1}

    def configure(self, camera_config):
        if unknown := camera_config["controls"].keys() - self.camera_controls:  # Controls.__setattr__
            raise RuntimeError(f"Control {unknown.pop()} is not advertised by libcamera")
        if camera_config["main"]["format"] not in self.device.formats:  # UVCCameraConfiguration::validate
            camera_config["main"]["format"] = self.device.formats[0]
        self._config, self.device.controls = camera_config, camera_config["controls"]

    def camera_configuration(self):
        return self._config

    def start(self):
        self._is_started = True

    def capture_arrays(self, names, wait=None):
        assert (names, self._is_started) == (["main"], True)
        # libcamera cancels the requests of a camera that has timed out or gone, and no frame comes.
        if self.device.is_stalled or self._plugging != self.device.plugging:
            if self._config["queue"] and self._last:  # process_requests holds the last frame back.
                return [self._array(self._last)], {}
            self.device.waiting_jobs += 1
            threading.Event().wait(None if wait in (None, True) else wait)  # Job.get_result
            raise TimeoutError
        self._last = self.device.expose().resize(self._config["main"]["size"])
        array = self._array(self._last)
        is_scanning = self.device.frames <= self.device.scanning_frames
        return [array], {"AfState": 1 if is_scanning else 2} if "AfMode" in self.camera_controls else {}

    def cancel_all_and_flush(self):
        self.device.waiting_jobs = 0

    def _array(self, picture):
        """Helpers._make_array_shared, which leaves a YUYV frame's padding on."""
        match self._config["main"]["format"]:
            case "YUYV":
                yuyv = cv2.cvtColor(np.asarray(picture), cv2.COLOR_RGB2YUV_YUYV)
                return np.pad(yuyv, ((0, 0), (0, 8), (0, 0)))
            case "MJPEG":
                picture.save(file := io.BytesIO(), "JPEG", quality=95)
                return np.array(Image.open(file))
            case name:
                return np.array(picture)[..., :: -1 if name == "RGB888" else 1]


class UsbDevice(Device):
    number = 0
    offered = frozenset(
        {cv2.CAP_PROP_AUTO_EXPOSURE, cv2.CAP_PROP_EXPOSURE, cv2.CAP_PROP_AUTO_WB, cv2.CAP_PROP_WB_TEMPERATURE}
    )

    def __init__(self, picture, lasting_names):
        super().__init__(picture)
        self._link = lasting_names / "usb-Dermatoscope-video-index0"
        self.plug_in()

    def unplug(self):
        super().unplug()
        self._link.unlink()

    def plug_in(self):
        """Linux gives it the lowest number that no program holds open."""
        super().plug_in()
        self.number = 2 * self.is_open
        self._link.symlink_to(f"../../video{self.number}")


class VideoCapture:
    def __init__(self, device, index, backend=cv2.CAP_ANY):
        self._device, self._plugging = device, device.plugging
        self._is_open = backend == cv2.CAP_V4L2 and index == device.number and device.acquire()
        self._format, self._size, self._buffers = "YUYV", {}, 4  # autosetup_capture_mode_v4l2's order.
        self._filled, self._last_grab, self._grabbed = deque(), None, None

    def isOpened(self):
        return self._is_open

    def release(self):
        if self._is_open:
            self._is_open = self._device.is_open = False

    def set(self, name, value):
        if name == cv2.CAP_PROP_FOURCC:
            self._format = value.to_bytes(4, "little").decode()
        elif name in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT):
            self._size[name] = value
        elif name == cv2.CAP_PROP_BUFFERSIZE:
            self._buffers = value
        elif name in self._device.offered:
            self._device.controls[name] = round(value)  # setProperty
        else:
            return False
        return True

    def grab(self):
        """Takes the oldest buffer. Between calls the camera fills them all, and drops what comes after."""
        if self._plugging != self._device.plugging:  # read_frame_v4l2 on ENODEV
            return False
        if self._device.is_stalled:  # tryIoctl
            time.sleep(float(os.environ.get("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", 10)))
            return False
        if self._last_grab and time.monotonic() - self._last_grab > 0.15:
            self._filled.extend([self._grabbed] * (self._buffers - len(self._filled)))
        self._grabbed = self._filled.popleft() if self._filled else self._device.expose()
        self._last_grab = time.monotonic()
        return True

    def read(self):
        if not self.grab():
            return False, None
        is_full_size = self._format == "MJPG" and len(self._size) == 2  # icvSetFrameSize needs both sides.
        return True, np.array(self._grabbed if is_full_size else self._grabbed.reduce(2))[..., ::-1].copy()


@pytest.fixture(autouse=True)
def _short_waits_and_no_remembered_settings(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "0.05")
    monkeypatch.setattr("dermwave.camera.pi.FRAME_SECONDS", 0.05)
    monkeypatch.setattr("dermwave.camera.pi.WAKING_SECONDS", 0)
    monkeypatch.setattr("dermwave.camera.usb.WAKING_SECONDS", 0)


@pytest.fixture
def pi(monkeypatch, mole):
    monkeypatch.setattr(Picamera2, "device", PiDevice(mole))
    monkeypatch.setitem(sys.modules, "picamera2", types.SimpleNamespace(Picamera2=Picamera2))
    Picamera2.device.usb, Picamera2.device.options = None, []
    return Picamera2.device


@pytest.fixture
def usb(monkeypatch, mole, tmp_path):
    (lasting_names := tmp_path / "dev/v4l/by-id").mkdir(parents=True)
    device = UsbDevice(mole, lasting_names)
    monkeypatch.setattr("dermwave.camera.usb.LASTING_NAMES", lasting_names)
    monkeypatch.setattr(cv2, "VideoCapture", partial(VideoCapture, device))
    device.usb, device.options = 0, ["--usb"]
    return device


@pytest.fixture(params=["pi", "usb"])
def device(request):
    return request.getfixturevalue(request.param)
