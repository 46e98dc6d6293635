"""Draws synthetic pictures that resemble dermoscopy, for examples, tests, self-checks and explanations.

They show that the software runs. They say nothing of how accurate it is.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dermwave.imaging.frame import Size

_SKIN = np.array([222.0, 178.0, 168.0])
# How strongly each pigment absorbs red, green and blue.
_MELANIN = np.array([0.50, 0.80, 1.10])
_DEEP_MELANIN = np.array([0.75, 0.50, 0.25])
_BLOOD = np.array([0.03, 0.16, 0.12])


def draw_lesion(seed: int = 0, irregularity: float = 0.0, size: Size = (600, 450)) -> Image.Image:
    """An even brown mole at irregularity 0, and a large, ragged, many-coloured one at 1."""
    random = np.random.RandomState(seed)  # Unlike a Generator's, its stream is the same in every NumPy.

    def mottle(cells: int) -> NDArray[np.float32]:
        coarse = random.standard_normal((cells * 3 // 4, cells)).astype(np.float32)
        return np.asarray(Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC))

    y, x = np.ogrid[-1 : 1 : size[1] * 1j, -1 : 1 : size[0] * 1j]
    distance = np.hypot(x * size[0] / size[1] * 0.9, y) / (0.4 + 0.25 * irregularity + 0.05 * random.rand())
    distance = distance + (0.03 + 0.16 * irregularity) * mottle(8) + (0.02 + 0.06 * irregularity) * mottle(28)
    inside = 1 / (1 + np.exp(np.clip((distance - 1) * 9, -30, 30)))
    network = 0.10 * mottle(130) + 0.06 * mottle(56)
    melanin = inside * np.maximum(
        1 + network + (0.04 + 0.4 * irregularity) * mottle(10), 0.1
    ) + 0.02 * mottle(70)
    deep = inside * irregularity * np.maximum(0.5 * mottle(6) + 0.25 * mottle(22) + 0.2, 0)
    blood = 0.15 * mottle(14) + 0.12 * mottle(90)
    density = melanin[..., None] * _MELANIN + deep[..., None] * _DEEP_MELANIN + blood[..., None] * _BLOOD
    rgb = _SKIN * np.exp(-density) + 1.2 * mottle(300)[..., None]
    return Image.fromarray(rgb.clip(0, 255).round().astype(np.uint8))
