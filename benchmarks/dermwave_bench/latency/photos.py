"""The photos that are timed: real ones of a data set, or synthetic ones, the same on every machine."""

import math
from pathlib import Path

import numpy as np
from PIL import Image

from dermwave import Model
from dermwave.errors import DermwaveError
from dermwave.synthetic import draw_lesion
from dermwave_train.data import DataSet
from dermwave_train.modelling.augmentation import with_noise

# Grain brings each file to the size of a camera's, which is what decoding time depends on.
_SIZES_AND_GRAIN = {
    "600x450": ((600, 450), 0.0),
    "2272x1704": ((2272, 1704), 4.5),
    "12-megapixel": ((4000, 3000), 4.0),
}


def draw(size: str) -> Image.Image:
    pixels, grain = _SIZES_AND_GRAIN[size]
    enlarged = draw_lesion(1, irregularity=0.6).resize(pixels, Image.Resampling.BICUBIC)
    return Image.fromarray(with_noise(np.asarray(enlarged), grain, np.random.default_rng(0)))


def write_jpegs(folder: Path) -> dict[str, Path]:
    paths = {size: folder / f"{size}.jpg" for size in _SIZES_AND_GRAIN}
    for size, path in paths.items():
        draw(size).save(path, quality=92)
    return paths


def real_jpegs(dataset: DataSet, model: Model) -> dict[str, Path]:
    """The photos nearest to the usual sizes that get a score. Of equally near ones, the median file."""
    jpegs = [sample for sample in dataset.samples if sample.path.suffix.lower() in (".jpg", ".jpeg")]
    chosen = {}
    for usual, _ in _SIZES_AND_GRAIN.values():
        distances = {one.size: abs(math.log(math.prod(one.size) / math.prod(usual))) for one in jpegs}
        for size in sorted(distances, key=distances.__getitem__):
            if path := _median_judged([sample.path for sample in jpegs if sample.size == size], model):
                chosen["real {}x{}".format(*size)] = path.resolve()
                break
    if not chosen:
        raise DermwaveError("--data needs a JPEG that the model can judge, to time")
    return chosen


def _median_judged(paths: list[Path], model: Model) -> Path | None:
    paths.sort(key=lambda path: path.stat().st_size)
    from_middle = paths[len(paths) // 2 :] + paths[: len(paths) // 2][::-1]
    return next((path for path in from_middle if model.predict(path).score is not None), None)


def write_other_formats(photo: Image.Image, folder: Path) -> dict[str, Path]:
    """The kinds that cannot be scaled while they are decoded."""
    from pillow_heif import from_pillow

    paths = {
        "progressive JPEG": folder / "progressive.jpg",
        "PNG": folder / "photo.png",
        "HEIC": folder / "photo.heic",
    }
    photo.save(paths["progressive JPEG"], quality=92, progressive=True)
    photo.save(paths["PNG"], compress_level=1)
    from_pillow(photo).save(paths["HEIC"], quality=50, enc_params={"preset": "ultrafast"})
    return paths
