"""Refuses, from its header, a photo that a 512 MB board has no memory to read.

Each figure in bytes a pixel is the rise in peak resident memory over `read_frame`, rounded up, and the
higher of those on Pillow 9.4 and 13.1.
"""

import math
import os
from typing import TYPE_CHECKING, BinaryIO, cast

from PIL import Image

from dermwave.errors import PhotoError
from dermwave.imaging.formats import HEIC, JPEG, TIFF, WEBP, Format

if TYPE_CHECKING:
    from PIL.JpegImagePlugin import JpegImageFile

MAX_MEMORY_BYTES = 280 << 20
"""What a Zero 2 has left beside its graphics memory, the system and a loaded model."""
MAX_FILE_BYTES = 256 << 20
MAX_MEGAPIXELS = 250
MAX_SIDE = 65_535
"""A JPEG's own limit. Far beyond it, a thin image's rows cost more than its pixels."""
MAX_DRAFT_PIXELS = 32_000_000
"""A larger JPEG is always shrunk while it is decoded."""

# For the decoded image and its copy in RGB. Any other mode takes two images of four bytes.
_BYTES_IN_MODE = {"RGB": 4, "CMYK": 4, "1": 6, "L": 6, "P": 6, "I": 12}
_BITS_PER_SAMPLE, _ORIENTATION, _ROWS_PER_STRIP, _TILE_LENGTH = 258, 274, 278, 323
_START_OF_SCAN = b"\xff\xda"


def check_length(length: int, file_format: Format) -> None:
    limit = MAX_FILE_BYTES // _copies_of_file(file_format)
    if length > limit:
        raise PhotoError(f"the file is larger than the limit of {limit >> 20} MB for {file_format.name}")


def check_pixels(image: Image.Image, file: BinaryIO, length: int, file_format: Format) -> None:
    if max(image.size) > MAX_SIDE:
        raise PhotoError(f"a side of the image is longer than the limit of {MAX_SIDE:,} pixels")
    memory = MAX_MEMORY_BYTES - length * _copies_of_file(file_format)
    limit = min(MAX_MEGAPIXELS, int(memory / _bytes_per_pixel(image, file, file_format) / 1e6))
    if image.width * image.height > limit * 1e6:
        raise PhotoError(
            f"the image is larger than the limit of {limit} megapixels for such a {file_format.name} file; "
            "save it smaller"
        )


def _copies_of_file(file_format: Format) -> int:
    """These two are read whole and then copied. Any other file may be mostly metadata, which is kept."""
    return 2 if file_format in (HEIC, WEBP) else 1


def _bytes_per_pixel(image: Image.Image, file: BinaryIO, file_format: Format) -> float:
    decoded = _BYTES_IN_MODE.get(image.mode, 8)
    if file_format is JPEG:
        # In one scan it can be shrunk by 8 as it is decoded. Else all its coefficients are held first.
        return decoded / 8**2 if _is_one_scan(image, file) else decoded + 2 * _samples_per_pixel(image)
    if file_format is TIFF:
        return decoded + _tiff_buffers(image)
    if file_format is HEIC:
        as_phones_write = image.info.get("tiling") and image.info.get("chroma") == 420
        light = as_phones_write or image.info.get("bit_depth", 8) <= 8
        return (9 if light else 15) + (4 if image.mode == "RGBA" else 0)
    return 16 if file_format is WEBP else decoded


def _is_one_scan(jpeg: Image.Image, file: BinaryIO) -> bool:
    """False if it is progressive, or if its first scan lacks a channel."""
    if jpeg.info.get("progressive"):
        return False
    file.seek(2)
    while (segment := file.read(5)).startswith(b"\xff") and len(segment) == 5:
        if segment.startswith(_START_OF_SCAN):
            return segment[4] == len(jpeg.getbands())
        file.seek(int.from_bytes(segment[2:4]) - 3, os.SEEK_CUR)
    return True


def _samples_per_pixel(jpeg: Image.Image) -> float:
    from PIL.JpegImagePlugin import get_sampling

    halved_colours = {1: 2.0, 2: 1.5}  # 4:2:2 and 4:2:0
    return halved_colours.get(get_sampling(cast("JpegImageFile", jpeg)), len(jpeg.getbands()))


def _tiff_buffers(tiff: Image.Image) -> int:
    """Bytes a pixel for the strip that is being unpacked, and for the copy that Pillow turns upright."""
    tags = tiff.getexif()
    rows = min(tags.get(_TILE_LENGTH) or tags.get(_ROWS_PER_STRIP, tiff.height), tiff.height)
    bits = tags.get(_BITS_PER_SAMPLE, 1)
    depth = max(4, sum(bits) / 8) if isinstance(bits, tuple) else bits / 8
    strip = 0 if tiff.info.get("compression") == "raw" else math.ceil(depth * rows / tiff.height)
    return strip + (0 if tags.get(_ORIENTATION, 1) == 1 else 4)
