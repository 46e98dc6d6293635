"""The Pi's own camera, through picamera2."""

import contextlib
import logging
import os
import time
from collections.abc import Collection, Iterator

import numpy as np
from PIL import Image

from dermwave.camera.live import FRAME_SECONDS, Pixels, Shot, Shutter
from dermwave.camera.settings import SKIN_STOPS, Settings
from dermwave.camera.usb import WAKING_SECONDS
from dermwave.errors import DermwaveError

# From libcamera.controls: AfModeEnum, AfRangeEnum, AfStateEnum and AwbModeEnum.
_CONTINUOUS, _MACRO_TO_INFINITY, _SCANNING, _DAYLIGHT = 2, 2, 1, 5
_FRAME_MICROSECONDS = (33_333, 250_000)
# BT.601 with video's range of 16 to 235, as USB cameras send it.
_YUV_TO_RGB = (1.164, 0, 1.596, -222.9, 1.164, -0.392, -0.813, 135.6, 1.164, 2.017, 0, -276.8)

_log = logging.getLogger(__name__)


class PiDriver:
    advice = "try again; if it still fails, shut the Pi down and check the camera's cable"

    def __init__(self) -> None:
        os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:ERROR")
        try:
            from picamera2 import Picamera2
        except (ImportError, ValueError) as error:  # ValueError: its libraries were built for another NumPy.
            raise DermwaveError(
                f"picamera2 does not load ({error}); run `sudo apt install python3-picamera2`, and install "
                "dermwave as docs/raspberry-pi.md describes, which keeps the system's numpy"
            ) from error
        self._picamera2 = Picamera2

    @contextlib.contextmanager
    def connect(self, settings: Settings) -> Iterator[Shutter]:
        if not (cameras := self._picamera2.global_camera_info()):
            raise DermwaveError(
                "no camera found; shut the Pi down and check the ribbon cable, or give --usb for a USB camera"
            )
        is_usb = "/usb" in cameras[0]["Id"]  # libcamera drives those too, and lists them last.
        try:
            camera = self._picamera2()
        except RuntimeError as error:
            raise DermwaveError("the camera is busy; close the other program that is using it") from error
        with camera:
            # Half the sensor's size bins its pixels. Smaller sizes make some sensors crop the view.
            half = tuple(side // 2 for side in camera.sensor_resolution)
            # picamera2 names formats from the high byte down: "BGR888" is red, green, blue in memory.
            main = {"format": "MJPEG"} if is_usb else {"format": "BGR888", "size": half}
            controls = _controls(settings, camera.camera_controls)
            # A queued frame would be given out even after a stall, however old.
            camera.configure(
                camera.create_still_configuration(main, buffer_count=2, queue=False, controls=controls)
            )
            stream = camera.camera_configuration()["main"]  # A camera that lacks a format gives another.
            if stream["format"] not in ("BGR888", "MJPEG", "YUYV"):
                raise DermwaveError(f"this camera sends {stream['format']}; give --usb to use it")
            camera.start()
            # libcamera holds back the first frames of the Pi's own camera by itself.
            awake = time.monotonic() + WAKING_SECONDS * is_usb

            def shoot() -> Shot:
                try:
                    (array,), metadata = camera.capture_arrays(["main"], wait=FRAME_SECONDS)
                except TimeoutError:
                    camera.cancel_all_and_flush()  # A capture that has timed out stays in its queue.
                    raise
                return Shot(
                    _yuyv_to_rgb(array[:, : stream["size"][0]]) if stream["format"] == "YUYV" else array,
                    metadata.get("AfState") == _SCANNING or time.monotonic() < awake,
                )

            yield shoot


def _controls(settings: Settings, offered: Collection[str]) -> dict[str, object]:
    """picamera2 refuses a control that the camera does not offer."""
    wanted: dict[str, object] = {
        "AfMode": _CONTINUOUS,
        "AfRange": _MACRO_TO_INFINITY,
        "FrameDurationLimits": _FRAME_MICROSECONDS,
    }
    if settings.milliseconds:
        wanted |= {"ExposureTime": round(1000 * settings.milliseconds), "AnalogueGain": 1.0}
    else:
        wanted["ExposureValue"] = SKIN_STOPS if settings.stops is None else settings.stops
    if settings.stops and "ExposureValue" not in offered:
        _log.warning("this camera takes no exposure in stops; give a time, such as --exposure 10ms")
    if settings.kelvin and "ColourTemperature" in offered:
        wanted |= {"AwbEnable": False, "ColourTemperature": settings.kelvin}
    elif settings.kelvin:
        wanted["AwbMode"] = _DAYLIGHT  # The nearest that libcamera had before 2025.
        remedy = "run `sudo apt full-upgrade`" if "AwbMode" in offered else "give --usb for a USB camera"
        _log.warning("libcamera cannot fix this camera's white balance; %s", remedy)
    return {name: value for name, value in wanted.items() if name in offered}


def _yuyv_to_rgb(yuyv: Pixels) -> Pixels:
    """Each pair of pixels shares one U and one V."""
    luma, chroma = yuyv[..., 0], yuyv[..., 1]
    yuv = np.dstack([luma, chroma[:, 0::2].repeat(2, axis=1), chroma[:, 1::2].repeat(2, axis=1)])
    return np.asarray(Image.fromarray(yuv).convert("RGB", _YUV_TO_RGB))
