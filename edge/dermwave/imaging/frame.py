"""A file, PIL image or array becomes a frame: sRGB, landscape, and as large as fits in 568x426.

Borders are cut off, but the photo itself is never cropped or stretched. A portrait photo gets a quarter
turn, and a photo that is not 4:3 fills only part of the frame. Any change to the pixels made here for a
photo with no border is a new version of every feature set.
"""

import math
import os
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dermwave._native import resampling
from dermwave.errors import PhotoError
from dermwave.imaging import borders, decode, formats
from dermwave.imaging.approximation import approximate

Photo: TypeAlias = str | os.PathLike[str] | bytes | Image.Image | NDArray[np.uint8]
Size: TypeAlias = tuple[int, int]

FRAME_SIZE: Size = (568, 426)
PALETTE_COLOURS = 256


class Frame(NamedTuple):
    rgb: NDArray[np.uint8]
    """The photo's part of the frame, indexed [row, column, channel]."""
    size: Size
    """The width and height of the whole frame."""
    enlargement: float
    """Above 1 if the photo was too small to fill the frame."""
    has_few_colours: bool = False
    """Whether the photo had PALETTE_COLOURS at most, before scaling blended them."""
    is_halved: bool = False
    """Whether `rgb` is the frame's first approximation: half its size, each side to a multiple of 4."""

    def halved(self) -> "Frame":
        if self.is_halved:
            return self
        height, width, _ = self.rgb.shape
        return self._replace(
            rgb=approximate(self.rgb, _fit_halved((width, height), self.size)), is_halved=True
        )


class _Picture(NamedTuple):
    """A photo without its borders."""

    image: Image.Image
    """Landscape sRGB, perhaps shrunk, but not below what the frame needs."""
    full_size: Size
    """Its size before any shrinking."""
    has_few_colours: bool


class _Target(NamedTuple):
    """The frame that a photo is read for."""

    size: Size
    is_halved: bool

    def fitted(self, photo: Size) -> Size:
        return (_fit_halved if self.is_halved else _fit)(photo, self.size)

    def spare_factor(self, photo: Size) -> int:
        """The largest whole factor by which a photo can shrink and still fill its part of the frame."""
        width, height = self.fitted(photo)
        return max(1, min(max(photo) // width, min(photo) // height))

    def first_reduction(self, photo: Size) -> int:
        """Shrinking a large image first keeps its copies small."""
        if self.is_halved:  # A power of two, as a JPEG's decoder takes. The last halving is `approximate`'s.
            return (1 << self.spare_factor(photo).bit_length()) // 4
        return int(0.5 / scale_to_fit(photo, self.size))

    def frame(self, picture: _Picture) -> Frame:
        image, fitted = picture.image, self.fitted(picture.full_size)
        rgb = approximate(decode.as_rgbx(image), fitted) if self.is_halved else _resize(image, fitted)
        enlargement = scale_to_fit(picture.full_size, self.size)
        return Frame(rgb, self.size, enlargement, picture.has_few_colours, self.is_halved)


def read_frame(photo: Photo, size: Size = FRAME_SIZE, halved: bool = False) -> Frame:
    """Raises PhotoError if the photo cannot be read."""
    return read_frames(photo, [size], halved)[0]


def read_frames(photo: Photo, sizes: list[Size], halved: bool = False) -> list[Frame]:
    """Frames of several sizes from one decoding."""
    if not isinstance(photo, str | os.PathLike | bytes | Image.Image | np.ndarray):
        raise TypeError(f"a photo is a path, bytes, a PIL image or an array, not {type(photo).__name__}")
    largest = _Target(max(sizes, key=math.prod), halved)
    if isinstance(photo, np.ndarray):
        _check_array(photo)
        if sizes == [largest.size] and _is_a_frame_already(photo, largest.size):
            frame = Frame(np.ascontiguousarray(photo), largest.size, 1.0)
            return [frame.halved() if halved else frame]
        photo = Image.fromarray(photo)
    if isinstance(photo, Image.Image):
        formats.check_one_frame(photo)
        picture = _from_image(photo, largest)
    else:
        picture = _from_file(photo, largest)
    return [_Target(size, halved).frame(picture) for size in sizes]


def scale_to_fit(photo: Size, frame: Size) -> float:
    """The factor by which a photo of this size is scaled for this frame."""
    return min(frame[0] / max(photo), frame[1] / min(photo))


def _fit(photo: Size, frame: Size) -> Size:
    scale = scale_to_fit(photo, frame)
    # A margin of even width can be shared equally, so that a mirrored photo gives a mirrored frame.
    width = frame[0] - round((frame[0] - max(photo) * scale) / 2) * 2
    height = frame[1] - round((frame[1] - min(photo) * scale) / 2) * 2
    return max(width, 2), max(height, 2)


def _fit_halved(photo: Size, frame: Size) -> Size:
    """Sides of whole cells need no margin. That stretches a 4:3 photo by half a percent."""
    scale = scale_to_fit(photo, frame) / 2
    width, height = (4 * max(1, round(side * scale / 4)) for side in sorted(photo, reverse=True))
    return width, height


def _check_array(array: NDArray[np.uint8]) -> None:
    if array.dtype != np.uint8 or array.ndim < 2 or not array.size or array.shape[2:] not in ((), (3,), (4,)):
        raise PhotoError(
            f"an array must be uint8 of shape (height, width, 3), not {array.dtype} {array.shape}"
        )


def _is_a_frame_already(array: NDArray[np.uint8], size: Size) -> bool:
    return (
        array.shape == (*size[::-1], 3)
        and not borders.has_plain_edge(array)
        and not _has_few_colours(Image.fromarray(array[size[1] // 3 :: size[1] // 3 + 1]))
    )


def _has_few_colours(image: Image.Image) -> bool:
    return image.getcolors(PALETTE_COLOURS) is not None


def _from_file(
    file: str | os.PathLike[str] | bytes, target: _Target, inner_size: Size | None = None
) -> _Picture:
    """`inner_size` is the photo's size inside its borders, once that is known."""
    with decode.open_image(file) as image:
        stored_size = image.size
        factor = decode.shrink_while_decoding(image, target.spare_factor(inner_size or stored_size))
        picture = _from_image(image, target, stored_size if factor > 1 else None)
    shrunk_too_far = factor > target.spare_factor(picture.full_size)
    return _from_file(file, target, picture.full_size) if shrunk_too_far and not inner_size else picture


def _from_image(image: Image.Image, target: _Target, stored_size: Size | None = None) -> _Picture:
    """`stored_size` is the image's size in its file, if it is shrunk while it is decoded."""
    if not image.width * image.height:
        raise PhotoError("the image has no pixels")
    with decode.reading():
        decode.load_whole(image)
        turn, profile = decode.uprighting_turn(image), image.info.get("icc_profile")
        image = decode.to_8_bits(image)
        box, (width, height) = borders.photo_box(image), stored_size or image.size
        full_size = width * box.size[0] // image.width, height * box.size[1] // image.height
        landscape = _landscape(image, box, turn, target.first_reduction(box.size))
        # A border or a caption may add a few colours to a palette's.
        has_few_colours = _has_few_colours(image) or (box.size != image.size and _has_few_colours(landscape))
        return _Picture(decode.to_srgb(landscape, profile), full_size, has_few_colours)


def _landscape(
    image: Image.Image, box: borders.Box, turn: Image.Transpose | None, factor: int
) -> Image.Image:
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
    return np.asarray(image if image.size == size else resampling.resize(decode.as_rgbx(image), *size))
