"""Operations on maps: arrays with a value for each cell of the grid. Lengths are in cells."""

from dermwave_export.definition.arrays import (
    Array,
    histogram,
    iterate,
    length,
    namespace,
    single,
    whole,
)
from dermwave_export.definition.lines import neighbours, separably, weighed, windows


def positive(values: Array) -> Array:
    """max(x, 0)"""
    return namespace(values).clip(values, min=0.0)


def ramp(values: Array, start: Array | float, end: Array | float) -> Array:
    """A soft threshold: 0 up to `start`, 1 from `end`, and straight between. Hard ones make scores jump."""
    return namespace(values).clip((values - start) / (end - start), 0.0, 1.0)


def mean(values: Array, weights: Array) -> Array:
    """sum(w x) / sum(w)"""
    xp = namespace(values)
    return xp.sum(values * weights) / (xp.sum(weights) + 1e-9)


def offsets(weights: Array) -> tuple[Array, Array]:
    """Each cell's distance from the centre of mass, across and down."""
    xp = namespace(weights)
    x, y = single(xp.arange(length(weights, 1)))[None, :], single(xp.arange(length(weights, 0)))[:, None]
    return x - mean(x, weights), y - mean(y, weights)


def quantile(values: Array, weights: Array, share: float) -> Array:
    """The value below which this share of the weight lies, from a histogram of -4 to 4 in steps of 1/128.

    A bin's weight is spread evenly over it.
    """
    xp = namespace(values)
    bins = whole(xp.clip(128 * values + 512, 0.0, 1023.0))
    masses = histogram(xp.reshape(bins, (-1,)), xp.reshape(weights, (-1,)), 1024)
    masses = xp.astype(masses, xp.float64)
    before = xp.cumulative_sum(masses) - masses
    bins_below = xp.sum(xp.clip((share * xp.sum(masses) - before) / (masses + 1e-30), 0.0, 1.0))
    return single((bins_below - 512) / 128)


def blur(values: Array, sigma: Array | float) -> Array:
    """A Gaussian blur, exp(-k^2 / 2 sigma^2) for |k| up to floor(2.5 sigma) + 1, with the edges repeated."""
    xp = namespace(values)
    sigma = xp.asarray(sigma, dtype=xp.float32)
    reach = whole(2.5 * sigma) + 1
    taps = xp.arange(-reach, reach + 1)
    bell = xp.exp(-0.5 * single(taps * taps) / (sigma * sigma))
    return separably(lambda rows: weighed(windows(rows, taps), bell / xp.sum(bell)), values)


def erode(values: Array, reach: int) -> Array:
    """The least value within `reach` cells along each axis."""
    return -dilate(-values, reach)


def dilate(values: Array, reach: int) -> Array:
    """The greatest value within `reach` cells along each axis."""
    xp = namespace(values)
    return separably(lambda rows: xp.max(windows(rows, list(range(-reach, reach + 1))), axis=-2), values)


def running_maximum(values: Array) -> Array:
    """The greatest value so far along the first axis. Each turn doubles how far it looks back."""
    xp, count = namespace(values), length(values, 0)

    def look_back(greatest: Array, turn: Array) -> tuple[Array, Array]:
        distance = 2**turn
        earlier = xp.take(greatest, xp.clip(xp.arange(count) - distance, min=0), axis=0)
        return xp.maximum(greatest, earlier), 2 * distance < count

    return iterate(values, look_back)


def valleys_filled(values: Array) -> tuple[Array, Array]:
    """Each cell raised to the lower of the highest values on its two sides: in its column, and in its row."""
    xp = namespace(values)

    def in_columns(values: Array) -> Array:
        highest = running_maximum(xp.stack([values, xp.flip(values, axis=0)], axis=1))
        return xp.minimum(highest[:, 0, :], xp.flip(highest[:, 1, :], axis=0))

    return in_columns(values), in_columns(values.mT).mT


def reconstruct(seeds: Array, limit: Array) -> Array:
    """Spreads the seeds' values to their four neighbours, never above `limit`, until nothing changes.

    This is greyscale reconstruction by dilation (Vincent 1993). Unlike picking one connected component, it
    changes only a little when the photo does.
    """
    xp = namespace(seeds)
    rows, columns = (neighbours(length(seeds, axis), (-1, 0, 1)) for axis in (0, 1))

    def spread(grown: Array, _: Array) -> tuple[Array, Array]:
        down = xp.max(xp.take(grown, rows, axis=0), axis=1)
        across = xp.max(xp.take(grown.mT, columns, axis=0), axis=1).mT
        further = xp.minimum(xp.maximum(down, across), limit)
        return further, xp.max(further - grown) > 0

    return iterate(xp.minimum(seeds, limit), spread)


def edge_length(mask: Array) -> Array:
    """The length of a soft mask's boundary: the sum of its gradient's magnitude, by Roberts' cross."""
    xp = namespace(mask)
    falling, rising = mask[1:, 1:] - mask[:-1, :-1], mask[1:, :-1] - mask[:-1, 1:]
    return xp.sum(xp.sqrt((falling * falling + rising * rising) / 2))
