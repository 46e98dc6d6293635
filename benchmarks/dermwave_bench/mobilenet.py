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

from dermwave.cli import tell
from dermwave.errors import DermwaveError
from dermwave.synthetic import draw_lesion
from dermwave_bench.tools import building, cache_folder
from dermwave_train.network import network_input

WEIGHTS = "timm/mobilenetv3_small_100.lamb_in1k"
SIDE = 224

# For each stage: how many blocks, the first one's stride, and their activation.
_STAGES = ((1, 2, "Relu"), (2, 2, "Relu"), (3, 2, "HardSwish"), (2, 1, "HardSwish"), (3, 2, "HardSwish"))


def mobilenet_files() -> list[Path]:
    """Downloads and converts it once. It ends at the embedding, as a two-class head costs next to nothing."""
    folder = cache_folder() / "mobilenetv3-small-1"
    names = ["mobilenetv3-small-float32.onnx", "mobilenetv3-small-int8.onnx"]
    if not folder.exists():
        with building(folder) as partial:
            onnx.save(_Builder(_download()).network(), partial / names[0])
            _quantise(partial / names[0], partial / names[1])
    return [folder / name for name in names]


def _download() -> dict[str, NDArray[np.float32]]:
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    tell(f"downloading {WEIGHTS} from huggingface.co")
    try:
        return load_file(hf_hub_download(WEIGHTS, "model.safetensors"))
    except Exception as error:  # The hub's errors, and its HTTP library's, share no narrower base.
        raise DermwaveError(f"cannot download {WEIGHTS}: {error}") from error


class _Builder:
    def __init__(self, weights: dict[str, NDArray[np.float32]]) -> None:
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def network(self) -> onnx.ModelProto:
        x = self._node("HardSwish", self._conv("image", "conv_stem", "bn1", stride=2))
        for stage, (blocks, stride, activation) in enumerate(_STAGES):
            for block in range(blocks):
                x = self._block(
                    x, f"blocks.{stage}.{block}.", 1 if block else stride, activation, residual=block > 0
                )
        x = self._node("HardSwish", self._conv(x, "blocks.5.0.conv", "blocks.5.0.bn1"))
        x = self._node(
            "Flatten", self._node("HardSwish", self._conv(self._node("GlobalAveragePool", x), "conv_head"))
        )
        image = helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, [1, 3, SIDE, SIDE])
        embedding = helper.make_tensor_value_info(x, onnx.TensorProto.FLOAT, [1, 1024])
        graph = helper.make_graph(self._nodes, "mobilenetv3_small", [image], [embedding], self._constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 15)], ir_version=8)

    def _block(self, start: str, name: str, stride: int, activation: str, residual: bool) -> str:
        expands = f"{name}conv_pwl.weight" in self._weights
        norms = (f"{name}bn{number}" for number in (1, 2, 3))
        x = self._node(activation, self._conv(start, f"{name}conv_pw", next(norms))) if expands else start
        x = self._node(activation, self._conv(x, f"{name}conv_dw", next(norms), stride))
        if f"{name}se.conv_reduce.weight" in self._weights:
            gate = self._node("Relu", self._conv(self._node("GlobalAveragePool", x), f"{name}se.conv_reduce"))
            x = self._node(
                "Mul", x, self._node("HardSigmoid", self._conv(gate, f"{name}se.conv_expand"), alpha=1 / 6)
            )
        x = self._conv(x, f"{name}conv_pwl" if expands else f"{name}conv_pw", next(norms))
        return self._node("Add", x, start) if residual else x

    def _conv(self, x: str, name: str, norm: str | None = None, stride: int = 1) -> str:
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

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], output, **attributes))
        return output


class _Examples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self) -> None:
        photos = (draw_lesion(seed, seed / 15) for seed in range(16))
        self._inputs: Iterator[dict[str, Any]] = (
            {"image": network_input(photo, (SIDE, SIDE))} for photo in photos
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
