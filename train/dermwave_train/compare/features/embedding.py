"""What any ONNX image model makes of a photo."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dermwave.errors import DermwaveError
from dermwave.synthetic import draw_lesion
from dermwave_train.compare.images import Mask, Rgb
from dermwave_train.network import Network, try_network

MOST_FEATURES = 8192


def embedding(file: Path, rgb: Rgb, _: Mask) -> dict[str, float]:
    output = _network(file, file.stat().st_mtime_ns)(Image.fromarray(rgb))
    return {f"output_{i}": value for i, value in enumerate(_pooled(file, output).tolist())}


def check_embedding(file: Path) -> None:
    _pooled(file, try_network(file, draw_lesion()))


def _pooled(file: Path, output: NDArray[Any]) -> NDArray[Any]:
    """Averages `[1, token, feature]` over its tokens, and a map of features over its places."""
    if output.dtype.kind != "f" or not np.isfinite(output).all():
        raise DermwaveError(f"the first output of {file} is not all finite numbers")
    if output.ndim == 3:
        output = output.mean(axis=1)
    elif output.ndim == 4:  # Channels may come first or last, but a map is square.
        output = output.mean(axis=(2, 3) if output.shape[2] == output.shape[3] else (1, 2))
    if output.size > MOST_FEATURES:
        raise DermwaveError(f"the first output of {file} has more than {MOST_FEATURES} features")
    return output.ravel()


@lru_cache(maxsize=8)
def _network(file: Path, _changed: int) -> Network:
    return Network(file)
