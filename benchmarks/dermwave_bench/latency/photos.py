"""The synthetic photos that are timed, the same on every machine."""

from pathlib import Path

import numpy as np
from PIL import Image

from dermwave.synthetic import draw_lesion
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


def write_other_formats(folder: Path) -> dict[str, Path]:
    """The kinds that cannot be scaled while they are decoded."""
    from pillow_heif import from_pillow

    photo = draw("12-megapixel")
    paths = {
        "progressive JPEG": folder / "progressive.jpg",
        "PNG": folder / "large.png",
        "HEIC": folder / "large.heic",
    }
    photo.save(paths["progressive JPEG"], quality=92, progressive=True)
    photo.save(paths["PNG"], compress_level=1)
    from_pillow(photo).save(paths["HEIC"], quality=50, enc_params={"preset": "ultrafast"})
    return paths
