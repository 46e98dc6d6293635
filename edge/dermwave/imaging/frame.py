"""A file, PIL image or array becomes a frame: sRGB, landscape, and as large as fits in 568x426.

Borders are cut off, but the photo itself is never cropped or stretched. A portrait photo gets a quarter
turn, and a photo that is not 4:3 fills only part of the frame. Any change to the pixels made here for a
photo with no border is a new version of every feature set.
"""

import math
import os
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dermwave._native import resampling
from dermwave.errors import PhotoError
from dermwave.imaging import borders, decode, formats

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


class _Picture(NamedTuple):
    """A photo without its borders."""

    image: Image.Image
    """Landscape sRGB, perhaps shrunk, but not below what the frame needs."""
    full_size: Size
    """Its size before any shrinking."""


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
        if sizes == [largest] and photo.shape == (*largest[::-1], 3) and not borders.has_plain_edge(photo):
            return [Frame(np.ascontiguousarray(photo), largest, 1.0)]
        photo = Image.fromarray(photo)
    if isinstance(photo, Image.Image):
        formats.check_one_frame(photo)
        image, full = _from_image(photo, largest)
    else:
        image, full = _from_file(photo, largest)
    return [Frame(_resize(image, _fit(full, size)), size, scale_to_fit(full, size)) for size in sizes]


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


def _from_file(file: str | os.PathLike[str] | bytes, size: Size, inner_size: Size | None = None) -> _Picture:
    """`inner_size` is the photo's size inside its borders, once that is known."""
    with decode.open_image(file) as image:
        stored_size = image.size
        factor = decode.shrink_while_decoding(image, _spare_factor(inner_size or stored_size, size))
        picture = _from_image(image, size, stored_size if factor > 1 else None)
    shrunk_too_far = factor > _spare_factor(picture.full_size, size)
    return _from_file(file, size, picture.full_size) if shrunk_too_far and not inner_size else picture


def _spare_factor(photo: Size, frame: Size) -> int:
    """The largest whole factor by which a photo can shrink and still fill its part of the frame."""
    width, height = _fit(photo, frame)
    return max(1, min(max(photo) // width, min(photo) // height))


def _from_image(image: Image.Image, size: Size, stored_size: Size | None = None) -> _Picture:
    """`stored_size` is the image's size in its file, if it is shrunk while it is decoded."""
    if not image.width * image.height:
        raise PhotoError("the image has no pixels")
    with decode.reading():
        decode.load_whole(image)
        turn, profile = decode.uprighting_turn(image), image.info.get("icc_profile")
        image = decode.to_8_bits(image)
        box, (width, height) = borders.photo_box(image), stored_size or image.size
        full_size = width * box.size[0] // image.width, height * box.size[1] // image.height
        return _Picture(decode.to_srgb(_landscape(image, box, turn, size), profile), full_size)


def _landscape(image: Image.Image, box: borders.Box, turn: Image.Transpose | None, size: Size) -> Image.Image:
    # Shrinking a large image first keeps the copies below small.
    factor = int(0.5 / scale_to_fit(box.size, size))
    if factor > 1:
        image = image.reduce(factor, box)
    elif box.size != image.size:
        image = image.crop(box)
    if turn is not None:
        image = image.transpose(turn)
    if image.height > image.width:
        image = image.transpose(Image.Transpose.ROTATE_90)
    return image


def _resize(image: Image.Image, size: Size) -> NDArray[np.uint8]:
    if image.size == size:
        return np.asarray(image)
    rgbx = np.frombuffer(image.tobytes("raw", "RGBX"), np.uint8).reshape(image.height, image.width, 4)
    resized: NDArray[np.uint8] = resampling.resize(rgbx, *size)
    return resized
