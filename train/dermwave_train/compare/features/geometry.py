"""The book chapter's geometry and colour features."""

import numpy as np
from skimage import measure

from dermwave_train.compare.features import colour
from dermwave_train.compare.features.shape import Box, sampled
from dermwave_train.compare.images import Mask, Rgb


def geometry_and_colour(rgb: Rgb, mask: Mask) -> dict[str, float]:
    box, points = Box.around(mask), sampled(mask)
    area, perimeter, (length, width) = mask.sum(), max(measure.perimeter(mask), 1), box.sides
    row = {
        "area": area,
        "share_of_photo": mask.mean(),
        "perimeter": perimeter,
        "roundness": 4 * np.pi * area / perimeter**2,
        "length": length,
        "width": width,
        "aspect_ratio": length / width,
        "fullness": area / (length * width),
        "asymmetry": (box.asymmetry(mask, 0) + box.asymmetry(mask, 1)) / 2,
    }

    pixels = rgb[tuple(points.T)]
    for channel, values in colour.in_four_spaces(pixels).items():
        statistics = {
            "mean": values.mean(),
            "spread": values.std(),
            "least": values.min(),
            "most": values.max(),
        }
        row |= {f"{name}_{channel}": value for name, value in statistics.items()}
    shares = colour.named_shares(rgb, mask, pixels)
    row |= {f"share_{name}": share for name, share in shares.items()}
    row["colours"] = colour.count_colours(shares)

    for channel, values in zip(("red", "green", "blue"), pixels.T, strict=True):
        weighted = np.average(points, axis=0, weights=values + 1.0)
        for name, centre in {"lesion": points.mean(axis=0), "box": box.centre}.items():
            row[f"{channel}_off_{name}_centre"] = np.linalg.norm(weighted - centre) / np.sqrt(area)
    return row
