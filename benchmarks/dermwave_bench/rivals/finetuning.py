"""MobileNetV3-Small, fine-tuned as a team with our photos would do it. This alone needs PyTorch."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor
from torch.nn import functional
from tqdm import trange

from dermwave_bench.rivals.mobilenet_layout import EMBEDDING, SIDE, download_weights, embed

STEPS, BATCH = 5000, 32
_STORED_SIDE = 288  # Leaves room to zoom in without enlarging.
_IMAGENET_MEAN = torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
_IMAGENET_SPREAD = torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)
_OPERATORS: dict[str, Callable[..., Tensor]] = {
    "Relu": functional.relu,
    "HardSwish": functional.hardswish,
    "HardSigmoid": functional.hardsigmoid,
    "GlobalAveragePool": lambda x: functional.adaptive_avg_pool2d(x, 1),
    "Mul": torch.mul,
    "Add": torch.add,
    "Flatten": lambda x: x.flatten(1),
}


class FineTunedMobileNet:
    def __init__(self, classes: int) -> None:
        torch.manual_seed(0)
        self._weights = {
            name: torch.tensor(array, requires_grad=name.endswith(("weight", "bias")))
            for name, array in download_weights().items()
            if not name.startswith("classifier")
        }
        self._head = torch.nn.Linear(EMBEDDING, classes)
        self._is_training = False

    def fit(self, photos: Sequence[Path], classes: NDArray[np.int64], weights: NDArray[np.float64]) -> None:
        """All layers, by AdamW on one cycle. Photos are drawn in proportion to their weights."""
        random, stored = np.random.default_rng(0), [_load(photo) for photo in photos]
        parameters = [*(w for w in self._weights.values() if w.requires_grad), *self._head.parameters()]
        optimiser = torch.optim.AdamW(parameters, weight_decay=0.05, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-3, STEPS, pct_start=0.1)
        batches = random.choice(len(photos), (STEPS, BATCH), p=weights / weights.sum())
        self._is_training = True
        for step in trange(STEPS, desc="fine-tuning", mininterval=30):
            views = [_random_view(stored[index], random) for index in batches[step]]
            logits = self._logits(_with_random_colours(_as_batch(views)))
            loss = functional.cross_entropy(
                logits, torch.tensor(classes[batches[step]]), label_smoothing=0.05
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
        self._is_training = False

    def chances(self, photos: Sequence[Path]) -> NDArray[np.float64]:
        """`result[photo, class]`, from one view of the whole photo, as a device would take it."""
        views = [_load(photo).resize((SIDE, SIDE), Image.Resampling.BILINEAR) for photo in photos]
        with torch.no_grad():
            batches = (_as_batch(views[start : start + BATCH]) for start in range(0, len(views), BATCH))
            return np.asarray(
                torch.cat([self._logits(batch).softmax(1) for batch in batches]).numpy(), np.float64
            )

    def conv(self, x: Tensor, name: str, norm: str | None = None, stride: int = 1) -> Tensor:
        weight, bias = self._weights[f"{name}.weight"], self._weights.get(f"{name}.bias")
        groups = len(weight) if name.endswith("_dw") else 1
        x = functional.conv2d(x, weight, bias, stride, padding=weight.shape[2] // 2, groups=groups)
        if not norm:
            return x
        mean, variance, gain, shift = (
            self._weights[f"{norm}.{part}"] for part in ("running_mean", "running_var", "weight", "bias")
        )
        return functional.batch_norm(x, mean, variance, gain, shift, self._is_training)

    def apply(self, operator: str, *inputs: Tensor) -> Tensor:
        return _OPERATORS[operator](*inputs)

    def _logits(self, batch: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            embedding = embed(self, self._weights, (batch - _IMAGENET_MEAN) / _IMAGENET_SPREAD)
        return self._head(functional.dropout(embedding.float(), 0.2, self._is_training))


def _load(photo: Path) -> Image.Image:
    with Image.open(photo) as image:
        image.draft("RGB", (_STORED_SIDE, _STORED_SIDE))
        return image.convert("RGB").resize((_STORED_SIDE, _STORED_SIDE), Image.Resampling.BILINEAR)


def _random_view(image: Image.Image, random: np.random.Generator) -> Image.Image:
    """From half of the photo to all of it, in any of the eight flips and turns."""
    sides = _STORED_SIDE * random.uniform(math.sqrt(0.5), 1, 2)
    corner = (_STORED_SIDE - sides) * random.uniform(0, 1, 2)
    (left, top), (right, bottom) = corner.tolist(), (corner + sides).tolist()
    view = image.resize((SIDE, SIDE), Image.Resampling.BILINEAR, (left, top, right, bottom))
    turn = int(random.integers(8))
    return view.transpose(Image.Transpose(turn)) if turn < len(Image.Transpose) else view


def _as_batch(views: Sequence[Image.Image]) -> Tensor:
    return torch.tensor(np.array(views)).permute(0, 3, 1, 2) / 255


def _with_random_colours(batch: Tensor) -> Tensor:
    """Other saturation, contrast, exposure and white balance for each photo."""

    def factors(reach: float, channels: int = 1) -> Tensor:
        return torch.empty(len(batch), channels, 1, 1).uniform_(-reach, reach).exp()

    batch = torch.lerp(batch.mean(1, keepdim=True), batch, factors(0.25))
    batch = torch.lerp(batch.mean((1, 2, 3), keepdim=True), batch, factors(0.25))
    return (batch * factors(0.2) * factors(0.08, 3)).clamp(0, 1).contiguous(memory_format=torch.channels_last)
