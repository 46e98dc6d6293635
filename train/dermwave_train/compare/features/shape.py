"""The smallest rectangle round a lesion, and the lesion's mirror images about that rectangle's axes."""

from typing import NamedTuple, Self

import numpy as np
from scipy.spatial import ConvexHull

from dermwave_train.arrays import Floats, Ints
from dermwave_train.compare.images import Mask

_PIXEL_CORNERS = np.array([[-0.5, -0.5], [-0.5, 0.5], [0.5, -0.5], [0.5, 0.5]])


def convex_hull(mask: Mask) -> ConvexHull:
    """Of whole pixels, so that it always has an area."""
    rows = np.flatnonzero(mask.any(axis=1))
    first, last = mask[rows].argmax(axis=1), mask.shape[1] - 1 - mask[rows, ::-1].argmax(axis=1)
    ends = np.column_stack([np.tile(rows, 2), np.concatenate([first, last])])
    return ConvexHull((ends[:, None] + _PIXEL_CORNERS).reshape(-1, 2))


class Box(NamedTuple):
    centre: Floats
    axes: Floats
    """Two unit vectors, as [row, column]. The first runs along the longer side."""
    sides: Floats

    @classmethod
    def around(cls, mask: Mask) -> Self:
        """The smallest has a side on the convex hull."""
        hull = convex_hull(mask)
        normals = hull.equations[:, :2]
        candidates = np.stack([normals, normals[:, ::-1] * [1, -1]], axis=1)
        reach = candidates @ hull.points[hull.vertices].T
        low, high = reach.min(axis=2), reach.max(axis=2)
        best = (high - low).prod(axis=1).argmin()
        sides, longest_first = (high - low)[best], np.argsort((low - high)[best])
        centre = (low + high)[best] / 2 @ candidates[best]
        return cls(centre, candidates[best][longest_first], sides[longest_first])

    def mirrored(self, points: Ints, axis: int, shape: tuple[int, ...]) -> tuple[Ints, Ints]:
        """The rows and columns of the points' mirror images about an axis, kept inside the frame."""
        normal = self.axes[1 - axis]
        images = points - 2 * np.outer((points - self.centre) @ normal, normal)
        rows, columns = images.round().astype(np.int64).clip(0, np.array(shape[:2]) - 1).T
        return rows, columns

    def asymmetry(self, mask: Mask, axis: int) -> float:
        """The share of the lesion whose mirror image is not lesion."""
        return float(1 - mask[self.mirrored(sampled(mask), axis, mask.shape)].mean())


def sampled(mask: Mask) -> Ints:
    """The [row, column] of evenly spread pixels of the lesion: enough for a mean, and far quicker."""
    points = np.argwhere(mask)
    return points[:: len(points) // 10_000 + 1]
