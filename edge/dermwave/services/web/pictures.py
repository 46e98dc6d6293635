"""The pictures that the page shows of a photo. None is ever written to a disk."""

import numpy as np
from PIL import Image

from dermwave.imaging.encode import encode
from dermwave.imaging.frame import Photo, read_frame
from dermwave.model import Model
from dermwave.model.explanation.overlay import over_frame
from dermwave.model.explanation.picture import OUTLINE, draw_contour

_QUALITY = 88


def view(photo: Photo) -> bytes:
    """The photo as the model sees it, as a JPEG with no metadata."""
    return encode(read_frame(photo).rgb, "JPEG", _QUALITY)


def outlined(model: Model, photo: Photo) -> bytes:
    """The view, with a line around the lesion if one is found."""
    picture, (_, evidence) = Image.fromarray(read_frame(photo).rgb), model.examine(photo)
    if evidence:
        cells = np.asarray(evidence.lesion.outline.lesion).clip(0, 1) * 255
        draw_contour(picture, over_frame(evidence.lesion.frame, cells).resize(picture.size), OUTLINE)
    return encode(np.asarray(picture), "JPEG", _QUALITY)
