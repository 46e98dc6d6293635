"""Folder names that say nothing of whose photos lie inside."""

import re

from dermwave_train.data.text import in_words

SPLIT = "train|training|test|testing|val|valid|validation|holdout"
_COLLECTION = re.compile(
    rf"(?:{SPLIT}|image|img|photo|picture|pic|jpe?g|png|all|data|dataset|set|input|raw|original|resized"
    r"|cropped|aug|augmented|dermoscopy|dermoscopic|mole|lesion|patient|(?:part|batch|fold) ?\d+)s?"
)


def _words(name: str) -> list[str]:
    return re.findall(r"(?:part|batch|fold) ?\d+|\w+", in_words(name))


def is_collection(name: str) -> bool:
    """True of "images" and "train_set", but not of "anna photos"."""
    return all(map(_COLLECTION.fullmatch, _words(name)))


def mentions_collection(name: str) -> bool:
    """Also true of "HAM10000_images"."""
    return any(map(_COLLECTION.fullmatch, _words(name)))
