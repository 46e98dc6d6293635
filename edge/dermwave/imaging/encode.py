"""Pixels as the content of an image file."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image


def encode(rgb: NDArray[np.uint8], image_format: str, quality: int = 95) -> bytes:
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, image_format, quality=quality, compress_level=1)
    return file.getvalue()
