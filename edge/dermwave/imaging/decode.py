"""Photo files, as cameras and editors really write them, to upright sRGB images."""

import contextlib
import io
import os
import stat
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dermwave.errors import PhotoError
from dermwave.imaging import formats, limits

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

_JPEG_SCAN, _JPEG_END = b"\xff\xda", b"\xff\xd9"
_MID_GREY = (128, 128, 128)
_ORIENTATION_TAG = 0x0112
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@contextlib.contextmanager
def reading() -> Iterator[None]:
    """Turns whatever a decoder raises into a PhotoError."""
    try:
        yield
    except PhotoError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise PhotoError("the image is larger than Pillow's limit; save it smaller") from error
    except MemoryError as error:
        raise PhotoError("not enough memory to read it; save it smaller, as a JPEG") from error
    except Exception as error:  # Pillow's plug-ins raise nearly every built-in exception on bad data.
        cause = getattr(error, "strerror", None) or f"the image is damaged or cut short ({error})"
        raise PhotoError(cause[0].lower() + cause[1:].strip()) from error


@contextlib.contextmanager
def open_image(source: str | os.PathLike[str] | bytes) -> Iterator[Image.Image]:
    """A file's image, known by its content and within the limits, with no pixel decoded yet."""
    with reading(), io.BytesIO(source) if isinstance(source, bytes) else _open_file(Path(source)) as file:
        if not (length := file.seek(0, os.SEEK_END)):
            raise PhotoError("the file is empty")
        if not (file_format := formats.format_of(file)):
            *names, last = (known.name for known in formats.FORMATS)
            raise PhotoError(f"not a {', '.join(names)} or {last} image")
        limits.check_length(length, file_format)
        if file_format is formats.JPEG:
            _check_ending(file, length)
        image = formats.open_picture(file, file_format)
        limits.check_pixels(image, file, length, file_format)
        yield image


def _open_file(path: Path) -> BinaryIO:
    if not stat.S_ISREG(path.stat().st_mode):  # Reading a pipe or a device may never end.
        raise PhotoError("not a file")
    return path.open("rb")


def _check_ending(jpeg: BinaryIO, length: int) -> None:
    """An unfinished copy often leaves zeros, which libjpeg decodes as if they were picture."""
    jpeg.seek(max(0, length - 256))
    ends_in_zeros = not any(jpeg.read())
    jpeg.seek(0)
    content = jpeg.read() if ends_in_zeros else b""
    if content.rfind(_JPEG_END) < content.rfind(_JPEG_SCAN):
        raise PhotoError("the image is damaged or cut short (it ends in zeros)")
    jpeg.seek(0)


def shrink_while_decoding(image: Image.Image, most: int) -> int:
    """Has a JPEG decoded smaller, by at most this factor unless memory demands more. Returns the factor."""
    if image.format != "JPEG":  # Asked for a draft, a HEIC gives its thumbnail.
        return 1
    width, height = image.size
    fitting = [factor for factor in (1, 2, 4, 8) if width * height <= limits.MAX_DRAFT_PIXELS * factor**2]
    factor = max((factor for factor in fitting if factor <= most), default=fitting[0])
    image.draft(None, (max(1, width // factor), max(1, height // factor)))
    return factor


def load_whole(image: Image.Image) -> None:
    """Decodes the image, and refuses a JPEG whose data ran out before its last rows."""
    image.load()
    if image.format in ("JPEG", "MPO") and image.mode == "RGB":
        # Given an end marker, libjpeg fills what is missing with mid-grey and reports no error.
        last_pixels = ((x, image.height - 1) for x in range(max(0, image.width - 16), image.width))
        if all(image.getpixel(at) == _MID_GREY for at in last_pixels) and image.getpixel((0, 0)) != _MID_GREY:
            raise PhotoError("the image is damaged or cut short (it ends in blank grey)")


def uprighting_turn(image: Image.Image) -> Image.Transpose | None:
    """What EXIF says must be done to the image. Damaged EXIF says nothing."""
    with contextlib.suppress(Exception):
        return _TO_UPRIGHT[image.getexif()[_ORIENTATION_TAG]]
    return None


def to_8_bits(image: Image.Image) -> Image.Image:
    """The image as RGB or CMYK, without its alpha channel."""
    if image.mode == "F":
        raise PhotoError("floating-point pixels have no known range; save the photo with 8 or 16 bits")
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) >> 8).clip(0, 255).astype(np.uint8))
    if image.mode == "P" and "transparency" in image.info:  # Or Pillow warns that it is lost.
        image = image.copy()
        del image.info["transparency"]
    return image if image.mode in ("RGB", "CMYK") else image.convert("RGB")


def as_rgbx(image: Image.Image) -> NDArray[np.uint8]:
    """An RGB image's pixels as Pillow holds them, with a fourth channel that means nothing."""
    return np.frombuffer(image.tobytes("raw", "RGBX"), np.uint8).reshape(image.height, image.width, 4)


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """An RGB or CMYK image as sRGB, which is what an image with no usable profile is taken to be."""
    transform = _srgb_transform(profile, image.mode) if profile else None
    if transform:
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(maxsize=4)
def _srgb_transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    from PIL import ImageCms

    try:
        transform = ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None
    if mode == "RGB":
        # sRGB goes by many names, so a profile is known by what it does to a few colours.
        colours = (np.indices((4, 4, 4)).reshape(3, 1, -1).T * 60 + 40).astype(np.uint8)
        moved = np.asarray(transform.apply(Image.fromarray(colours)), np.int16) - colours
        if np.abs(moved).max() <= 1:
            return None
    return transform
