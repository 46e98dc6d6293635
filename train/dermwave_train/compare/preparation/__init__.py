"""What is done to a photo before anything is measured."""

import numpy as np
from PIL import Image, ImageFilter
from skimage import exposure

from dermwave_train.compare.images import Rgb


def equalise(rgb: Rgb) -> Rgb:
    """Flattens the histogram of all three channels at once, so that brown stays brown."""
    shares, levels = exposure.cumulative_distribution(rgb.ravel())
    table: Rgb = np.interp(np.arange(256), levels, 255 * shares).round().astype(np.uint8)
    return table[rgb]


def median_filter(rgb: Rgb) -> Rgb:
    """Of each channel, over 3x3 pixels."""
    return np.asarray(Image.fromarray(rgb).filter(ImageFilter.MedianFilter(3)))


def stretch_contrast(rgb: Rgb) -> Rgb:
    """The darkest level becomes 0, and the brightest 255."""
    return np.asarray(exposure.rescale_intensity(rgb))
