"""Chooses the frames to judge."""

import heapq
import time

import numpy as np

from dermwave.camera.live import Camera, LiveCamera, Pixels, Shot
from dermwave.model import Model, Prediction

SHARPEST = 3
STEADY_SECONDS = 0.25
"""At 30 frames a second, libcamera's exposure covers three quarters of its way in this time."""
MOST_SECONDS_UNSTEADY = 1.5
MOST_SECONDS_UNREADY = 3.0
"""For a dark or adjusting camera. A search of the whole focus range takes about this long."""
_STEADY_LEVELS, _DARK_LEVEL = 2, 32  # Of a frame's mean colour.


def judge_view(model: Model, camera: Camera) -> tuple[Prediction, Pixels]:
    """Judges the sharpest frames of the first moment in which the picture holds still.

    Returns the one with the highest score, as a missed melanoma is the worst mistake.
    """
    judged = ((model.predict(frame), frame) for frame in _steady_burst(camera))
    return max(judged, key=lambda pair: pair[0].score or 0)


def _steady_burst(camera: Camera) -> list[Pixels]:
    """Starts over whenever the mean colour moves or the camera is not ready, until time is up."""
    shoot = camera.shoot if isinstance(camera, LiveCamera) else lambda: Shot(camera())
    shot = shoot()
    started = steady_since = time.monotonic()  # Only now, as opening the camera takes its own time.
    steady_colour = np.zeros(3)
    sharpest: list[tuple[float, Pixels]] = []
    while True:
        now, colour = time.monotonic(), shot.pixels[::16, ::16, :3].mean(axis=(0, 1))
        if (shot.is_adjusting or colour.max() < _DARK_LEVEL) and now - started < MOST_SECONDS_UNREADY:
            sharpest = []
        else:
            has_moved = np.abs(colour - steady_colour).max() > _STEADY_LEVELS
            if not sharpest or (has_moved and now - started < MOST_SECONDS_UNSTEADY):
                sharpest, steady_colour, steady_since = [], colour, now
            sharpest.append((_sharpness(shot.pixels), shot.pixels))
            sharpest = heapq.nlargest(SHARPEST, sharpest, key=lambda pair: pair[0])
        if len(sharpest) == SHARPEST and now - steady_since >= STEADY_SECONDS:
            return [frame for _, frame in sharpest]
        shot = shoot()


def _sharpness(frame: Pixels) -> float:
    """Of the middle, where the lesion is and the dermatoscope's rim is not."""
    top, left = (side // 4 for side in frame.shape[:2])
    green = frame[top:-top:2, left:-left:2, 1].astype(np.float32)
    return float(np.square(np.diff(green, axis=0)).mean() + np.square(np.diff(green, axis=1)).mean())
