"""A mark of what a photo looks like, which outlasts resizing and saving again.

It is the signs of 64 cosine coefficients of a thumbnail's detail: too little to rebuild the photo from.
Released models hold these marks, so one that is made in another way needs another prefix.
"""

import base64
import re
from collections.abc import Iterable
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.fft import dctn
from scipy.ndimage import gaussian_filter, minimum_filter

from dermwave.errors import PhotoError
from dermwave.imaging import decode
from dermwave_train.arrays import Floats
from dermwave_train.data.hamming import Codes, near_pairs

PREFIX = "~"
_MARK = re.compile(PREFIX + r"[A-Za-z0-9+/]{11}")
_SIDE = 32
_LEAST_LONG_SIDE = 128
"""Under half of what can be judged: a smaller picture is an icon, which no model is trained or tested on."""
_LEAST_DECODED_SIDE = 40
"""A little over the thumbnail's, so that resampling hides a JPEG's blocks."""
_BLACK, _LIT = 20, 60
"""Grey levels. Fading between them more than halved false matches among 815 photos in a black surround."""
_BLUR = gaussian_filter(np.eye(_SIDE), (1.5, 0))
"""Of widths from 1 to 3 pixels, narrower missed more copies, and wider matched more strangers."""
_LOWEST_FREQUENCY = 6
"""On 22,582 photos, 0 matched more strangers, and 9 missed three times as many small, coarse JPEG copies."""
_LEAST_DETAIL = 0.1
"""Of the median coefficient. The plainest of 22,582 photos has 0.17."""


def _frequencies() -> NDArray[np.intp]:
    """The rows and columns of 32 coefficients, and then of their transposes.

    Those that are even both ways are passed over, as every centred mole has much the same.
    """
    pairs = [(u, v) for u, v in combinations(range(1, _SIDE), 2) if u % 2 or v % 2]
    high_enough = [(u, v) for u, v in pairs if u * u + v * v >= _LOWEST_FREQUENCY**2]
    lowest = sorted(high_enough, key=lambda pair: pair[0] ** 2 + pair[1] ** 2)[:32]
    return np.array(lowest + [(v, u) for u, v in lowest]).T


_ROWS, _COLUMNS = _frequencies()


def perceptual_mark(image: Image.Image) -> str | None:
    """Of an image that is not yet decoded. None if it is tiny, featureless or damaged."""
    if max(image.size) < _LEAST_LONG_SIDE:
        return None
    try:
        thumbnail = _thumbnail(image)
    except PhotoError:
        return None  # Whatever measures the photo says what is wrong with it.
    coefficients = dctn(_detail(thumbnail), norm="ortho")[_ROWS, _COLUMNS]
    if np.median(np.abs(coefficients)) < _LEAST_DETAIL:
        return None
    return PREFIX + base64.b64encode(np.packbits(coefficients > 0).tobytes()).decode().rstrip("=")


def _thumbnail(image: Image.Image) -> Floats:
    """As stored: marks match in every orientation, so what EXIF says makes no difference."""
    width, height = image.size
    with decode.reading():
        factor = decode.shrink_while_decoding(image, min(width, height) // _LEAST_DECODED_SIDE)
        decode.load_whole(image)
        grey = decode.to_8_bits(image).convert("L").convert("F")
    without_padding = (0, 0, width / factor, height / factor)
    return np.asarray(grey.resize((_SIDE, _SIDE), Image.Resampling.LANCZOS, without_padding), np.float64)


def _detail(grey: Floats) -> Floats:
    """At even contrast, so that neither a mole's outline nor a dermatoscope's black rim drowns the rest."""
    lit = minimum_filter(np.clip((grey - _BLACK) / (_LIT - _BLACK), 0, 1), 3)
    local_mean = _blurred(grey * lit) / (_blurred(lit) + 1e-3)
    detail: Floats = (grey - local_mean) * lit
    return detail / np.sqrt(_blurred(detail**2) + 1)  # Less than one grey level is noise.


def _blurred(plane: Floats) -> Floats:
    return np.asarray(_BLUR @ plane @ _BLUR.T)


def matching_marks(asked: Iterable[str], known: Iterable[str]) -> set[tuple[str, str]]:
    """Each asked and known perceptual mark of one picture, however it is flipped or turned.

    Fingerprints of other kinds are passed over.
    """
    queries, marks = (list(filter(_MARK.fullmatch, set(tokens))) for tokens in (asked, known))
    turned = _in_every_orientation(_bits(queries))
    pairs = near_pairs(_codes(turned), _codes(_bits(marks)))
    return {(queries[query % len(queries)], marks[mark]) for query, mark in pairs}


def _bits(marks: list[str]) -> NDArray[np.uint8]:
    packed = b"".join(base64.b64decode(mark[1:] + "=") for mark in marks)
    return np.unpackbits(np.frombuffer(packed, np.uint8)).reshape(-1, 64)


def _in_every_orientation(bits: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Transposing a picture swaps its mark's halves, and flipping it negates the odd frequencies."""
    flips = [((down * _ROWS + across * _COLUMNS) % 2).astype(np.uint8) for down, across in np.ndindex(2, 2)]
    return np.concatenate([each ^ flip for each, flip in product((bits, np.roll(bits, 32, axis=1)), flips)])


def _codes(bits: NDArray[np.uint8]) -> Codes:
    return np.packbits(bits, axis=1).view(np.uint64).ravel()
