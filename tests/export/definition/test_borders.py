"""The compiled search for borders against its definition, on pages that are hard to call."""

import numpy as np

from dermwave.imaging.frame import read_frame
from dermwave_export.definition.borders import photo_box


def with_band(page, random):
    """A band on top, whose colour, noise, text and edge are each near a limit as often as not."""
    height, width, _ = page.shape
    depth = random.choice([1, 2, 3, 9, 15, 16, 17, 18, 30, 45])
    near_the_photo = page[0].mean(axis=0) + random.normal(0, random.choice([6, 14, 30]), 3)
    reddish = random.uniform(120, 230) - np.array([0, random.choice([5, 6, 99, 100]), 50])
    colours = [
        near_the_photo,
        near_the_photo,
        np.floor(reddish),
        np.full(3, random.integers(26, 36)),
        [250] * 3,
    ]
    band = np.full((depth, width, 3), colours[random.integers(5)], float)
    band += random.normal(0, random.choice([0, 1, 3, 5, 8, 14]), (depth, width, 1))
    band[1:] += random.normal(0, random.choice([0, 0, 6, 9, 14]), (depth - 1, width, 1))
    if random.random() < 0.3:
        band[depth // 3 : depth - depth // 3, random.random(width) < random.random()] = random.uniform(0, 255)
    page = np.vstack([band, page])
    # Along part of the width the band runs on, or fades out.
    lines = np.arange(height)[:, None] - random.uniform(0, 30) * (
        np.arange(width) > random.uniform(0, 2) * width
    )
    share = np.clip((lines + random.random()) / random.choice([0.1, 1, 2, 3, 6]), 0, 1)[..., None]
    page[depth:] = share * page[depth:] + (1 - share) * band[0]
    return page


def hard_page(seed):
    random = np.random.default_rng(seed)
    size = random.choice([40, 55, 62, 63, 70, 97, 98, 147], 2)
    page = random.uniform(30, 220, 3) + random.normal(0, random.choice([2, 8, 25]), (*size, 3))
    for _ in range(random.choice([1, 1, 2, 3, 6])):
        page = with_band(np.rot90(page, random.choice([0, 0, 0, 1, 2, 3])), random)
    return np.ascontiguousarray(np.rot90(page, seed).round().clip(0, 255).astype(np.uint8))


def test_the_same_box_is_found():
    cropped = 0
    for seed in range(1500):
        page = hard_page(seed)
        left, top, right, bottom = photo_box(page)
        long, short = sorted((right - left, bottom - top), reverse=True)
        # A frame one line high, and one a line wide, are scaled by the two sides of what is left.
        found = [read_frame(page, size).enlargement for size in ((2, 1000), (1000, 2))]
        assert found == [2 / long, 2 / short], seed
        cropped += long * short * 3 < page.size
    assert 300 < cropped < 1200
