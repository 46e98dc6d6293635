"""Three ways to change the size of an image. Each gives whole grey levels."""

from dermwave_export.definition.arrays import (
    Array,
    either,
    for_each,
    iterate,
    length,
    namespace,
    real,
    rounded,
    single,
    whole,
)
from dermwave_export.definition.lines import rows_at, separably, weighed, windows

_SHARES = 128
"""A new line is a weighted mean of old ones, with weights in 128ths."""
_STRIP_PIXELS = 2**19
"""A large photo is shrunk in strips of about this size, so that it is never all held as floats."""


def as_planes(photo: Array) -> Array:
    """`[row, column, channel]` as `[channel, row, column]`."""
    return namespace(photo).permute_dims(photo, (2, 0, 1))


def block_means(photo: Array, box: Array, side: Array) -> Array:
    """The box of a photo, as the rounded means of blocks of `side` x `side`. The last ones may be smaller.

    As in Pillow's `reduce`, the sum of a whole block of 3x3 or 5x5 counts for one less.
    """
    xp = namespace(photo)
    left, top, right, bottom = (box[index] for index in range(4))
    columns = xp.arange(left, right, side)[:, None] + xp.arange(side)
    height = xp.ceil(real(bottom - top) / real(side))
    at_once = whole(xp.minimum(xp.ceil(_STRIP_PIXELS / real(side * length(photo, 1))), height))

    def strip(number: Array) -> Array:
        rows = top + side * (at_once * number + xp.arange(at_once))[:, None] + xp.arange(side)
        pixels = xp.take(photo, xp.minimum(rows, bottom - 1), axis=0)
        sums = weighed(xp.reshape(pixels, (at_once, side, -1)), rows < bottom)
        sums = weighed(rows_at(xp.reshape(sums.mT, (-1, 3 * at_once)), columns), columns < right)
        widths, heights = xp.sum(single(columns < right), axis=1), xp.sum(single(rows < bottom), axis=1)
        counts = xp.clip(widths[:, None, None] * heights, min=1.0)
        shortfall = single((counts == single(side * side)) & ((side == 3) | (side == 5)))
        means = rounded((xp.reshape(sums, (-1, 3, at_once)) - shortfall) / counts)
        return xp.permute_dims(xp.astype(means, xp.uint8), (2, 0, 1))

    strips = for_each(whole(xp.ceil(height / real(at_once))), strip)
    return xp.reshape(strips, (-1, length(columns, 0), 3))[: whole(height), ...]


def resize(planes: Array, width: Array, height: Array) -> Array:
    """Area averages to shrink, and linear interpolation to enlarge: first the rows, then the columns."""
    return _resize_rows(_resize_rows(planes, height).mT, width).mT


def _resize_rows(planes: Array, new: Array) -> Array:
    """A new row is the mean over a box about its centre, as thick as an old or a new row, if that is more."""
    xp = namespace(planes)
    old = real(length(planes, -2))
    # In units that make all of them whole: an old row is 2 * new thick, and a new one 2 * old.
    thickness = 2 * xp.maximum(old, new)
    start = ((2 * xp.arange(new, dtype=xp.float64) + 1) * old - thickness / 2)[:, None]
    edges = xp.floor(start / (2 * new)) + xp.arange(xp.floor(old / new) + 3, dtype=xp.float64)
    covered = xp.clip(rounded(_SHARES * (2 * new * edges - start) / thickness), 0, _SHARES)
    shares = (covered[:, 1:] - covered[:, :-1]) / _SHARES
    return rounded(weighed(rows_at(planes, xp.astype(edges[:, :-1], xp.int64)), shares))


def approximate(planes: Array, width: Array, height: Array) -> Array:
    """Scales so that the result is equally sharp whatever size the photo came in.

    Blocks of 2x2 are averaged while the width allows it, as a JPEG's decoder would. `_resample_rows` does the
    rest: first the rows, then the columns.
    """
    xp = namespace(planes)

    def is_twice_as_wide(planes: Array) -> Array:
        return real(length(planes, -1)) >= 2 * width

    def halve(planes: Array, _: Array) -> tuple[Array, Array]:
        means = separably(lambda rows: weighed(windows(rows, (0, 1), step=2), (0.5, 0.5)), planes)
        return xp.astype(rounded(means), planes.dtype), is_twice_as_wide(means)

    small = either(is_twice_as_wide(planes), lambda: iterate(planes, halve), lambda: planes)
    return _resample_rows(_resample_rows(small, height).mT, width).mT


def _resample_rows(planes: Array, new: Array) -> Array:
    """The running sum of the old rows is interpolated by a cubic. A new row is its rise from edge to edge.

    Plain area averages would blur 300 lines into 284, and leave 568 sharp. A new row draws on five old ones.
    """
    xp = namespace(planes)
    old = xp.clip(real(length(planes, -2)), min=5.0)
    edges = (xp.arange(new + 1, dtype=xp.float64) * (old / new))[:, None]
    start, end = edges[:-1, :], edges[1:, :]
    rows = xp.clip(xp.floor(start) - 1, 0.0, old - 5) + xp.arange(5, dtype=xp.float64)
    later = rows[:, 1:]
    from_here_on = xp.round((_cubic_hinge(end - later) - _cubic_hinge(start - later)) * (_SHARES * new / old))
    from_here_on = xp.concat([xp.full_like(start, _SHARES), from_here_on, xp.zeros_like(start)], axis=1)
    shares = (from_here_on[:, :-1] - from_here_on[:, 1:]) / _SHARES
    return xp.clip(rounded(weighed(rows_at(planes, whole(rows)), shares)), 0.0, 255.0)


def _cubic_hinge(x: Array) -> Array:
    """max(x, 0), as the cubic through its four nearest whole points gives it."""
    xp = namespace(x)
    near = xp.clip(xp.abs(x), max=1.0)
    return xp.clip(x, min=0.0) - near * (1 - near) * (2 - near) / 6
