"""MobileNetV3-Small as ONNX, in float32 and int8, from timm's weights. Needs no PyTorch.

`python -m dermwave_bench.mobilenet` prints the path of the float32 one, for `dermwave compare --embedding`.
"""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnxruntime import quantization

from dermwave.synthetic import draw_lesion
from dermwave_bench.emulation.tools import building, cache_folder
from dermwave_bench.rivals.mobilenet_layout import EMBEDDING, SIDE, download_weights, embed
from dermwave_train.compare.image_model import imagenet_input


def mobilenet_files() -> list[Path]:
    """Downloads and converts it once. It ends at the embedding, as a two-class head costs next to nothing."""
    folder = cache_folder() / "mobilenetv3-small-1"
    names = ["mobilenetv3-small-float32.onnx", "mobilenetv3-small-int8.onnx"]
    if not folder.exists():
        with building(folder) as partial:
            onnx.save(_Builder(download_weights()).model(), partial / names[0])
            _quantise(partial / names[0], partial / names[1])
    return [folder / name for name in names]


class _Builder:
    def __init__(self, weights: dict[str, NDArray[np.float32]]) -> None:
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def model(self) -> onnx.ModelProto:
        x = embed(self, self._weights, "image")
        image = helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, [1, 3, SIDE, SIDE])
        embedding = helper.make_tensor_value_info(x, onnx.TensorProto.FLOAT, [1, EMBEDDING])
        graph = helper.make_graph(self._nodes, "mobilenetv3_small", [image], [embedding], self._constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 15)], ir_version=8)

    def conv(self, x: str, name: str, norm: str | None = None, stride: int = 1) -> str:
        """With its batch normalisation folded in."""
        weight = self._weights[f"{name}.weight"]
        if norm:
            gain, shift, mean, variance = (
                self._weights[f"{norm}.{p}"] for p in ("weight", "bias", "running_mean", "running_var")
            )
            scale = gain / np.sqrt(variance + 1e-5)
            weight, bias = weight * scale[:, None, None, None], shift - mean * scale
        else:
            bias = self._weights[f"{name}.bias"]
        self._constants += [
            numpy_helper.from_array(weight, f"{name}.w"),
            numpy_helper.from_array(bias, f"{name}.b"),
        ]
        group = len(weight) if name.endswith("_dw") else 1
        return self._node(
            "Conv",
            x,
            f"{name}.w",
            f"{name}.b",
            strides=[stride] * 2,
            pads=[weight.shape[2] // 2] * 4,
            group=group,
        )

    def apply(self, operator: str, *inputs: str) -> str:
        return self._node(operator, *inputs, **({"alpha": 1 / 6} if operator == "HardSigmoid" else {}))

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], output, **attributes))
        return output


class _Examples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self) -> None:
        photos = (draw_lesion(seed, seed / 15) for seed in range(16))
        self._inputs: Iterator[dict[str, Any]] = (
            {"image": imagenet_input(photo, (SIDE, SIDE))} for photo in photos
        )

    def get_next(self) -> dict[str, Any] | None:
        return next(self._inputs, None)


def _quantise(source: Path, target: Path) -> None:
    logging.disable(logging.WARNING)  # It advises a pre-processing step that has nothing to do here.
    try:
        quantization.quantize_static(source, target, _Examples(), per_channel=True)
    finally:
        logging.disable(logging.NOTSET)


if __name__ == "__main__":
    print(mobilenet_files()[0])
