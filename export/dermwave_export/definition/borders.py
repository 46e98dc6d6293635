"""Finds the photo inside a frame, letterbox bars or a caption strip.

A box is `[left, top, right, bottom]` in pixels, and sides are numbered in that order. A side has a band if
its outermost line is plain, and that line's colour ends in a straight edge. Colours and their distances are
in grey levels. The limits were set by hand, with `dermwave_bench.experiments.borders`.
"""

from dermwave_export.definition.arrays import (
    Array,
    either,
    for_each,
    iterate,
    length,
    namespace,
    real,
    single,
    whole,
)
from dermwave_export.definition.maps import running_maximum
from dermwave_export.definition.scaling import as_planes

_SAMPLES = 64
_INWARDS = ((1, 0), (0, 1), (-1, 0), (0, -1))
"""The step in (x, y) that leads into the box from each side."""


def photo_box(photo: Array) -> Array:
    """Peels up to four bands off each side. Less than 2% of a side is kept, as is all of a tiny photo."""
    xp = namespace(photo)
    width, height = length(photo, 1), length(photo, 0)
    all_of_it = xp.stack([width, height, width, height]) * xp.asarray([0, 0, 1, 1])

    def peel(box: Array, turn: Array) -> tuple[Array, Array]:
        depths = for_each(length(box, 0), lambda side: _depth_at(photo, box, side))
        inner = box + depths * xp.asarray([1, 1, -1, -1])
        has_shrunk = xp.any(depths > 0) & xp.all(inner[2:] > inner[:2])
        return xp.where(has_shrunk, inner, box), has_shrunk & (turn < 3)

    box = either(xp.minimum(width, height) < _SAMPLES, lambda: all_of_it, lambda: iterate(all_of_it, peel))
    is_thick = real(xp.abs(box - all_of_it)) >= 0.02 * real(xp.stack([width, height, width, height]))
    return xp.where(is_thick, box, all_of_it)


def _depth_at(photo: Array, box: Array, side: Array) -> Array:
    xp = namespace(photo)
    inwards = xp.take(xp.asarray(_INWARDS), side, axis=0)
    size, corner = box[2:] - box[:2], xp.where(inwards < 0, box[2:] - 1, box[:2])

    def sample(depths: Array, count: int) -> Array:
        """`[channel, line, sample]`, evenly spread along the lines at these depths."""
        along = whole(real(size * (1 - xp.abs(inwards))) * ((real(xp.arange(count)) + 0.5) / count)[:, None])
        strides = xp.stack([xp.asarray(1), length(photo, 1)])
        places = xp.sum((corner + along) * strides, axis=1) + depths[:, None] * xp.sum(inwards * strides)
        return single(as_planes(xp.take(xp.reshape(photo, (-1, 3)), places, axis=0)))

    return either(
        is_plain(sample(xp.arange(1), 12)[:, 0, :]),
        lambda: band_depth(sample(xp.arange(xp.sum(size * xp.abs(inwards))), _SAMPLES)),
        lambda: xp.asarray(0),
    )


def is_plain(edge: Array) -> Array:
    """Whether R+G+B of 12 samples spreads by 36 at most, leaving out three at each end.

    Smooth skin is nearly that plain. So if the middle sample's R-G is from 6 to 99, as skin's is, the limit
    is 15, and only one is left out at each end.
    """
    xp = namespace(edge)
    brightness, redness = xp.sort(xp.sum(edge, axis=0)), edge[0, 6] - edge[1, 6]
    is_skin_coloured = (redness >= 6) & (redness <= 99)
    return xp.where(
        is_skin_coloured, brightness[10] - brightness[1] <= 15, brightness[8] - brightness[3] <= 36
    )


def band_depth(lines: Array) -> Array:
    """How many of `lines[channel, line, sample]` belong to a band of the first one's median colour.

    A sample's distance from it is that of its furthest channel. A line's is the mean of those, each capped
    at 64 so that black text weighs no more than skin. Half of all distance lies before the middle line, so
    that line is in the photo.
    """
    xp = namespace(lines)
    colour = xp.sort(lines[:, 0, :], axis=1)[:, _SAMPLES // 2]
    distances = xp.max(xp.abs(lines - colour[:, None, None]), axis=0)
    profile = real(xp.mean(xp.clip(distances, max=64.0), axis=1))
    middle = xp.sum(whole(xp.cumulative_sum(profile) < xp.sum(profile) / 2))
    return either(
        (middle > 0) & (middle < length(lines, 1) - 3),
        lambda: xp.maximum(
            straight_edge(distances, profile[: middle + 2]), black_depth(lines[:, :middle, :], colour)
        ),
        lambda: xp.asarray(0),
    )


def black_depth(lines: Array, colour: Array) -> Array:
    """A black band, with no channel above 32, needs no straight edge: it ends with the last black line."""
    xp = namespace(lines)
    is_black = (xp.max(xp.max(lines, axis=0), axis=1) <= 32) & (xp.max(colour) <= 32)
    return xp.max(whole(is_black) * (xp.arange(length(lines, 1)) + 1))


def straight_edge(distances: Array, profile: Array) -> Array:
    """The photo's first line, or 0 if the band's colour only fades.

    A caption's text stands out for some lines only, and the photo for good. So the three highest rises of
    the profile's lasting minimum are tried in turn. An edge's first two lines are left to the band if they
    are blended with it: under 85% as distant as the third.
    """
    xp = namespace(distances)
    lasting = -xp.flip(running_maximum(-xp.flip(profile)))
    firsts = xp.argsort(lasting[:-1] - lasting[1:], stable=True)[:3] + 1
    is_edge = ends_band(distances, firsts)
    first = xp.take(firsts, xp.argmax(single(is_edge)))
    levels = real(xp.mean(distances[first : first + 3, :], axis=1))
    return xp.where(xp.any(is_edge), first + xp.sum(whole(levels[:2] < 0.85 * levels[2])), 0)


def ends_band(distances: Array, firsts: Array) -> Array:
    """For each of these lines, whether a flat band ends there in a straight edge.

    Straight: from two lines before it to one after, the distance doubles and gains 10, along more than a
    quarter of the line and half of the photo's width. Flat: more than 40% of the band is within noise, which
    is 5 or, for JPEG's ringing, a sixteenth of the step. A band of up to 16 lines is all ringing, and passes.
    """
    xp = namespace(distances)
    before, after = (xp.take(distances, xp.clip(firsts + step, min=0), axis=0) for step in (-2, 1))
    stepping = xp.mean(single(after >= 2 * before + 10), axis=1)
    photo_width = xp.max(xp.mean(single(distances >= xp.mean(distances[0, :]) + 10), axis=1))
    is_straight = (stepping > 0.25) & (stepping > 0.5 * photo_width)

    noise = xp.clip(xp.mean(after, axis=1) / 16, min=5.0)
    deepest = xp.max(firsts)
    quiet = real(xp.mean(single(distances[:deepest, :] <= noise[:, None, None]), axis=2))
    in_band = real(xp.arange(deepest) < firsts[:, None])
    is_flat = xp.sum(quiet * in_band, axis=1) / real(firsts) > 0.4
    return is_straight & (is_flat | (firsts <= 16))
