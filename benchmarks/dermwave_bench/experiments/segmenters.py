"""Each segmenter's Dice on the masks that lie with the photos.

python -m dermwave_bench.experiments.segmenters DATA...
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

from dermwave.imaging.borders import photo_box
from dermwave.imaging.folders import files_in
from dermwave.imaging.frame import read_frame
from dermwave_train.compare.images import Segmenter
from dermwave_train.compare.preparation import equalise, median_filter, stretch_contrast
from dermwave_train.compare.segmentation import by_outline, by_superpixels, by_threshold, dice
from dermwave_train.data import load_dataset
from dermwave_train.execution.cache import Arrays
from dermwave_train.execution.runner import TaskRunner
from dermwave_train.reports.columns import in_columns

SEGMENTERS: dict[str, Segmenter] = {
    "the built-in model's outline": by_outline,
    "threshold": by_threshold,
    "equalised, then threshold": lambda rgb: by_threshold(equalise(rgb)),
    "median and stretch, then superpixels": lambda rgb: by_superpixels(stretch_contrast(median_filter(rgb))),
}


def photos_with_masks(folder: Path) -> list[tuple[Path, Path]]:
    """Masks are named as ISIC's or as PH2's."""
    files = {file.stem: file for file in files_in(folder)}
    return [
        (sample.path, files[name])
        for sample in load_dataset([folder]).samples
        for name in (f"{sample.path.stem}_segmentation", f"{sample.path.stem}_lesion")
        if name in files
    ]


def overlaps(photo: Path, mask: Path) -> Arrays:
    rgb = read_frame(photo).rgb
    # A mask's black surround would pass for a border, so it is cut as its photo is.
    with Image.open(photo) as picture, Image.open(mask) as drawn:
        inside = drawn.convert("L").resize(picture.size).crop(photo_box(picture.convert("RGB")))
    landscape = inside.transpose(Image.Transpose.ROTATE_90) if inside.height > inside.width else inside
    expected = np.asarray(landscape.resize(rgb.shape[1::-1])) > 127
    return {name: np.array(dice(segment(rgb), expected)) for name, segment in SEGMENTERS.items()}


def main(*folders: Path) -> None:
    for folder in folders:
        with TaskRunner() as runner:
            results = [found for _, found in runner.map("masks", overlaps, photos_with_masks(folder), tuple)]
        rows = [[f"{len(results)} masks of {folder.name}", "mean", "median"]]
        for name in SEGMENTERS if results else ():
            scores = [found[name] for found in results]
            rows.append([name, f"{np.mean(scores):.3f}", f"{np.median(scores):.3f}"])
        print(in_columns(rows))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
