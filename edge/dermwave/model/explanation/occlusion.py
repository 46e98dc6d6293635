"""Which parts of a lesion raised its score: each is painted over in turn, and the photo scored again."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageStat

from dermwave.features.lesion.maps import maps_of
from dermwave.features.lesion.recipe import Lesion
from dermwave.model.explanation.overlay import over_frame
from dermwave.model.screening import Model

_PARTS = 16  # Of 12, 16 and 24, the most faithful overall on 30 melanomas of ham10000, by a little.
_FEATHER = 1.0  # In cells. A hard edge would be measured as texture. Set by hand.
_ROUNDS = 5  # Of k-means. Set by hand.


def score_drops(model: Model, lesion: Lesion, score: float) -> NDArray[np.float32]:
    """For each cell, how far the score falls once its part is flat, in the lesion's median colour."""
    frame, features, bank = lesion.frame, model.metadata.feature_set, model.metadata.bank
    inside = np.asarray(lesion.outline.lesion) >= lesion.outline.lesion.max() / 2
    photo = Image.fromarray(frame.rgb)
    median = ImageStat.Stat(photo, over_frame(frame, inside * np.float32(255))).median

    def row_without(part: NDArray[np.float32]) -> NDArray[np.float64]:
        cover, rgb = over_frame(frame, part * 255), frame.rgb.copy()
        left, top, right, bottom = box = cover.getbbox() or (0, 0, 1, 1)
        patch = photo.crop(box)
        patch.paste(tuple(median), mask=cover.crop(box))
        rgb[top:bottom, left:right] = np.asarray(patch)
        return features.extract(frame._replace(rgb=rgb), bank)

    parts = np.stack([part.blur(_FEATHER) for part in maps_of(_divide(inside))])
    drops = np.nan_to_num(score - model.score([row_without(part) for part in parts]))
    return np.asarray(np.einsum("p,pyx->yx", drops, parts), np.float32)


def _divide(inside: NDArray[np.bool_]) -> NDArray[np.float32]:
    """Compact parts of about one size, by k-means from cells that lie far apart."""
    cells = np.argwhere(inside) @ np.array([1j, 1])

    def distances(centres: list[complex]) -> NDArray[np.float64]:
        return np.asarray(np.abs(cells - np.array(centres)[:, None]))

    centres = [cells.mean()]
    while len(centres) < _PARTS:
        centres.append(cells[distances(centres).min(axis=0).argmax()])
    for _ in range(_ROUNDS):
        nearest = distances(centres).argmin(axis=0)
        centres = [cells[nearest == part].mean() for part in set(nearest)]
    labels = np.full(inside.shape, -1)
    labels[inside] = nearest
    return np.array([labels == part for part in set(nearest)], np.float32)
