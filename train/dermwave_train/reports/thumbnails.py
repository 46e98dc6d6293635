"""Small pictures of the photos that a clinician would want to see, for a page to hold in itself."""

import base64
from collections.abc import Iterator
from typing import NamedTuple

from dermwave.errors import PhotoError
from dermwave.imaging.encode import encode
from dermwave.imaging.frame import read_frame
from dermwave.model import Prediction
from dermwave.model.rounding import score_text
from dermwave_train.data import CANCERS, Sample
from dermwave_train.evaluation.verdicts import Evaluation

_SIZE = (200, 150)
_MOST_SHOWN = 100


class Thumbnail(NamedTuple):
    address: str
    name: str
    caption: str


class Gallery(NamedTuple):
    title: str
    total: int
    thumbnails: list[Thumbnail]


def galleries(evaluation: Evaluation) -> list[Gallery]:
    """The worst come first: the cancers with the lowest scores, and among the refused photos the cancers."""
    photos = list(zip(evaluation.dataset.samples, evaluation.predictions, strict=True))
    cleared = [(s, p) for s, p in photos if s.label in CANCERS and p.verdict == "not_suspicious"]
    refused = [(s, p) for s, p in photos if p.verdict == "unusable"]
    cleared.sort(key=lambda photo: photo[1].score or 0)
    refused.sort(key=lambda photo: photo[0].label not in CANCERS)
    return [
        Gallery(title, len(chosen), list(_thumbnails(chosen[:_MOST_SHOWN], evaluation.threshold)))
        for title, chosen in (("Cancers that were cleared", cleared), ("Photos that were refused", refused))
        if chosen
    ]


def _thumbnails(photos: list[tuple[Sample, Prediction]], threshold: float) -> Iterator[Thumbnail]:
    for sample, prediction in photos:
        try:
            address = (
                "data:image/jpeg;base64,"
                + base64.b64encode(encode(read_frame(sample.path, _SIZE).rgb, "JPEG")).decode()
            )
        except PhotoError:  # It has gone since it was judged.
            address = ""
        why = (prediction.reason or "").partition(";")[
            0
        ] or f"score {score_text(prediction.score or 0, threshold)}"
        yield Thumbnail(address, sample.path.name, f"{sample.diagnosis}: {why}")
