"""The 19 region features of the kernel fuzzy C-means paper."""

import numpy as np
from skimage import feature, measure

from dermwave_train.compare.features.shape import convex_hull
from dermwave_train.compare.images import Mask, Rgb, grey

_GREY_LEVELS = 32


def region_features(rgb: Rgb, mask: Mask) -> dict[str, float]:
    (region,) = measure.regionprops(mask.astype(np.uint8), grey(rgb))
    hull, values = convex_hull(mask), region.image_intensity[region.image]
    area, perimeter = region.area, max(region.perimeter, 1)
    major, minor = max(region.axis_major_length, 1), max(region.axis_minor_length, 1)
    radius = np.linalg.norm(hull.points - region.centroid, axis=1).max()

    # The skin gets a level of its own, whose pairs are then dropped.
    levels = np.where(region.image, region.image_intensity // (256 // _GREY_LEVELS), _GREY_LEVELS)
    pairs = feature.graycomatrix(levels, [1], [0, np.pi / 2], _GREY_LEVELS + 1, symmetric=True)
    pairs = pairs[:-1, :-1].sum(axis=3, keepdims=True)
    return {
        "area": area,
        "perimeter": perimeter,
        "compactness": area / (np.pi * radius**2),
        "elongation": major / minor,
        "elongation_by_area": 2 * area / (np.pi * major),
        "eccentricity": region.eccentricity,
        "rectangularity": area / (major * minor),
        "form_factor": area / major**2,
        "irregularity_index": 4 * np.pi * area / perimeter**2,
        "solidity": area / hull.volume,
        **{f"hu_moment_{i + 1}": region.moments_hu[i] for i in range(3)},
        "mean": values.mean(),
        "variance": values.var(),
        "standard_deviation": values.std(),
        "correlation": feature.graycoprops(pairs, "correlation").item(),
        "energy": feature.graycoprops(pairs, "ASM").item(),
        "entropy": feature.graycoprops(pairs, "entropy").item(),
    }
