"""A Raspberry Pi camera or a USB dermatoscope, and the verdict on what it sees."""

import contextlib
import heapq
import os
import time
from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from dermwave.errors import DermwaveError
from dermwave.model import Model, Prediction

Pixels: TypeAlias = NDArray[np.uint8]
Camera: TypeAlias = Callable[[], Pixels]
"""Returns the next frame, as RGB."""

BURST, SHARPEST = 8, 3
STEADY_SECONDS, MOST_SETTLING_SECONDS = 0.7, 5.0
_CONTINUOUS_AUTOFOCUS = 2  # libcamera.controls.AfModeEnum.Continuous


def open_camera(usb: int | None = None) -> contextlib.AbstractContextManager[Camera]:
    """The Pi's own camera, or the USB camera /dev/video<usb>."""
    return _pi_camera() if usb is None else _usb_camera(usb)


@contextlib.contextmanager
def _pi_camera() -> Iterator[Camera]:
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:ERROR")
    try:
        from picamera2 import Picamera2
    except (ImportError, ValueError) as error:  # ValueError: its libraries were built for another NumPy.
        raise DermwaveError(
            f"picamera2 does not load ({error}); run `sudo apt install python3-picamera2`, and install "
            "dermwave in a venv with --system-site-packages that keeps the system's numpy"
        ) from error
    if not Picamera2.global_camera_info():
        raise DermwaveError("no camera found; check its ribbon cable, or give --usb for a USB dermatoscope")
    try:
        with Picamera2() as camera:
            # Half the sensor's size bins its pixels. Smaller sizes make some sensors crop the view.
            size = tuple(side // 2 for side in camera.sensor_resolution)
            controls = {"AfMode": _CONTINUOUS_AUTOFOCUS} if "AfMode" in camera.camera_controls else {}
            # picamera2 names formats from the high byte down: "BGR888" is red, green, blue in memory.
            main = {"format": "BGR888", "size": size}
            camera.configure(camera.create_still_configuration(main, buffer_count=2, controls=controls))
            camera.start()
            yield lambda: camera.capture_array("main")
    except RuntimeError as error:
        raise DermwaveError(f"the camera failed ({error}); is another program using it?") from error


@contextlib.contextmanager
def _usb_camera(number: int) -> Iterator[Camera]:
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    try:
        import cv2
    except ImportError as error:
        raise DermwaveError(
            "a USB camera needs the extra [usb], or `sudo apt install python3-opencv`"
        ) from error
    capture = cv2.VideoCapture(number)

    def next_frame() -> Pixels:
        delivered, blue_green_red = capture.read()
        if not delivered:
            raise DermwaveError(
                f"no picture from USB camera {number}; check its cable, or try another --usb number"
            )
        return np.ascontiguousarray(blue_green_red[..., ::-1])

    try:
        # The driver picks the nearest size that it has.
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, 1600)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 1200)
        yield next_frame
    finally:
        capture.release()


def judge_view(model: Model, camera: Camera) -> tuple[Prediction, Pixels]:
    """Lets exposure settle, takes a burst, and judges its sharpest frames.

    Returns the one with the highest score, as a missed melanoma is the worst mistake.
    """
    _settle(camera)
    sharpest = heapq.nlargest(SHARPEST, (camera() for _ in range(BURST)), key=_sharpness)
    return max(((model.predict(frame), frame) for frame in sharpest), key=lambda pair: pair[0].score or 0)


def _settle(camera: Camera) -> None:
    """Waits until the mean colour has held still, which covers exposure and white balance on any camera."""
    started = changed = time.monotonic()
    settled = np.zeros(3)
    while (now := time.monotonic()) - changed < STEADY_SECONDS and now - started < MOST_SETTLING_SECONDS:
        colour = camera()[::16, ::16].mean(axis=(0, 1))
        if np.abs(colour - settled).max() > 2:
            settled, changed = colour, time.monotonic()


def _sharpness(frame: Pixels) -> float:
    green = frame[::2, ::2, 1].astype(np.float32)
    return float(np.square(np.diff(green, axis=0)).mean() + np.square(np.diff(green, axis=1)).mean())
