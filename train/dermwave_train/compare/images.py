"""What the parts pass to one another. Arrays are indexed [row, column] or [row, column, channel]."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dermwave.imaging.frame import FRAME_SIZE, Frame

Rgb: TypeAlias = NDArray[np.uint8]
Mask: TypeAlias = NDArray[np.bool_]

Preparation: TypeAlias = Callable[[Rgb], Rgb]
Segmenter: TypeAlias = Callable[[Rgb], Mask]
"""Finds the lesion. Its mask is never empty."""
Features: TypeAlias = Callable[[Rgb, Mask], dict[str, float]]
"""Gives the same names, in the same order, for every photo."""


def as_frame(rgb: Rgb) -> Frame:
    """For the device's own code. These pixels came from a frame, so they need no scaling."""
    return Frame(rgb, FRAME_SIZE, enlargement=1)


def grey(rgb: Rgb) -> NDArray[np.uint8]:
    return np.asarray(Image.fromarray(rgb).convert("L"))


def halved(rgb: Rgb) -> Rgb:
    return np.asarray(Image.fromarray(rgb).reduce(2))
