"""Inputs that are the same on every machine and in every library version, for known-answer tests."""

import numpy as np

from dermwave import FilterBank

# rbio3.1 and db2, so that the edge tests need no PyWavelets.
SYMMETRIC = FilterBank(
    "rbio3.1", (2965821, 8897462, 8897462, 2965821), (5931642, 17794925, -17794925, -5931642)
)
ASYMMETRIC = FilterBank(
    "db2", (-2171126, 3760510, 14034409, 8102773), (-8102773, 14034409, -3760510, -2171126)
)


def integer_mole(width, height):
    """A blotchy dark blob on pale skin, made with integer arithmetic alone."""
    y, x = np.mgrid[:height, :width].astype(np.int64)

    def speckle(cell):
        return ((x // cell * 73856093) ^ (y // cell * 19349663)) % 1021 % 32

    distance = ((x - width * 9 // 20) ** 2 + 2 * (y - height // 2) ** 2) * 4000 // height**2 + 3 * speckle(40)
    pigment = np.clip(500 - distance, 0, 100) * (80 + speckle(9) + speckle(30)) // 100
    rgb = (
        np.array([215, 175, 165])
        - pigment[..., None] * np.array([8, 9, 9]) // 10
        + speckle(2)[..., None] // 6
    )
    return rgb.clip(0, 255).astype(np.uint8)
