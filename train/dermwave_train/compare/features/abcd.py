"""The four grades of the ABCD rule, measured where a clinician would judge them by eye.

Lightness is a logarithm, so a contrast of 0.1 is a tenth darker at any exposure. Lengths are in
pixels of the frame. The limits were set, without labels, so that each grade spreads over its range.
"""

import numpy as np
from scipy import ndimage
from skimage import feature, segmentation

from dermwave_train.arrays import Floats
from dermwave_train.compare.features import colour
from dermwave_train.compare.features.shape import Box, sampled
from dermwave_train.compare.images import Mask, Rgb, grey

_MOST_SHAPE_MISMATCH = 0.12
_MOST_SHADE_MISMATCH = 0.15
_ABRUPT_SLOPE = 0.018
_FINE, _COARSE = 1.5, 3.5
_LEAST_CONTRAST = 0.03
LEAST_SHARES = {"network": 0.05, "structureless": 0.1, "dots": 0.003, "globules": 0.005, "streaks": 0.015}


def abcd_grades(rgb: Rgb, mask: Mask) -> dict[str, float]:
    lightness = np.log(grey(rgb) + np.float32(16))
    smooth = ndimage.gaussian_filter(lightness, _COARSE)
    shares = structure_shares(lightness, mask)
    return {
        "asymmetry": asymmetric_axes(smooth, mask),
        "border": abrupt_eighths(smooth, mask),
        "colours": colour.count_colours(colour.named_shares(rgb, mask, rgb[tuple(sampled(mask).T)])),
        "structures": max(sum(shares[name] >= least for name, least in LEAST_SHARES.items()), 1),
    }


def asymmetric_axes(smooth: Floats, mask: Mask) -> int:
    """About how many of its two axes the lesion differs from its mirror image, in shape or in shade."""
    box, points = Box.around(mask), sampled(mask)
    return sum(
        box.asymmetry(mask, axis) > _MOST_SHAPE_MISMATCH
        or np.abs(smooth[tuple(points.T)] - smooth[box.mirrored(points, axis, mask.shape)]).mean()
        > _MOST_SHADE_MISMATCH
        for axis in (0, 1)
    )


def abrupt_eighths(smooth: Floats, mask: Mask) -> int:
    """In how many eighths of its border the pigment ends abruptly."""
    border = segmentation.find_boundaries(mask, mode="inner")
    down, across = (np.argwhere(border) - sampled(mask).mean(axis=0)).T
    eighth = (np.arctan2(down, across) // (np.pi / 4)).astype(int) % 8
    slope = np.hypot(*np.array(np.gradient(smooth))[:, border])
    return int((np.bincount(eighth, slope - _ABRUPT_SLOPE) > 0).sum())


def structure_shares(lightness: Floats, mask: Mask) -> dict[str, float]:
    """How much of the lesion each structure takes, from the curvature of its lightness."""
    (window,) = ndimage.find_objects(mask.astype(np.uint8))
    lightness, mask = lightness[window], mask[window]
    across, along, direction = _curvature(lightness, _FINE)
    is_line = (across > _LEAST_CONTRAST) & (along < across / 2)

    offsets = np.indices(mask.shape) - sampled(mask).mean(axis=0)[:, None, None]
    at_rim = mask & ~ndimage.minimum_filter(mask, 2 * int(np.sqrt(mask.sum()) / 8) + 3, mode="constant")
    # A line points outwards where its curvature runs round the lesion.
    outwards = np.cos(2 * (direction - np.arctan2(offsets[1], offsets[0])))
    _, coarse_along, _ = _curvature(lightness, _COARSE)
    return {
        "network": is_line[mask].mean(),
        "structureless": (~ndimage.maximum_filter(across > _LEAST_CONTRAST, 15))[mask].mean(),
        "dots": ((along > _LEAST_CONTRAST) & (along > coarse_along))[mask].mean(),
        "globules": ((coarse_along > _LEAST_CONTRAST) & (coarse_along > along))[mask].mean(),
        "streaks": -(is_line * outwards)[at_rim].mean(),
    }


def _curvature(lightness: Floats, scale: float) -> tuple[Floats, Floats, Floats]:
    """The larger and the smaller, positive where it is dark, and the direction of the larger."""
    hessian = feature.hessian_matrix(
        np.pad(lightness, 1, "edge"), scale, "nearest", use_gaussian_derivatives=False
    )
    down, mixed, across = (scale**2 * part[1:-1, 1:-1] for part in hessian)
    larger, smaller = feature.hessian_matrix_eigvals([down, mixed, across])
    return larger, smaller, np.arctan2(2 * mixed, down - across) / 2
