"""Runs any ONNX model that takes one RGB image, normalised as for ImageNet.

The benchmark's rivals start through this module, so it imports no more than they need.
"""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dermwave.errors import DermwaveError

_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)[:, None, None] * 255
_IMAGENET_SPREAD = np.array([0.229, 0.224, 0.225], np.float32)[:, None, None] * 255


class OnnxImageModel:
    def __init__(self, file: str | os.PathLike[str]) -> None:
        import onnxruntime  # After dermwave, which turns its telemetry off.

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
        inputs = self._session.get_inputs()
        if [len(given.shape) for given in inputs] != [4]:
            raise ValueError("its input is not one batch of images")
        self._input, shape = inputs[0].name, inputs[0].shape
        self.channels_last = shape[3] == 3
        height, width = (s if isinstance(s, int) else 224 for s in shape[2 - self.channels_last :][:2])
        self.size = (width, height)

    def __call__(self, image: Image.Image) -> NDArray[Any]:
        """The first output, for a batch of this one image."""
        batch = imagenet_input(image, self.size)
        batch = batch.transpose(0, 2, 3, 1) if self.channels_last else batch
        return np.asarray(self._session.run(None, {self._input: batch})[0])


def check_image_model(file: os.PathLike[str], image: Image.Image) -> None:
    try:
        OnnxImageModel(file)(image)
    except Exception as error:  # onnxruntime's errors share no narrower base.
        raise DermwaveError(
            f"{file} is not an ONNX model that takes one float32 RGB image: {error}"
        ) from error


def imagenet_input(image: Image.Image, size: tuple[int, int]) -> NDArray[np.float32]:
    small = image.resize(size, Image.Resampling.BOX, reducing_gap=1.0)
    planes = np.array([np.asarray(band) for band in small.split()], np.float32)
    planes -= _IMAGENET_MEAN
    planes *= 1 / _IMAGENET_SPREAD
    return planes[None]
