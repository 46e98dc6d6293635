"""Verdicts by exposure and white balance: python -m dermwave_bench.experiments.exposure DATA...

Each photo stands for the skin under a fixed light, rightly balanced. It is taken back to linear light,
metered and balanced as libcamera would, and developed again.
"""

import random
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dermwave import Model
from dermwave.camera.settings import LED_KELVIN, SKIN_STOPS
from dermwave_train.data import load_dataset

PHOTOS = 1000  # Of each class.
# From libcamera's tuning for Camera Module 3: its target, its range of lights, and points of its tone curve.
_MID_GREY, _KELVINS = 0.165, range(2500, 8001, 100)
_LIGHT, _LEVEL = (
    np.array([0, 1, 2, 4, 8, 12, 16, 24, 32, 48, 64]) / 64,
    [0, 20, 36, 60, 100, 132, 158, 193, 214, 238, 255],
)
_LINEAR = np.interp(np.arange(256), _LEVEL, _LIGHT)
_LUMA, _WAVELENGTHS = np.array([0.299, 0.587, 0.114]), np.array([610e-9, 550e-9, 465e-9])


class Setup(NamedTuple):
    stops: float
    kelvin: int | None
    light: int


SETUPS = {
    "libcamera's defaults": Setup(0, None, 5700),
    **{f"ours, under {light} K": Setup(SKIN_STOPS, LED_KELVIN, light) for light in (4000, 5000, 5700, 6500)},
    **{
        f"the light's own balance, {stops:+} stops": Setup(stops, 5700, 5700)
        for stops in (-0.5, 0, 0.5, 1, 1.5)
    },
    "set to 6500 K under 5000 K": Setup(SKIN_STOPS, 6500, 5000),
}


def _colour_of(kelvin: int) -> NDArray[np.float64]:
    """Planck's law, but for a factor of the wavelength alone."""
    return np.asarray(1 / np.expm1(1.4388e-2 / (_WAVELENGTHS * kelvin)))


def photograph(photo: Image.Image, setup: Setup) -> Image.Image:
    top, left = photo.height // 8, photo.width // 8  # Metering gives the rim no weight.
    skin = _LINEAR[np.asarray(photo)[top:-top:8, left:-left:8]].mean(axis=(0, 1))
    light = _colour_of(setup.light)
    greyest = min(_KELVINS, key=lambda kelvin: np.log(skin * light / _colour_of(kelvin)).std())
    gains = light / _colour_of(setup.kelvin or greyest)
    gains *= _MID_GREY * 2**setup.stops / (skin * gains @ _LUMA)
    tables = np.interp(gains[:, None] * _LINEAR, _LIGHT, _LEVEL).round().astype(int)
    return photo.point(tables.ravel().tolist())


def main(*data: Path) -> None:
    model, samples = Model.load(), load_dataset(data).samples
    verdicts: Counter[tuple[str, str, str]] = Counter()
    for label in ("nevus", "melanoma"):
        for sample in random.Random(0).sample(
            [sample for sample in samples if sample.label == label], PHOTOS
        ):
            with Image.open(sample.path) as image:
                photo = image.convert("RGB")
            photo.thumbnail((800, 800))
            taken = {"as they are": photo} | {
                name: photograph(photo, setup) for name, setup in SETUPS.items()
            }
            verdicts.update((name, label, model.predict(picture).verdict) for name, picture in taken.items())
    print(f"{f'of {PHOTOS} each':<40}nevi cleared  melanomas cleared  refused")
    for name in ("as they are", *SETUPS):
        nevi, melanomas = (verdicts[name, label, "not_suspicious"] for label in ("nevus", "melanoma"))
        refused = verdicts[name, "nevus", "unusable"] + verdicts[name, "melanoma", "unusable"]
        print(f"{name:<40}{nevi:>12}{melanomas:>19}{refused:>9}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
