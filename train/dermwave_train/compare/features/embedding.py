"""What any ONNX image model makes of a photo."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from dermwave.errors import DermwaveError
from dermwave.synthetic import draw_lesion
from dermwave_train.compare.image_model import OnnxImageModel, check_image_model
from dermwave_train.compare.images import Mask, Rgb

MOST_FEATURES = 8192


def embedding(file: Path, rgb: Rgb, _: Mask) -> dict[str, float]:
    """Its first output. Tokens are averaged, and so is a map, whose channels lie as the input's do."""
    model = _loaded(file, file.stat().st_mtime_ns)
    output = model(Image.fromarray(rgb))
    if output.dtype.kind != "f" or not output.size or not np.isfinite(output).all():
        raise DermwaveError(f"the first output of {file} is empty, or not all finite numbers")
    places = {3: (1,), 4: (1, 2) if model.channels_last else (2, 3)}.get(output.ndim, ())
    features = output.mean(axis=places).ravel()
    if len(features) > MOST_FEATURES:
        raise DermwaveError(f"the first output of {file} has more than {MOST_FEATURES} features")
    return {f"output_{i}": value for i, value in enumerate(features.tolist())}


def check_embedding(file: Path) -> None:
    rgb = np.asarray(photo := draw_lesion())
    check_image_model(file, photo)
    embedding(file, rgb, np.ones(rgb.shape[:2], bool))


@lru_cache(maxsize=8)
def _loaded(file: Path, _changed: int) -> OnnxImageModel:
    return OnnxImageModel(file)
