"""Opens a photo's file far enough to know it again."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from dermwave.errors import PhotoError
from dermwave.imaging.decode import open_image
from dermwave_train.data.perceptual import perceptual_mark
from dermwave_train.data.photos import ISIC_ID


class PhotoFile(NamedTuple):
    path: Path
    size: tuple[int, int]
    digest: str
    fingerprints: frozenset[str]
    """Released models hold these, so the way they are made must not change."""


def examine(files: frozenset[Path]) -> PhotoFile | str:
    """The one photo that these files hold, or why there is none."""
    if not files:
        return "photo not found"
    path, *namesakes = sorted(files)
    try:
        with open_image(path) as image:
            size = image.size
            mark = perceptual_mark(image)
        digest, isic_id = _digest(path), ISIC_ID.match(path.name)
        if not isic_id and any(_digest(namesake) != digest for namesake in namesakes):
            return "several different photos have this name"
    except (PhotoError, OSError) as error:
        return str(error)
    fingerprints = {digest[:12]}
    if mark:
        fingerprints.add(mark)
    if isic_id:
        fingerprints.add(hashlib.sha256(isic_id[0].upper().encode()).hexdigest()[:12])
    return PhotoFile(path, size, digest, frozenset(fingerprints))


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
