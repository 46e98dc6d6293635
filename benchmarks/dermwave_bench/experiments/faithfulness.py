"""Whether the explanation's map is faithful: python -m dermwave_bench.experiments.faithfulness DATA...

A fifth of each lesion is taken away, on the full frame's pixels. Only the last removal is like the map's.
"""

import sys
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import gaussian_filter, uniform_filter

from dermwave.imaging.frame import read_frame
from dermwave.model import Model
from dermwave.model.explanation.occlusion import score_drops
from dermwave_train.arrays import Floats
from dermwave_train.data import load_dataset

MELANOMAS = 100
SHARE = 0.2
REMOVALS = ("blurred", "painted as skin", "painted the lesion's mean")
CONTROLS = ("random patches", "the darkest parts")
_RANDOM_DRAWS = 3


def falls(model: Model, paths: Iterable[Path], count: int) -> Floats:
    """`falls[photo, place, removal]` of the score. The places are the map's, and then the CONTROLS."""
    random = np.random.default_rng(0)
    each = (_falls_of(model, path, random) for path in paths)
    return np.array(list(islice((found for found in each if found is not None), count)))


def _falls_of(model: Model, path: Path, random: np.random.Generator) -> Floats | None:
    frame, features = read_frame(path), model.metadata.feature_set
    prediction, evidence = model.examine(frame.rgb)
    if evidence is None or prediction.score is None:
        return None
    score, lesion, rgb = prediction.score, evidence.lesion, frame.rgb.astype(np.float32)

    def enlarged(cells: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.asarray(Image.fromarray(cells).resize(rgb.shape[1::-1], Image.Resampling.BILINEAR))

    inside = enlarged(np.asarray(lesion.outline.lesion)) > 0.5
    fills = (gaussian_filter(rgb, (10, 10, 0)), np.median(rgb[~inside], axis=0), rgb[inside].mean(axis=0))

    def without_highest(cells: NDArray[np.float32]) -> Floats:
        heights, chosen = enlarged(cells), np.zeros(inside.size, np.float32)
        chosen[np.argsort(np.where(inside, -heights, np.inf), axis=None)[: int(SHARE * inside.sum())]] = 1
        cover = uniform_filter(chosen.reshape(inside.shape), 9)[..., None]
        photos = (np.rint(rgb + cover * (fill - rgb)).astype(np.uint8) for fill in fills)
        return score - model.score([features.extract(features.read(p), model.metadata.bank) for p in photos])

    lightness = np.asarray(lesion.colours.lightness)
    # Smoothed until its patches are about as large as the map's.
    noise = gaussian_filter(random.standard_normal((_RANDOM_DRAWS, *lightness.shape), np.float32), (0, 4, 4))
    return np.array(
        [
            without_highest(score_drops(model, lesion, score)),
            np.mean([without_highest(draw) for draw in noise], axis=0),
            without_highest(gaussian_filter(-lightness, 1)),
        ]
    )


def main(*data: Path) -> None:
    dataset = load_dataset(data)
    melanomas = np.random.default_rng(0).permutation(np.flatnonzero(dataset.is_melanoma))
    fallen = falls(Model.load(), (dataset.samples[index].path for index in melanomas), MELANOMAS)
    for removal, (ours, *others) in zip(REMOVALS, fallen.T, strict=True):
        print(
            f"{removal}: the score of {len(ours)} melanomas falls by {ours.mean():.3f} where the map points"
        )
        for control, theirs in zip(CONTROLS, others, strict=True):
            margin = 1.96 * np.std(ours - theirs, ddof=1) / np.sqrt(len(ours))
            print(
                f"  {control:<20}{theirs.mean():.3f}; the map leads by {np.mean(ours - theirs):.3f} "
                f"+- {margin:.3f}, and in {np.mean(ours > theirs):.0%} of photos"
            )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
