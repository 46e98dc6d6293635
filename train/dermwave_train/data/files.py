"""Opens a photo's file far enough to know it again."""

import hashlib
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from dermwave.errors import PhotoError
from dermwave.imaging.decode import open_image
from dermwave_train.data.perceptual import perceptual_mark
from dermwave_train.data.photos import ISIC_ID

_MOST_THREADS = 4  # Each may hold a whole decoded photo.


class PhotoFile(NamedTuple):
    path: Path
    size: tuple[int, int]
    digest: str
    fingerprints: frozenset[str]
    """Released models hold these, so the way they are made must not change."""


def examine_all(candidates: Iterable[frozenset[Path]]) -> dict[frozenset[Path], PhotoFile | str]:
    """Decoding and hashing are nearly all the time for large photos, and they run side by side."""
    distinct = list(dict.fromkeys(candidates))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
        return dict(zip(distinct, threads.map(examine, distinct), strict=True))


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
