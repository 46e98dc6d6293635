"""Views of a picture for the gate to learn from.

Every kind of picture gets the same border shapes and colour casts, so that those say nothing of the kind.
The ranges are set by hand, to span what the corpus's cameras give.
"""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from dermwave.features.lesion.recipe import Lesion
from dermwave_train.modelling.augmentation import as_jpeg, with_gain, with_noise

_ASPECTS = (1, 4 / 3, 4 / 3, 3 / 2, 16 / 9)
_HEIGHT = 426


def as_a_camera_might(rgb: NDArray[np.uint8], random: np.random.Generator, least_zoom: float = 0.75) -> bytes:
    """A JPEG of a part of the picture, perhaps in a round field or with a ruler, in other light."""
    image = _part_of(Image.fromarray(rgb), random, least_zoom)
    if random.random() < 0.15:
        _draw_ruler(image, random)
    warmth, tint = random.normal(0, 0.09), random.normal(0, 0.03)
    gains = np.exp(random.uniform(-0.3, 0.15) + np.array([warmth, tint, -warmth]))
    rgb = with_gain(np.asarray(image), gains, math.exp(random.uniform(-0.25, 0.25)))
    if random.random() < 0.4:
        rgb = _in_round_field(rgb, random)
    return as_jpeg(with_noise(rgb, random.uniform(0, 2), random), int(random.integers(60, 96)))


def out_of_focus(rgb: NDArray[np.uint8], random: np.random.Generator) -> NDArray[np.uint8]:
    """So badly that no pigment network or dot is left."""
    return np.asarray(Image.fromarray(rgb).filter(ImageFilter.GaussianBlur(4 * 4 ** random.random())))


def bare_skin(
    rgb: NDArray[np.uint8], lesion: Lesion, random: np.random.Generator
) -> NDArray[np.uint8] | None:
    """A part of the photo well clear of a distinct lesion, if it has one."""
    if lesion.outline.contrast < 0.25:  # The outline of a faint one cannot be trusted to hold it all.
        return None
    is_taken = (np.asarray(lesion.regions.depth) > 0.05) | (np.asarray(lesion.outline.field) < 0.5)
    for _ in range(30):
        share = random.uniform(0.22, 0.5)
        corner = random.uniform(0, 1 - share, 2)
        if not _window(is_taken, corner, share).any():
            patch = _window(rgb, corner, share)
            # Mirrored out, it keeps the photo's magnification. Else the camera's view will enlarge it.
            margins = [(side // 2, side // 2) for side in patch.shape[:2]]
            return np.pad(patch, [*margins, (0, 0)], "symmetric") if random.random() < 0.5 else patch
    return None


def _window(array: NDArray[np.generic], corner: NDArray[np.float64], share: float) -> NDArray[np.uint8]:
    (top, left), (bottom, right) = ((at * array.shape[:2]).astype(int) for at in (corner, corner + share))
    return np.asarray(array[top : bottom + 1, left : right + 1], np.uint8)


def _part_of(image: Image.Image, random: np.random.Generator, least_zoom: float) -> Image.Image:
    aspect = float(random.choice(_ASPECTS))
    height = min(image.height, image.width / aspect) * random.uniform(least_zoom, 0.999)
    left, top = (
        random.uniform(0.2, 0.8) * spare for spare in (image.width - height * aspect, image.height - height)
    )
    box = (left, top, left + height * aspect, top + height)
    return image.resize((round(_HEIGHT * aspect), _HEIGHT), Image.Resampling.BICUBIC, box)


def _draw_ruler(image: Image.Image, random: np.random.Generator) -> None:
    left, top, step = (int(random.integers(*span)) for span in ((0, 150), (10, _HEIGHT - 50), (8, 36)))
    for mark in range(11):
        x = left + mark * step
        ImageDraw.Draw(image).line((x, top, x, top + (22 if mark % 5 else 40)), (35, 30, 30), 2 + step // 16)


def _in_round_field(rgb: NDArray[np.uint8], random: np.random.Generator) -> NDArray[np.uint8]:
    """From a whole circle on black to corners that are only just dark."""
    height, width, _ = rgb.shape
    y, x = np.ogrid[:height, :width]
    radius = random.uniform(0.46 * height, 0.5 * math.hypot(height, width))
    beyond = np.hypot(x - width / 2, y - height / 2, dtype=np.float32) - np.float32(radius)
    shade = (beyond / np.float32(random.choice([4, 15, 60])) + 0.5).clip(0, 1)
    black = Image.new("RGB", (width, height), (int(random.integers(0, 20)),) * 3)
    return np.asarray(
        Image.composite(black, Image.fromarray(rgb), Image.fromarray((shade * 255).astype(np.uint8)))
    )
