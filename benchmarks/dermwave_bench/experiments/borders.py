"""What borders do to the built-in model's verdicts: python -m dermwave_bench.experiments.borders DATA...

Melanomas that are caught as they are get each kind of border, and are judged again. Then the photos that
are cropped as they are get counted, and those that lose anything but black are named, to be looked at.
"""

import sys
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from dermwave import Model, Prediction
from dermwave.imaging.borders import BLACK, photo_box
from dermwave.imaging.encode import encode
from dermwave.imaging.frame import Photo
from dermwave_train.data import load_dataset
from dermwave_train.modelling.augmentation import as_jpeg, with_noise

MELANOMAS = 300


def _framed(photo: Image.Image, colour: str, *shares: float) -> Image.Image:
    """With bands of these shares of its size: left, top, right and bottom, or one for all."""
    left, top, right, bottom = (np.array(shares) * (photo.size * 2)).round().astype(int).tolist()
    page = Image.new("RGB", (left + photo.width + right, top + photo.height + bottom), colour)
    page.paste(photo, (left, top))
    return page


def _captioned(photo: Image.Image, paper: str, ink: str) -> Image.Image:
    page, font = _framed(photo, paper, 0, 0, 0, 0.12), ImageFont.load_default(0.06 * photo.height)
    corner = (0.02 * photo.width, 1.02 * photo.height)
    ImageDraw.Draw(page).text(corner, "Fig. 3  Left upper back, 2021-06-14, x10", ink, font)
    return page


def _jpeg(page: Image.Image, quality: int) -> bytes:
    return as_jpeg(np.asarray(page), quality)


def _noisy(photo: Image.Image) -> Image.Image:
    paper = np.asarray(_framed(photo, "#f0eee8", 0.08))
    page = Image.fromarray(with_noise(paper, 3, np.random.default_rng(0)))
    page.paste(photo, (round(0.08 * photo.width), round(0.08 * photo.height)))
    return page


BORDERS: dict[str, Callable[[Image.Image], Photo]] = {
    "white frame": lambda photo: _framed(photo, "white", 0.08),
    "thin white frame": lambda photo: _framed(photo, "white", 0.025),
    "thick white frame": lambda photo: _framed(photo, "white", 0.5),
    "grey bars": lambda photo: _framed(photo, "#727272", 0, 1 / 6, 0, 1 / 6),
    "light grey bars": lambda photo: _framed(photo, "#c0c0c0", 0, 1 / 6, 0, 1 / 6),
    "black bars": lambda photo: _framed(photo, "black", 1 / 6, 0, 1 / 6, 0),
    "blue bar on one side": lambda photo: _framed(photo, "#2040c0", 0.2, 0, 0, 0),
    "caption, black on white": lambda photo: _captioned(photo, "white", "black"),
    "caption, white on black": lambda photo: _captioned(photo, "black", "white"),
    "black bars in a white frame": lambda photo: _framed(
        _framed(photo, "black", 0.1, 0, 0.1, 0), "white", 0.05
    ),
    "noisy paper": _noisy,
    "no border, JPEG quality 75": lambda photo: _jpeg(photo, 75),
    "white frame, JPEG quality 75": lambda photo: _jpeg(_framed(photo, "white", 0.08), 75),
    "blue frame, JPEG quality 75": lambda photo: _jpeg(_framed(photo, "#2040c0", 0.075), 75),
    "caption, JPEG quality 75": lambda photo: _jpeg(_captioned(photo, "white", "black"), 75),
    "grey bars, shrunk to 568x426": lambda photo: np.asarray(
        _framed(photo, "gray", 0.1).resize((568, round(568 * photo.height / photo.width)))
    ),
    "portrait, thick frame, JPEG file": lambda photo: encode(
        np.rot90(np.asarray(_framed(photo, "white", 0.55))), "JPEG"
    ),
}


def _opened(path: Path) -> Image.Image:
    with Image.open(path) as image:
        return image.convert("RGB")


def _report_borders(model: Model, melanomas: list[Path]) -> None:
    unframed = ((path, model.predict(path)) for path in melanomas)
    caught = dict(islice((pair for pair in unframed if pair[1].verdict == "suspicious"), MELANOMAS))
    predictions: dict[str, list[Prediction]] = {name: [] for name in BORDERS}
    for photo in map(_opened, caught):
        for name, add_border in BORDERS.items():
            predictions[name].append(model.predict(add_border(photo)))
    print(f"{f'Of {len(caught)} melanomas caught unframed':<36}  cleared  refused  score moves by")
    for name, framed in predictions.items():
        cleared = np.mean([prediction.verdict == "not_suspicious" for prediction in framed])
        refused = np.mean([prediction.score is None for prediction in framed])
        moves = [
            abs(new.score - old.score)
            for new, old in zip(framed, caught.values(), strict=True)
            if new.score is not None and old.score is not None
        ]
        print(f"{name:<36}  {cleared:>7.1%}  {refused:>7.1%}  {np.mean(moves):>14.4f}", flush=True)


def _report_crops(photos: list[Path]) -> None:
    black, other = 0, []
    for path in photos:
        photo = _opened(path)
        if (box := photo_box(photo)).size != photo.size:
            lost = np.ones(photo.size[::-1], bool)
            lost[box.top : box.bottom, box.left : box.right] = False
            if np.quantile(np.asarray(photo)[lost].max(axis=1), 0.9) <= BLACK:
                black += 1
            else:
                other.append(f"  {path}: {photo.size} to {box}")
    print(f"\nOf {len(photos)} photos as they are, {black} lose black lines and {len(other)} lose others")
    print(*other, sep="\n")


def main(*data: Path) -> None:
    dataset = load_dataset(data)
    paths = [sample.path for sample in dataset.samples]
    melanomas = np.random.default_rng(0).permutation(np.flatnonzero(dataset.is_melanoma))
    _report_borders(Model.load(), [paths[index] for index in melanomas])
    _report_crops(paths)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
