"""A photo becomes a frame: without its borders, landscape, and as large as fits in 568x426 pixels."""

from typing import NamedTuple

from dermwave_export.definition.arrays import Array, either, iterate, length, namespace, real, whole
from dermwave_export.definition.borders import photo_box
from dermwave_export.definition.scaling import approximate, as_planes, block_means, resize

WIDTH, HEIGHT = 568, 426


class Frame(NamedTuple):
    planes: Array
    """Red, green and blue, in grey levels."""
    enlargement: Array
    """The factor by which the photo is scaled to fit 568x426."""
    has_few_colours: Array


def whole_frame(photo: Array) -> Frame:
    """For the `paper` features. Block means first shrink the photo to no less than twice the frame's size.

    The frame's margins are rounded to even widths, so that a mirrored photo gives a mirrored frame.
    """
    xp = namespace(photo)
    box = photo_box(photo)
    long, short = _sides(box)
    scale = _scale_to_fit(long, short)
    width, height = (
        xp.clip(room - 2 * xp.round((room - side * scale) / 2), min=2.0)
        for room, side in ((WIDTH, long), (HEIGHT, short))
    )
    picture = _landscape(photo, box, whole(0.5 / scale))
    return Frame(resize(as_planes(picture), width, height), scale, _had_few_colours(photo, box, picture))


def half_frame(photo: Array) -> Frame:
    """For the `lesion` features: half the frame's size, 284x212 for a 4:3 photo.

    Block means first shrink the photo by a power of two, to no less than twice that size.
    """
    xp = namespace(photo)
    box = photo_box(photo)
    long, short = _sides(box)
    width, height = _half_size(long, short)
    powers = xp.asarray([2.0**exponent for exponent in range(16)])
    factor = xp.max(xp.where(2 * powers <= xp.minimum(long / width, short / height), powers, 1.0))
    picture = _landscape(photo, box, whole(factor))
    planes = approximate(as_planes(picture), width, height)
    return Frame(planes, _scale_to_fit(long, short), _had_few_colours(photo, box, picture))


def half_of(frame: Frame) -> Frame:
    """The half frame of a whole one. The rules and the gate read it, whatever a model's own features are."""
    size = _half_size(real(length(frame.planes, 2)), real(length(frame.planes, 1)))
    return frame._replace(planes=approximate(frame.planes, *size))


def _sides(box: Array) -> tuple[Array, Array]:
    """The longer and the shorter."""
    xp = namespace(box)
    size = real(box[2:] - box[:2])
    return xp.max(size), xp.min(size)


def _scale_to_fit(long: Array, short: Array) -> Array:
    return namespace(long).minimum(WIDTH / long, HEIGHT / short)


def _half_size(long: Array, short: Array) -> tuple[Array, Array]:
    """Each side is rounded to whole cells of four pixels."""
    xp = namespace(long)
    scale = _scale_to_fit(long, short) / 2
    width, height = (4 * xp.clip(xp.round(side * scale / 4), min=1.0) for side in (long, short))
    return width, height


def _landscape(photo: Array, box: Array, factor: Array) -> Array:
    """The box, shrunk by a whole factor. If it is portrait, it gets a quarter turn anticlockwise."""
    xp = namespace(photo)
    upright = either(
        factor > 1,
        lambda: block_means(photo, box, factor),
        lambda: photo[box[1] : box[3], box[0] : box[2], :],
    )
    return either(
        length(upright, 0) > length(upright, 1),
        lambda: xp.flip(xp.permute_dims(upright, (1, 0, 2)), axis=0),
        lambda: upright,
    )


def _had_few_colours(photo: Array, box: Array, picture: Array) -> Array:
    """A border or a caption may add a few colours to a palette's, so what it held is counted too."""
    xp = namespace(photo)
    is_cropped = xp.any(box[2:] - box[:2] < xp.stack([length(photo, 1), length(photo, 0)]))
    return has_few_colours(photo) | either(is_cropped, lambda: has_few_colours(picture), lambda: is_cropped)


def has_few_colours(photo: Array) -> Array:
    """Whether it has 256 at most. Rows are counted from the middle, and a real photo needs one or two."""
    xp = namespace(photo)
    height = length(photo, 0)

    def colours_in(turn: Array) -> Array:
        row = xp.take(photo, (whole(real(height) / 2) + turn) % height, axis=0)
        return xp.sum(whole(row) * xp.asarray([1 << 16, 1 << 8, 1]), axis=1)

    def add_row(seen: Array, turn: Array) -> tuple[Array, Array]:
        seen = xp.unique_values(xp.concat([seen, colours_in(turn)]))
        return seen, (length(seen, 0) <= 256) & (turn + 1 < height)

    return length(iterate(colours_in(xp.asarray(0))[:1], add_row), 0) <= 256
