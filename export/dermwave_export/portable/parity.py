"""Checks that a portable graph judges drawn photos as `predict` does."""

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from dermwave.errors import DermwaveError
from dermwave.model import Model
from dermwave.synthetic import draw_lesion
from dermwave_export.portable.running import PortableModel
from dermwave_export.portable.tracing import IMAGE, UNREFUSED_SCORE

TOLERANCE = 0.005


def check_parity(portable: PortableModel, model: Model) -> float:
    """Returns the largest difference between their scores. Raises DermwaveError if they disagree."""
    features, lesions, differences = model.metadata.feature_set, _lesions(), []
    for pixels in map(np.asarray, lesions):
        (expected,) = model.score([features.extract(features.read(pixels), model.metadata.bank)])
        (score,) = portable.session.run([UNREFUSED_SCORE], {IMAGE: pixels})
        differences.append(abs(float(score) - expected))
    if not (difference := float(np.max(differences))) <= TOLERANCE:
        raise DermwaveError(
            f"nothing written: the portable graph's scores differ from the model's by {difference:.2g}, "
            f"more than {TOLERANCE}"
        )
    for pixels in map(np.asarray, lesions + _spoilt(lesions[0])):
        ours, theirs = portable.predict(pixels), model.predict(pixels)
        is_close_call = any(abs(p.score - model.threshold) <= difference for p in (ours, theirs) if p.score)
        if (ours.verdict, ours.reason) != (theirs.verdict, theirs.reason) and not is_close_call:
            raise DermwaveError(
                f"nothing written: the portable graph says {ours.reason or ours.verdict!r} "
                f"of a photo where the model says {theirs.reason or theirs.verdict!r}"
            )
    return difference


def _lesions() -> list[Image.Image]:
    """Even and ragged ones, which between them are enlarged, shrunk, turned and cropped."""
    return [
        draw_lesion(0, 0.5),
        draw_lesion(1, 0.9).transpose(Image.Transpose.ROTATE_90),
        draw_lesion(2, 0.0, (401, 333)),
        draw_lesion(3, 0.6).resize((1203, 901)),
        ImageOps.expand(draw_lesion(4, 0.3), 40, "white"),
    ]


def _spoilt(mole: Image.Image) -> list[Image.Image]:
    return [
        mole.resize((200, 150)),
        mole.point(lambda level: level // 5),
        mole.convert("L").convert("RGB"),
        mole.filter(ImageFilter.GaussianBlur(8)),
        Image.merge("RGB", mole.split()[::-1]),
        mole.crop((0, 0, 100, 75)).resize(mole.size),
    ]
