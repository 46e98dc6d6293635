"""Pixels as the content of an image file."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image


def encode(rgb: NDArray[np.uint8], image_format: str) -> bytes:
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, image_format, quality=95, compress_level=1)
    return file.getvalue()
