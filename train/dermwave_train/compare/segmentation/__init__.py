"""The papers' two ways to find the lesion; and ours and the Dice score, to measure them against."""

import numpy as np

from dermwave.features.lesion.recipe import Lesion
from dermwave.model.explanation.overlay import over_frame
from dermwave_train.compare.images import Mask, Rgb, as_frame
from dermwave_train.compare.segmentation.superpixels import by_superpixels
from dermwave_train.compare.segmentation.threshold import by_threshold

__all__ = ["by_outline", "by_superpixels", "by_threshold", "dice"]


def by_outline(rgb: Rgb) -> Mask:
    """The soft outline of the `lesion` features, as a mask of pixels."""
    frame = as_frame(rgb)
    cells = np.asarray(Lesion(frame).outline.lesion)
    soft = np.asarray(over_frame(frame, cells * (255 / cells.max())))
    return np.asarray(soft >= soft.max() / 2)


def dice(found: Mask, expected: Mask) -> float:
    return float(2 * (found & expected).sum() / (found.sum() + expected.sum()))
