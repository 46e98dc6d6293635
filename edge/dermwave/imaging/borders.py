"""Finds the photo inside a frame, letterbox bars or a caption strip.

A side has a band if its outermost line is plain, and that line's colour ends in a straight edge. Black
lines need no such edge, so that those beyond a round field go too. Overexposed or smooth skin can be
plain, but it fades out. Bands are peeled in rounds, as one may lie inside another.

`python -m dermwave_bench.experiments.borders` measures what a change to a constant here does.
"""

import math
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dermwave._native.pixels import distances_from
from dermwave.imaging.decode import as_rgbx

Pixel: TypeAlias = tuple[int, ...] | list[int]

THINNEST_BAND = 0.02
"""As a share of the side. Scanners and cameras leave thinner ones on many photos."""
_ROUNDS = 4
_EDGE_SAMPLES = 12
_LINE_SAMPLES = 64
# A plain edge: how many samples may stray at each end, and the spread of R+G+B among the rest.
_PLAIN = (3, 36)  # Allows for noise, and for the ringing of a caption's text at JPEG quality 70.
_PLAIN_IF_SKIN_COLOURED = (1, 15)  # At 30, a fifth of HAM10000 would be searched in vain.
_SKIN_REDNESS = range(6, 100)  # Red less green, at the edges of nearly all of HAM10000.
BLACK = 32  # Above the glow around the round fields of BCN20000, below their vignettes.
_NOISE = 5  # The median distance that noise of 4 grey levels gives.
_RINGING, _JPEG_BLOCK = 1 / 16, 16  # The ringing at JPEG quality 70, as a share of a contrast, and its reach.
_FLAT = 0.4  # A caption's text and its ringing leave more of a strip than this.
_EDGES_TRIED = 3  # The highest edge may be that of a band further in.
_FAR = 64  # Distances are capped here, so that black text weighs no more than skin does.
_STEP = 10  # Above the steps between the JPEG blocks of smooth skin.
_STRAIGHT = 0.5  # The edge of a round lesion reaches about 0.3 of its width within two lines.
_SHORTEST_EDGE = 0.25  # Of the line. A small lesion on smooth skin can have a straight edge.
_BLENDED = 0.85  # Neighbouring lines of a photo are nearer to each other than this.


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def size(self) -> tuple[int, int]:
        return self.right - self.left, self.bottom - self.top


def has_plain_edge(rgb: NDArray[np.uint8]) -> bool:
    """If not, `photo_box` would find no border, and the array need not become an image."""
    columns, rows = _edge_indices(rgb.shape[1], rgb.shape[0])
    return any(map(_is_plain, rgb[rows, columns].tolist()))


def photo_box(image: Image.Image) -> Box:
    """The part of an RGB or CMYK image that lies inside its borders: all of it, if it has none."""
    whole = box = Box(0, 0, *image.size)
    if min(image.size) < _LINE_SAMPLES:  # Too small to judge, and its samples would outgrow it.
        return whole
    for _ in range(_ROUNDS):
        outer, box = box, _peel(image, box)
        if box == outer:
            break
    if box == whole:
        return whole
    sides = zip(box, whole, image.size * 2, strict=True)
    return Box(*(new if abs(new - old) >= THINNEST_BAND * length else old for new, old, length in sides))


def _peel(image: Image.Image, box: Box) -> Box:
    """The box without the outermost band of each side."""
    pixels = image.load()
    assert pixels is not None
    depths = [0, 0, 0, 0]
    for side, points in enumerate(_edge_points(box)):
        edge: list[Pixel] = [pixels[point] for point in points]  # type: ignore[misc]  # No mode here is grey.
        if _is_plain(edge):
            depths[side] = _band_depth(_lines_from(side, image, box))
    left, top, right, bottom = depths
    inner = Box(box.left + left, box.top + top, box.right - right, box.bottom - bottom)
    return inner if min(inner.size) > 0 else box


