"""Colours in four spaces, and by the six names that dermatologists give them."""

import numpy as np
from scipy.spatial.distance import cdist
from skimage import color

from dermwave_train.arrays import Floats
from dermwave_train.compare.images import Mask, Rgb

# As they look on skin of the colour below.
NAMED_COLOURS = {
    "white": (232, 205, 200),
    "red": (205, 90, 95),
    "light_brown": (190, 135, 100),
    "dark_brown": (115, 70, 50),
    "blue_grey": (120, 105, 120),
    "black": (35, 30, 30),
}
SKIN = (220, 180, 165)
_LEAST_SHARE = 0.05


def in_four_spaces(pixels: Rgb) -> dict[str, Floats]:
    """Twelve channels of `pixels[pixel, channel]`. Hue is 0 for red, so that no mean wraps round."""
    hsv = color.rgb2hsv(pixels)
    hsv[:, 0] -= hsv[:, 0].round()
    spaces = {
        ("red", "green", "blue"): pixels / 255,
        ("hue", "saturation", "value"): hsv,
        ("yiq_y", "yiq_i", "yiq_q"): color.rgb2yiq(pixels),
        ("ycbcr_y", "ycbcr_cb", "ycbcr_cr"): color.rgb2ycbcr(pixels),
    }
    return {name: values[:, i] for names, values in spaces.items() for i, name in enumerate(names)}


def named_shares(rgb: Rgb, mask: Mask, pixels: Rgb) -> dict[str, float]:
    """The share of `pixels` nearest to each colour, in light balanced on the skin. Some are just skin."""
    around = rgb[::4, ::4][~mask[::4, ::4]]
    skin = np.percentile(around, 75, axis=0).clip(1) if len(around) else np.array(SKIN)
    balanced = color.rgb2lab((pixels * (SKIN / skin) / 255).clip(0, 1))
    references = color.rgb2lab(np.array([*NAMED_COLOURS.values(), SKIN]) / 255)
    nearest = cdist(balanced, references).argmin(axis=1)
    return {name: float((nearest == i).mean()) for i, name in enumerate(NAMED_COLOURS)}


def count_colours(shares: dict[str, float]) -> int:
    return max(sum(share >= _LEAST_SHARE for share in shares.values()), 1)
