"""Scales pixels to a frame's first approximation: half its size, as a JPEG decoder can give it directly.

The result must not depend on the size that the photo came in. Plain area averaging blurs 300 columns
into 284 and leaves 568 sharp, which would move every measure of fine texture. So the running sum of the
old pixels is interpolated by a cubic, and each new pixel is its difference from one edge to the next.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from dermwave._native import resampling

_SHARE_UNIT = 128
_TAPS = 5


def approximate(pixels: NDArray[np.uint8], size: tuple[int, int]) -> NDArray[np.uint8]:
    """RGB of this width and height, from landscape RGB or RGBX pixels."""
    (width, height), pixels = size, np.ascontiguousarray(pixels)
    while pixels.shape[1] >= 2 * width:  # As the decoder would have, had it been a JPEG.
        pixels = resampling.halve_pixels(pixels)
    lacking = [max(0, least - side) for least, side in zip((_TAPS, _TAPS, 4), pixels.shape, strict=True)]
    if any(lacking):
        pixels = np.pad(pixels, [(0, count) for count in lacking], "edge")
    old_height, old_width, _ = pixels.shape
    columns = None if old_width == width else _filters(old_width, width)
    result: NDArray[np.uint8] = resampling.remap(pixels, _filters(old_height, height), columns)
    return result


@lru_cache(maxsize=16)
def _filters(lines: int, count: int) -> tuple[NDArray[np.intc], NDArray[np.int16]]:
    """For each of `count` new lines: the first old line that it takes from, and the shares."""
    edges = np.arange(count + 1) * (lines / count)
    start, end = edges[:-1, None], edges[1:, None]
    first = (np.floor(edges[:-1]) - 1).clip(0, lines - _TAPS)
    # Lines past an edge repeat the last one, so the outer two take what the running total leaves.
    bounds = first[:, None] + np.arange(1, _TAPS)
    inner = (_ramp(end - bounds) - _ramp(start - bounds)) * (_SHARE_UNIT * count / lines)
    beyond = np.column_stack([np.full(count, _SHARE_UNIT), np.rint(inner), np.zeros(count)])
    return first.astype(np.intc), (-np.diff(beyond)).astype(np.int16)


def _ramp(x: NDArray[np.float64]) -> NDArray[np.float64]:
    """max(x, 0), as the cubic through its four nearest whole points gives it."""
    near = np.abs(x).clip(0, 1)
    return np.asarray(np.maximum(x, 0) - near * (1 - near) * (2 - near) / 6)