@lru_cache(maxsize=8)
def _edge_points(box: Box) -> list[list[tuple[int, int]]]:
    """Evenly spread (x, y) on the outermost line of each side, in the order of a Box."""
    xs, ys = (
        [start + length * (2 * sample + 1) // (2 * _EDGE_SAMPLES) for sample in range(_EDGE_SAMPLES)]
        for start, length in zip(box[:2], box.size, strict=True)
    )
    return [
        [(box.left, y) for y in ys],
        [(x, box.top) for x in xs],
        [(box.right - 1, y) for y in ys],
        [(x, box.bottom - 1) for x in xs],
    ]


@lru_cache(maxsize=8)
def _edge_indices(width: int, height: int) -> tuple[NDArray[np.intp], ...]:
    return tuple(np.moveaxis(np.array(_edge_points(Box(0, 0, width, height))), 2, 0).copy())


def _is_plain(edge: list[Pixel]) -> bool:
    brightness = sorted(map(sum, edge))
    red, green = edge[_EDGE_SAMPLES // 2][:2]
    strays, spread = _PLAIN_IF_SKIN_COLOURED if red - green in _SKIN_REDNESS else _PLAIN
    return brightness[-1 - strays] - brightness[strays] <= spread


def _lines_from(side: int, image: Image.Image, box: Box) -> NDArray[np.uint8]:
    """Samples of every line parallel to a side, from that side inwards: [line, sample, RGBX]."""
    (width, height), is_row = box.size, side % 2
    size = (_LINE_SAMPLES, height) if is_row else (width, _LINE_SAMPLES)
    samples = as_rgbx(image.resize(size, Image.Resampling.NEAREST, box).convert("RGB")).view(np.uint32)
    lines = samples if is_row else samples.swapaxes(0, 1)
    return np.ascontiguousarray(lines if side < 2 else lines[::-1]).view(np.uint8)


def _band_depth(lines: NDArray[np.uint8]) -> int:
    """How many of the first lines belong to a band of the first one's colour."""
    colour = tuple(np.sort(lines[0, :, :3], axis=0)[_LINE_SAMPLES // 2].tolist())
    distances, sums, brightest = distances_from(lines, colour, _FAR)
    profile = sums / _LINE_SAMPLES
    # Half of all that differs from the band lies before this line, so it is in the photo.
    middle = int(np.searchsorted(profile.cumsum(), profile.sum() / 2))
    if not 0 < middle < len(profile) - 3:
        return 0
    depth = _straight_edge(distances, profile[: middle + 2])
    if max(colour) <= BLACK:
        (black_lines,) = np.nonzero(brightest[:middle] <= BLACK)
        depth = max(depth, int(black_lines.max(initial=-1)) + 1)
    return depth


def _straight_edge(distances: NDArray[np.uint8], profile: NDArray[np.float64]) -> int:
    """The photo's first line, or 0 if the band's colour only fades. `profile` ends inside the photo."""
    # A caption's text stands out for some lines only, and the photo for good.
    lasting = np.minimum.accumulate(profile[::-1])[::-1]
    rises = np.diff(lasting)
    for first in (np.argsort(-rises, kind="stable")[:_EDGES_TRIED] + 1).tolist():
        if _ends_band(distances, first):
            levels = distances[first : first + 3].mean(axis=1)
            return int(first + (levels[:2] < _BLENDED * levels[2]).sum())
    return 0


def _ends_band(distances: NDArray[np.uint8], first: int) -> bool:
    """Whether the lines before this one are mostly of one colour, which stops here along a straight edge."""
    # JPEG and resizing smear an edge over the line on each side of it.
    before, after = distances[[max(first - 2, 0), first + 1]].astype(int)
    stepping = np.count_nonzero(after >= 2 * before + _STEP) / _LINE_SAMPLES
    if stepping <= _SHORTEST_EDGE or stepping <= _STRAIGHT * _photo_width(distances):
        return False
    # Smooth skin can end at a ruler. A band is flatter, unless it is too thin to be clear of ringing.
    noise = max(_NOISE, _RINGING * after.mean())
    return first <= _JPEG_BLOCK or bool((distances[:first] <= math.floor(noise)).mean() > _FLAT)


def _photo_width(distances: NDArray[np.uint8]) -> float:
    """The largest share of any line that stands out from the band."""
    stands_out = distances >= math.ceil(distances[0].mean() + _STEP)  # With a whole number it stays in bytes.
    return float(stands_out.sum(axis=1, dtype=np.uint8).max() / _LINE_SAMPLES)
