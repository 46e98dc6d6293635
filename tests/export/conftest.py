import numpy as np
import pytest
from PIL import Image, ImageOps

from dermwave.synthetic import draw_lesion


@pytest.fixture(scope="session")
def real_pixels(real_photos):
    def decoded(path):
        with Image.open(path) as image:
            return np.asarray(image.convert("RGB"))

    return [decoded(path) for path in real_photos]


@pytest.fixture(scope="session")
def odd_photos(mole):
    """Sizes that take each way through the scaling, and pictures at the ends of every range."""
    random = np.random.default_rng(0)
    sizes = [
        (568, 426),
        (284, 213),
        (283, 212),
        (333, 777),
        (500, 500),
        (1137, 853),
        (901, 1203),
        (2275, 1709),
    ]
    slivers = [(1, 1), (2, 3), (7, 4), (63, 90), (3000, 2), (3, 900), (1400, 310), (1400, 320), (9000, 70)]
    y, x = np.indices((426, 568))
    skin = Image.fromarray(np.uint8(random.normal((222, 178, 168), 6, (450, 600, 3))))
    skin.paste(draw_lesion(2, 0.2).resize((36, 27)), (280, 210))
    pictures = {f"{width}x{height}": mole.resize((width, height)) for width, height in sizes + slivers} | {
        "framed": ImageOps.expand(mole, (30, 0, 90, 45), "white"),
        "framed and large": ImageOps.expand(mole.resize((1201, 903)), (31, 77, 0, 45), "gray"),
        "palette": mole.quantize(256).convert("RGB"),
        "framed palette": ImageOps.expand(mole.quantize(256).convert("RGB"), 40, "blue"),
        "black": np.zeros((450, 600, 3), np.uint8),
        "white": np.full((450, 600, 3), 255, np.uint8),
        "noise": random.integers(0, 256, (450, 600, 3), np.uint8),
        "checks": np.uint8(255 * ((x // 3 + y // 5)[..., None] // [1, 2, 3] % 2)),
        "tiny lesion": skin,
        "all lesion": mole.crop((200, 150, 400, 300)).resize((600, 450)),
        "bare skin": mole.crop((0, 0, 80, 60)).resize((600, 450)),
    }
    return {name: np.asarray(picture) for name, picture in pictures.items()}
