"""A file, PIL image or array becomes a frame: sRGB, landscape, and as large as fits in 568x426.

The photo is never cropped or stretched. A portrait photo gets a quarter turn, and a photo that is
not 4:3 fills only part of the frame. Any change to the pixels made here is a new version of every
feature set.
"""

import math
import os
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dermwave._native import resampling
from dermwave.errors import PhotoError
from dermwave.imaging import decode

Photo: TypeAlias = str | os.PathLike[str] | bytes | Image.Image | NDArray[np.uint8]
Size: TypeAlias = tuple[int, int]

FRAME_SIZE: Size = (568, 426)


@dataclass(frozen=True, eq=False)
class Frame:
    rgb: NDArray[np.uint8]
    """The photo's part of the frame, indexed [row, column, channel]."""
    size: Size
    """The width and height of the whole frame."""
    enlargement: float
    """Above 1 if the photo was too small to fill the frame."""


def read_frame(photo: Photo, size: Size = FRAME_SIZE) -> Frame:
    """Raises PhotoError if the photo cannot be read."""
    return read_frames(photo, [size])[0]


def read_frames(photo: Photo, sizes: list[Size]) -> list[Frame]:
    """Frames of several sizes from one decoding."""
    if not isinstance(photo, str | os.PathLike | bytes | Image.Image | np.ndarray):
        raise TypeError(f"a photo is a path, bytes, a PIL image or an array, not {type(photo).__name__}")
    largest = max(sizes, key=math.prod)
    if isinstance(photo, np.ndarray):
        _check_array(photo)
        if sizes == [largest] and photo.shape == (largest[1], largest[0], 3):
            return [Frame(np.ascontiguousarray(photo), largest, 1.0)]
        photo = Image.fromarray(photo)
    if isinstance(photo, Image.Image):
        with decode.reading():
            original, image = photo.size, _landscape_srgb(photo, largest)
    else:
        with decode.open_image(photo) as image:
            original = image.size
            fitted = _fit(original, largest)
            image.draft(None, fitted if image.width >= image.height else (fitted[1], fitted[0]))
            image = _landscape_srgb(image, largest)
    return [Frame(_resize(image, _fit(original, size)), size, scale_to_fit(original, size)) for size in sizes]


def scale_to_fit(photo: Size, frame: Size) -> float:
    """The factor by which a photo of this size is scaled for this frame."""
    return min(frame[0] / max(photo), frame[1] / min(photo))


def _fit(photo: Size, frame: Size) -> Size:
    scale = scale_to_fit(photo, frame)
    # A margin of even width can be shared equally, so that a mirrored photo gives a mirrored frame.
    width = frame[0] - round((frame[0] - max(photo) * scale) / 2) * 2
    height = frame[1] - round((frame[1] - min(photo) * scale) / 2) * 2
    return max(width, 2), max(height, 2)


def _check_array(array: NDArray[np.uint8]) -> None:
    if array.dtype != np.uint8 or array.ndim < 2 or not array.size or array.shape[2:] not in ((), (3,), (4,)):
        raise PhotoError(
            f"an array must be uint8 of shape (height, width, 3), not {array.dtype} {array.shape}"
        )


def _landscape_srgb(image: Image.Image, size: Size) -> Image.Image:
    if not image.width * image.height:
        raise PhotoError("the image has no pixels")
    decode.load_whole(image)
    turn, profile = decode.uprighting_turn(image), image.info.get("icc_profile")
    image = decode.to_8_bits(image)
    # Shrinking a large image first keeps the copies below small.
    factor = int(0.5 / scale_to_fit(image.size, size))
    if factor > 1:
        image = image.reduce(factor)
    if turn is not None:
        image = image.transpose(turn)
    if image.height > image.width:
        image = image.transpose(Image.Transpose.ROTATE_90)
    return decode.to_srgb(image, profile)


def _resize(image: Image.Image, size: Size) -> NDArray[np.uint8]:
    if image.size == size:
        return np.asarray(image)
    rgbx = np.frombuffer(image.tobytes("raw", "RGBX"), np.uint8).reshape(image.height, image.width, 4)
    resized: NDArray[np.uint8] = resampling.resize(rgbx, *size)
    return resized
