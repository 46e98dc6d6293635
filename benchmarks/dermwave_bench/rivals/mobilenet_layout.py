"""MobileNetV3-Small's layout and timm's weights for it, for any library that can build its layers."""

from collections.abc import Container
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from dermwave.cli import tell
from dermwave.errors import DermwaveError

WEIGHTS = "timm/mobilenetv3_small_100.lamb_in1k"
SIDE = 224
EMBEDDING = 1024

# For each stage: how many blocks, the first one's stride, and their activation.
_STAGES = ((1, 2, "Relu"), (2, 2, "Relu"), (3, 2, "HardSwish"), (2, 1, "HardSwish"), (3, 2, "HardSwish"))

Tensor = TypeVar("Tensor")


class Layers(Protocol[Tensor]):
    def conv(self, x: Tensor, name: str, norm: str | None = None, stride: int = 1) -> Tensor:
        """The convolution with timm's weights of this name, then the batch normalisation `norm`."""

    def apply(self, operator: str, *inputs: Tensor) -> Tensor:
        """One of ONNX's operators that has no weights."""


def download_weights() -> dict[str, NDArray[np.float32]]:
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    tell(f"downloading {WEIGHTS} from huggingface.co")
    try:
        return load_file(hf_hub_download(WEIGHTS, "model.safetensors"))
    except Exception as error:  # The hub's errors, and its HTTP library's, share no narrower base.
        raise DermwaveError(f"cannot download {WEIGHTS}: {error}") from error


def embed(layers: Layers[Tensor], weights: Container[str], image: Tensor) -> Tensor:
    """The network up to its embedding, without a classifier."""
    conv, apply = layers.conv, layers.apply

    def block(start: Tensor, name: str, stride: int, activation: str, residual: bool) -> Tensor:
        expands = f"{name}conv_pwl.weight" in weights
        norms = (f"{name}bn{number}" for number in (1, 2, 3))
        x = apply(activation, conv(start, f"{name}conv_pw", next(norms))) if expands else start
        x = apply(activation, conv(x, f"{name}conv_dw", next(norms), stride))
        if f"{name}se.conv_reduce.weight" in weights:
            squeezed = apply("Relu", conv(apply("GlobalAveragePool", x), f"{name}se.conv_reduce"))
            x = apply("Mul", x, apply("HardSigmoid", conv(squeezed, f"{name}se.conv_expand")))
        x = conv(x, f"{name}conv_pwl" if expands else f"{name}conv_pw", next(norms))
        return apply("Add", x, start) if residual else x

    x = apply("HardSwish", conv(image, "conv_stem", "bn1", stride=2))
    for stage, (blocks, stride, activation) in enumerate(_STAGES):
        for index in range(blocks):
            x = block(x, f"blocks.{stage}.{index}.", 1 if index else stride, activation, residual=index > 0)
    x = apply("HardSwish", conv(x, "blocks.5.0.conv", "blocks.5.0.bn1"))
    return apply("Flatten", apply("HardSwish", conv(apply("GlobalAveragePool", x), "conv_head")))
