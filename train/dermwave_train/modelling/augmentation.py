"""The same lesion as another camera, or another moment, might have shown it.

The ranges are set by hand, to span what cameras and their settings differ by.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageEnhance

from dermwave.imaging import decode
from dermwave.imaging.encode import encode
from dermwave.imaging.frame import Frame, Photo

Augmentation: TypeAlias = Callable[[Photo, Frame, np.random.Generator], Photo]
"""Takes a photo and its frame."""

_LEAST_DECODED = 1200  # Pixels on the long side. Well above what a frame asks of the decoder.


def another_moment(_: Photo, frame: Frame, random: np.random.Generator) -> Photo:
    """A slight shift, and other exposure, white balance, noise and compression."""
    return _develop(_crop(Image.fromarray(frame.rgb), random, least=0.98), random, gamma=1.0)


def another_camera(_: Photo, frame: Frame, random: np.random.Generator) -> Photo:
    """Other magnification, sharpness, saturation and contrast as well."""
    image = _crop(Image.fromarray(frame.rgb), random, least=0.8)
    image = ImageEnhance.Color(image).enhance(math.exp(random.uniform(-0.25, 0.25)))
    image = ImageEnhance.Sharpness(image).enhance(random.uniform(-0.3, 2.3))
    return _develop(image, random, gamma=math.exp(random.uniform(-0.25, 0.25)))


def another_decoder(photo: Photo, _: Frame, __: np.random.Generator) -> Photo:
    """A JPEG as a caller's own code would decode it. Scaled while it is decoded, its colour is sharper."""
    if not isinstance(photo, Path):
        return photo
    with decode.open_image(photo) as image:
        if image.format != "JPEG":
            return photo
        decode.shrink_while_decoding(image, max(image.size) // _LEAST_DECODED)
        return image.copy()


AUGMENTATIONS: dict[str, Augmentation] = {
    "another_moment": another_moment,
    "another_camera": another_camera,
    "another_decoder": another_decoder,
}
"""By the names that feature sets know them by."""


def with_gain(rgb: NDArray[np.uint8], gains: NDArray[np.float64], gamma: float = 1.0) -> NDArray[np.uint8]:
    """Each channel times its gain, after a change of contrast that leaves pale skin where it is."""
    tables = (gains[:, None] * 200 * (np.arange(256) / 200) ** gamma).round().clip(0, 255)
    return np.asarray(Image.fromarray(rgb).point(tables.astype(int).ravel().tolist()))


def with_noise(rgb: NDArray[np.uint8], sigma: float, random: np.random.Generator) -> NDArray[np.uint8]:
    # Rows are drawn from one long run of noise, as fresh noise would take most of the time.
    run = random.normal(0, sigma, 16 * rgb[0].size).round().astype(np.int16)
    windows = np.lib.stride_tricks.sliding_window_view(run, rgb[0].size)
    noise = windows[random.integers(len(windows), size=len(rgb))].reshape(rgb.shape)
    return np.asarray((rgb + noise).clip(0, 255), np.uint8)


def as_jpeg(rgb: NDArray[np.uint8], quality: int) -> bytes:
    return encode(rgb, "JPEG", quality)


def _crop(image: Image.Image, random: np.random.Generator, least: float) -> Image.Image:
    size = (np.array(image.size) * random.uniform(least, 0.995)).astype(int)
    corner = ((image.size - size) * random.uniform(0.25, 0.75, 2)).astype(int)
    (left, top), (right, bottom) = corner.tolist(), (corner + size).tolist()
    return image.crop((left, top, right, bottom))


def _develop(image: Image.Image, random: np.random.Generator, gamma: float) -> Photo:
    gains = np.exp(random.uniform(-0.18, 0.16) + random.uniform(-0.05, 0.05, 3))
    rgb = with_noise(with_gain(np.asarray(image), gains, gamma), random.uniform(0, 2.5), random)
    return as_jpeg(rgb, int(random.integers(55, 96)))
