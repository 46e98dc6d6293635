"""Knows a photo's format by its first bytes, and finds the one picture that its file holds."""

import contextlib
import io
import re
import threading
from typing import BinaryIO, NamedTuple

from PIL import Image, ImageSequence
from PIL.JpegImagePlugin import JpegImageFile

from dermwave.errors import PhotoError


class Format(NamedTuple):
    name: str
    signature: bytes
    """A pattern for the start of a file."""
    pillow_name: str


JPEG = Format("JPEG", rb"\xff\xd8\xff", "JPEG")
PNG = Format("PNG", rb"\x89PNG", "PNG")
HEIC = Format("HEIC", rb"....ftyp(heic|heix|hevc|mif1|msf1)", "HEIF")
TIFF = Format("TIFF", rb"II[*+]\x00|MM\x00[*+]", "TIFF")
BMP = Format("BMP", rb"BM.{13}\x00\x00\x00", "BMP")
WEBP = Format("WebP", rb"RIFF....WEBP", "WEBP")
GIF = Format("GIF", rb"GIF8", "GIF")
FORMATS = (JPEG, PNG, HEIC, TIFF, BMP, WEBP, GIF)

_BOMB_GUARD = threading.Lock()
_EXIF_MARK = b"Exif\0\0"
_NEW_SUBFILE_TYPE, _PREVIEW_OR_MASK = 254, 0b101
_OLD_SUBFILE_TYPE, _OLD_PREVIEW = 255, 2
_SUB_DIRECTORIES = 330


def format_of(file: BinaryIO) -> Format | None:
    file.seek(0)
    head = file.read(18)
    file.seek(0)
    return next((known for known in FORMATS if re.match(known.signature, head, re.DOTALL)), None)


def open_picture(file: BinaryIO, file_format: Format) -> Image.Image:
    """The file's main picture, with no pixel decoded yet. Raises PhotoError if it has several."""
    image = _open_jpeg(file) if file_format is JPEG else _open_at_any_size(file, file_format)
    if file_format is TIFF:
        _seek_only_page(image)
    # A JPEG's further pictures, and a HEIC's thumbnails and depth maps, are not counted as frames.
    elif getattr(image, "is_animated", False):
        raise _several("pictures" if file_format is HEIC else "frames")
    return image


def check_one_frame(image: Image.Image) -> None:
    """For an image that the caller has opened, whose other frames would go unseen."""
    with contextlib.suppress(AttributeError, OSError, ValueError):  # It has no file, or no longer.
        if image.format != "MPO" and image.is_animated:  # type: ignore[attr-defined]
            raise PhotoError("the image has several pages or frames; pass a `copy()` of each")


def _open(file: BinaryIO, file_format: Format) -> Image.Image:
    file.seek(0)
    if file_format is JPEG:
        # The one use of a plug-in's class. `Image.open` first loads four more plug-ins, which adds
        # 3% to a cold start on ARM, and it opens a camera's previews as frames.
        return JpegImageFile(file)
    if file_format is HEIC:
        try:
            from pillow_heif import register_heif_opener
        except ImportError as error:
            raise PhotoError(
                "a HEIC photo needs the extra [heic]; install it, or save the photo as a JPEG"
            ) from error
        register_heif_opener()
    return Image.open(file, formats=[file_format.pillow_name])


def _open_jpeg(file: BinaryIO) -> Image.Image:
    """Without its EXIF, if that is damaged and the program turns Pillow's warning into an error."""
    with contextlib.suppress(UserWarning):
        return _open_at_any_size(file, JPEG)
    file.seek(0)
    return _open_at_any_size(io.BytesIO(file.read().replace(_EXIF_MARK, bytes(len(_EXIF_MARK)))), JPEG)


def _open_at_any_size(file: BinaryIO, file_format: Format) -> Image.Image:
    """Pillow's bomb guard refuses a 200-megapixel phone photo, and has one setting for the whole process.

    So it is lifted only for a file that trips it, and only while the header is read. Our own limits follow.
    """
    with contextlib.suppress(Image.DecompressionBombError, Image.DecompressionBombWarning):
        return _open(file, file_format)
    with _BOMB_GUARD:
        usual, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            return _open(file, file_format)
        finally:
            Image.MAX_IMAGE_PIXELS = usual


def _seek_only_page(tiff: Image.Image) -> None:
    """Moves to the one page that is not marked as a preview or a mask."""
    pages, previews = [], []
    for number, page in enumerate(ImageSequence.Iterator(tiff)):
        tags = page.getexif()
        if tags.get(_NEW_SUBFILE_TYPE, 0) & _PREVIEW_OR_MASK or tags.get(_OLD_SUBFILE_TYPE) == _OLD_PREVIEW:
            previews.append(number)
        else:
            pages.append(number)
        if len(pages) > 1:
            break
    first, *others = pages or previews
    if others:
        raise _several("pages")
    tiff.seek(first)
    if not pages and _SUB_DIRECTORIES in tiff.getexif():
        raise PhotoError("only the preview of this raw photo can be read; export it as a JPEG")


def _several(parts: str) -> PhotoError:
    return PhotoError(f"the file holds several {parts}; save each photo as a file of its own")
