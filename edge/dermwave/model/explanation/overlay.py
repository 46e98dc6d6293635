"""Lays a map of the grid over the frame's pixels."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dermwave.features.lesion.pyramid import CELL
from dermwave.imaging.frame import Frame


def over_frame(frame: Frame, cells: NDArray[np.float32]) -> Image.Image:
    """A picture of the grid, enlarged to lie exactly over the frame."""
    height, width = frame.rgb.shape[:2]
    cell = CELL / 2 if frame.is_halved else CELL
    left, top = (cells.shape[1] - width / cell) / 2, (cells.shape[0] - height / cell) / 2
    box = (left, top, left + width / cell, top + height / cell)
    return Image.fromarray(cells.astype(np.uint8)).resize((width, height), Image.Resampling.BILINEAR, box)
