"""Photo files, as cameras and editors really write them, to upright sRGB images."""

import contextlib
import io
import os
import stat
import threading
import warnings
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from PIL import Image, UnidentifiedImageError

from dermwave.errors import PhotoError

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

MAX_FILE_BYTES = 256 << 20
MAX_SCALED_PIXELS = 250_000_000
"""A baseline JPEG is scaled while it is decoded, so it may be this large."""
MAX_WHOLE_PIXELS = 32_000_000
"""Every other kind is held whole in memory, which a 512 MB board must be able to do."""

JPEG_SIGNATURE = b"\xff\xd8\xff"
_JPEG_SCAN, _JPEG_END = b"\xff\xda", b"\xff\xd9"
HEIC_BRANDS = (b"ftypheic", b"ftypheix", b"ftyphevc", b"ftypmif1", b"ftypmsf1")
_OTHER_FORMATS = ("PNG", "BMP", "TIFF", "WEBP", "GIF")
_BOMB_GUARD = threading.Lock()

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
    """Turns whatever a decoder raises into a PhotoError, and keeps its warnings from the user."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except PhotoError:
        raise
    except UnidentifiedImageError as error:
        raise PhotoError("not a JPEG, PNG, HEIC, TIFF, BMP, WebP or GIF image") from error
    except Image.DecompressionBombError as error:
        raise _too_large(MAX_WHOLE_PIXELS) from error
    except MemoryError as error:
        raise PhotoError("not enough memory to read it; save it smaller, as a JPEG") from error
    except Exception as error:  # Pillow's plug-ins raise nearly every built-in exception on bad data.
        cause = getattr(error, "strerror", None) or f"the image is damaged or cut short ({error})"
        raise PhotoError(cause[0].lower() + cause[1:].strip()) from error


@contextlib.contextmanager
def open_image(source: str | os.PathLike[str] | bytes) -> Iterator[Image.Image]:
    """A file's image, known by its content and within the limits, with no pixel decoded yet."""
    with reading():
        if not isinstance(source, bytes) and not stat.S_ISREG(Path(source).stat().st_mode):
            raise PhotoError("not a file")
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
            _check_length(file)
            image = _identify(file)
            scalable = image.format in ("JPEG", "MPO") and not image.info.get("progressive")
            limit = MAX_SCALED_PIXELS if scalable else MAX_WHOLE_PIXELS
            if image.width * image.height > limit:
                raise _too_large(limit)
            yield image


def _check_length(file: BinaryIO) -> None:
    length = file.seek(0, os.SEEK_END)
    if not length:
        raise PhotoError("the file is empty")
    if length > MAX_FILE_BYTES:
        raise PhotoError(f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    file.seek(max(0, length - 256))
    ends_in_zeros = not any(file.read())
    file.seek(0)
    # An unfinished copy often leaves zeros, which libjpeg decodes as if they were picture.
    content = file.read() if ends_in_zeros else b""
    if content.startswith(JPEG_SIGNATURE) and content.rfind(_JPEG_END) < content.rfind(_JPEG_SCAN):
        raise PhotoError("the image is damaged or cut short (it ends in zeros)")
    file.seek(0)


def _identify(file: BinaryIO) -> Image.Image:
    head = file.read(12)
    file.seek(0)
    if head.startswith(JPEG_SIGNATURE):
        return _open_jpeg(file)
    if head[4:] in HEIC_BRANDS:
        try:
            from pillow_heif import register_heif_opener
        except ImportError as error:
            raise PhotoError("a HEIC photo needs the extra [heic]: pip install pillow-heif") from error
        register_heif_opener()
        return Image.open(file, formats=["HEIF"])
    return Image.open(file, formats=_OTHER_FORMATS)


def _open_jpeg(file: BinaryIO) -> Image.Image:
    """Pillow's bomb guard refuses a 200-megapixel phone photo, and has one setting for the whole process.

    So it is lifted only for a JPEG that trips it, and only while the header is read.
    """
    with contextlib.suppress(Image.DecompressionBombError):
        return Image.open(file, formats=["JPEG"])
    with _BOMB_GUARD:
        usual, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            return Image.open(file, formats=["JPEG"])
        finally:
            Image.MAX_IMAGE_PIXELS = usual


def _too_large(limit: int) -> PhotoError:
    return PhotoError(f"the image is larger than the limit of {limit // 10**6} megapixels for its format")


def shrink_while_decoding(image: Image.Image, most: int) -> int:
    """Has a JPEG decoded smaller, by at most this factor unless memory demands more. Returns the factor."""
    if image.format not in ("JPEG", "MPO"):  # Asked for a draft, a HEIC gives its thumbnail.
        return 1
    width, height = image.size
    fitting = [factor for factor in (1, 2, 4, 8) if width * height <= MAX_WHOLE_PIXELS * factor**2]
    factor = max((factor for factor in fitting if factor <= most), default=fitting[0])
    image.draft(None, (max(1, width // factor), max(1, height // factor)))
    return factor


def load_whole(image: Image.Image) -> None:
    """Decodes the image, and refuses a JPEG whose data ran out before its last rows."""
    image.load()
    if image.format in ("JPEG", "MPO") and image.mode == "RGB":
        # Given an end marker, libjpeg fills what is missing with mid-grey and reports no error.
        last_pixels = image.crop((max(0, image.width - 16), image.height - 1, image.width, image.height))
        if set(last_pixels.tobytes()) == {128} and image.getpixel((0, 0)) != (128, 128, 128):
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
    return image if image.mode in ("RGB", "CMYK") else image.convert("RGB")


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
