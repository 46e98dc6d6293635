"""How well copies are recognised: python -m dermwave_bench.experiments.fingerprints DATA...

Photos are resized and saved again, and looked up among them all. Then every photo is looked up among the
others, and the pairs that match are named, to be looked at: a data set may hold true copies.
"""

import io
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from dermwave.imaging.decode import open_image
from dermwave_train.data import Sample, load_dataset
from dermwave_train.data.perceptual import matching_marks, perceptual_mark

PHOTOS = 500


def _saved(photo: Image.Image, quality: int | None) -> bytes:
    """As a JPEG, or with no quality as a PNG."""
    file = io.BytesIO()
    if quality:
        photo.save(file, "JPEG", quality=quality)
    else:
        photo.save(file, "PNG", compress_level=0)
    return file.getvalue()


def _wide(photo: Image.Image, width: int) -> Image.Image:
    return photo.resize((width, round(width * photo.height / photo.width)))


COPIES: dict[str, Callable[[Image.Image], bytes]] = {
    "PNG": lambda photo: _saved(photo, None),
    "JPEG quality 95": lambda photo: _saved(photo, 95),
    "JPEG quality 50": lambda photo: _saved(photo, 50),
    "2,000 wide, quality 75": lambda photo: _saved(_wide(photo, 2000), 75),
    "200 wide, quality 75": lambda photo: _saved(_wide(photo, 200), 75),
    "200 wide, quality 50": lambda photo: _saved(_wide(photo, 200), 50),
    "squashed to 224x224, quality 75": lambda photo: _saved(photo.resize((224, 224)), 75),
    "quarter turn, quality 75": lambda photo: _saved(photo.transpose(Image.Transpose.ROTATE_90), 75),
    "flipped, quality 75": lambda photo: _saved(photo.transpose(Image.Transpose.FLIP_LEFT_RIGHT), 75),
    "cropped by a twelfth, quality 95": lambda photo: _saved(
        photo.crop((photo.width // 12, photo.height // 12, *photo.size)), 95
    ),
}


def _report_recall(samples: list[Sample], owners: dict[str, list[Sample]]) -> None:
    copies = []
    for sample in samples:
        with open_image(sample.path) as image:
            photo = image.convert("RGB")
        for name, make_copy in COPIES.items():
            with open_image(make_copy(photo)) as copy:
                copies.append((name, perceptual_mark(copy) or "", sample))
    matches = matching_marks((mark for _, mark, _ in copies), owners)
    found = Counter(
        name for name, mark, sample in copies if any((mark, own) in matches for own in sample.fingerprints)
    )
    print(f"Of {len(samples)} photos, recognised as")
    for name in COPIES:
        print(f"  {name:<36}{found[name] / len(samples):>7.1%}")


def _report_matches(photos: int, owners: dict[str, list[Sample]]) -> None:
    pairs = {
        (str(one.path), str(other.path))
        for mark, other_mark in matching_marks(owners, owners)
        for one in owners[mark]
        for other in owners[other_mark]
        if one.path < other.path
    }
    print(f"\nOf {photos} photos, {len({path for pair in pairs for path in pair})} match another:")
    for pair in sorted(pairs):
        print(" ", *pair)


def main(*data: Path) -> None:
    samples = load_dataset(data).samples
    owners = defaultdict(list)
    for sample in samples:
        for mark in sample.fingerprints:
            owners[mark].append(sample)
    drawn = np.random.default_rng(0).permutation(len(samples))[:PHOTOS]
    _report_recall([samples[index] for index in drawn], owners)
    _report_matches(len(samples), owners)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
