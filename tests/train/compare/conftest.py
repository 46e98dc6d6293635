import numpy as np
import pytest
from skimage import draw


@pytest.fixture
def disc():
    """A mask of the frame's size."""

    def make(radius=100, centre=(213, 284)):
        mask = np.zeros((426, 568), bool)
        mask[draw.disk(centre, radius, shape=mask.shape)] = True
        return mask

    return make


@pytest.fixture
def paint():
    """Skin, with each (mask, colour) painted over it in turn."""

    def make(*layers):
        rgb = np.full((426, 568, 3), (220, 180, 165), np.uint8)
        for mask, colour in layers:
            rgb[mask] = colour
        return rgb

    return make
