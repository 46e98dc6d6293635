"""Three ways to find the lesion, and their score."""

import numpy as np
from PIL import Image

from dermwave.lesion.scene import CELL, survey
from dermwave.photo import FRAME_SIZE, Frame
from dermwave_train.compare.images import Mask, Rgb
from dermwave_train.compare.segmentation.superpixels import by_superpixels
from dermwave_train.compare.segmentation.threshold import by_threshold

__all__ = ["by_outline", "by_superpixels", "by_threshold", "dice"]


def by_outline(rgb: Rgb) -> Mask:
    """The soft outline of the `lesion` features, as a mask of pixels."""
    cells = survey(Frame(rgb, FRAME_SIZE, 1)).outline.lesion
    rows, columns = CELL * np.array(cells.shape)
    soft = np.asarray(Image.fromarray(cells).resize((columns, rows), Image.Resampling.BILINEAR))
    top, left = (np.array(soft.shape) - rgb.shape[:2]) // 2
    soft = soft[top : top + rgb.shape[0], left : left + rgb.shape[1]]
    return np.asarray(soft >= soft.max() / 2)


def dice(found: Mask, expected: Mask) -> float:
    return float(2 * (found & expected).sum() / (found.sum() + expected.sum()))
