"""A USB dermatoscope, through OpenCV."""

import contextlib
import logging
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dermwave.camera.live import FRAME_SECONDS, Shot, Shutter
from dermwave.camera.settings import Settings
from dermwave.errors import DermwaveError

if TYPE_CHECKING:
    from cv2 import VideoCapture

WAKING_SECONDS = 0.7
"""A USB camera's exposure may rest at its start before it begins to adapt."""
LASTING_NAMES = Path("/dev/v4l/by-id")
_BUFFERS = 2  # With one, the camera has nowhere to put a frame while the last is decoded.
_STALE_SECONDS = 0.15
_MANUAL_EXPOSURE, _AUTOMATIC_EXPOSURE = 1, 3  # Video4Linux's v4l2_exposure_auto_type.

_log = logging.getLogger(__name__)


class UsbDriver:
    advice = "unplug it, plug it in again, and try again"

    def __init__(self, number: int) -> None:
        os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
        os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", str(FRAME_SECONDS))
        try:
            import cv2  # noqa: F401  It takes seconds on a Pi, so it is kept out of a capture's time limit.
        except ImportError as error:
            raise DermwaveError(
                "a USB camera needs the extra [usb], or `sudo apt install python3-opencv`"
            ) from error
        self._number = number
        self._lasting_name = LASTING_NAMES / "unknown"

    @contextlib.contextmanager
    def connect(self, settings: Settings) -> Iterator[Shutter]:
        import cv2

        # Left to choose, Debian's OpenCV takes GStreamer, which has none of the settings below.
        capture = cv2.VideoCapture(self._find(), cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY)
        try:
            if not capture.isOpened():
                raise DermwaveError(
                    f"no picture from USB camera {self._number}; plug it in, close any other program "
                    "that is using it, or try another --usb number"
                )
            _set_format(capture)
            _set_exposure(capture, settings)
            _set_white_balance(capture, settings)
            yield _shutter(capture)
        finally:
            capture.release()

    def _find(self) -> int:
        """Put back while its old number is still held open, a camera gets another number."""
        names = {link.resolve().name: link for link in LASTING_NAMES.glob("*")}
        if self._lasting_name in names.values():
            return int(self._lasting_name.resolve().name.removeprefix("video"))
        self._lasting_name = names.get(f"video{self._number}", self._lasting_name)
        return self._number


def _set_format(capture: "VideoCapture") -> None:
    import cv2

    # First, as OpenCV prefers uncompressed frames, which USB 2 carries only small or slowly.
    capture.set(cv2.CAP_PROP_FOURCC, int.from_bytes(b"MJPG", "little"))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, 1600)  # The driver picks the nearest size that it has.
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 1200)
    capture.set(cv2.CAP_PROP_BUFFERSIZE, _BUFFERS)


def _set_exposure(capture: "VideoCapture", settings: Settings) -> None:
    import cv2

    # The mode is always set, as a camera keeps that of its last use.
    capture.set(
        cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL_EXPOSURE if settings.milliseconds else _AUTOMATIC_EXPOSURE
    )
    if settings.milliseconds and not capture.set(cv2.CAP_PROP_EXPOSURE, 10 * settings.milliseconds):
        _log.warning("this camera does not let its exposure be set")
    if settings.stops:
        _log.warning("a USB camera takes no exposure in stops; give a time, such as --exposure 10ms")


def _set_white_balance(capture: "VideoCapture", settings: Settings) -> None:
    import cv2

    capture.set(cv2.CAP_PROP_AUTO_WB, 0 if settings.kelvin else 1)
    if settings.kelvin and not capture.set(cv2.CAP_PROP_WB_TEMPERATURE, settings.kelvin):
        capture.set(cv2.CAP_PROP_AUTO_WB, 1)  # Or it would stay at whatever it last saw.
        _log.warning("this camera does not let its white balance be set, so more moles may be flagged")


def _shutter(capture: "VideoCapture") -> Shutter:
    awake: float | None = None
    last_read = time.monotonic()

    def shoot() -> Shot:
        nonlocal awake, last_read
        # Buffers that filled after the last read show that moment, and perhaps the last patient.
        stale = _BUFFERS if time.monotonic() - last_read > _STALE_SECONDS else 0
        if not all(capture.grab() for _ in range(stale)) or (blue_green_red := capture.read()[1]) is None:
            raise TimeoutError
        last_read = time.monotonic()
        awake = awake or last_read + WAKING_SECONDS
        return Shot(np.ascontiguousarray(blue_green_red[..., ::-1]), last_read < awake)

    return shoot
