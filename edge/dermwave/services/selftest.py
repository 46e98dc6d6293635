"""Known answers for each version of each feature set, for `dermwave doctor` and the tests.

Stored models depend on these numbers. A change that moves one is a new version of its feature set.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from dermwave.features import FEATURE_SETS
from dermwave.wavelets import FilterBank

SYMMETRIC = FilterBank(
    "rbio3.1", (2965821, 8897462, 8897462, 2965821), (5931642, 17794925, -17794925, -5931642)
)
ASYMMETRIC = FilterBank(
    "db2", (-2171126, 3760510, 14034409, 8102773), (-8102773, 14034409, -3760510, -2171126)
)

_CASES = (((600, 450), SYMMETRIC), ((1024, 1024), ASYMMETRIC), ((1800, 2400), SYMMETRIC))
# For each case, three sums of every third feature with alternating signs; then the tolerance. The
# paper's features are integers until their last division. The lesion's are float32 sums.
_ANSWERS: dict[tuple[str, int], tuple[list[list[float]], float]] = {
    ("paper", 1): (
        [
            [2334.7050865, 96.5929105, 206.2791487],
            [2407.6178631, 18.3411568, 320.3162759],
            [2013.0286019, 169.9279316, 207.9793873],
        ],
        1e-06,
    ),
    ("lesion", 1): ([[-0.799, -1.325, 13.705], [0.307, -1.663, 6.568], [-0.765, 0.809, 10.701]], 0.02),
    ("lesion", 2): ([[-4.6, -2.425, 5.374], [-2.209, -4.211, 3.317], [-5.395, 0.423, 4.175]], 0.02),
}


def wrong_answers() -> Iterator[str]:
    for case, (size, bank) in enumerate(_CASES):
        photo = integer_mole(*size)
        for features in FEATURE_SETS:
            row = features.extract(features.read(photo), bank)
            sums = np.array([row[i::3] @ (-1.0) ** np.arange(len(row[i::3])) for i in range(3)])
            expected, tolerance = _ANSWERS[features.name, features.version]
            if not np.allclose(sums, expected[case], rtol=0, atol=tolerance):
                yield f"{features.name} features at {size}: {sums.tolist()}, not {expected[case]}"


def integer_mole(width: int, height: int) -> NDArray[np.uint8]:
    """A blotchy dark blob on pale skin. Integer arithmetic makes it the same on every machine."""
    x, y = np.arange(width, dtype=np.int64), np.arange(height, dtype=np.int64)[:, None]

    def speckle(cell: int) -> NDArray[np.int16]:
        across, down = (
            (x // cell * 73856093 % 1021).astype(np.int16),
            (y // cell * 19349663 % 1021).astype(np.int16),
        )
        return (across ^ down) % 31

    distance = ((x - width * 9 // 20) ** 2 * 4000 // height**2).astype(np.int16)
    distance = distance + ((y - height // 2) ** 2 * 8000 // height**2).astype(np.int16) + 3 * speckle(40)
    pigment = np.clip(500 - distance, 0, 100) * (80 + speckle(9) + speckle(30)) // 110
    rgb = np.dstack([215 - pigment * 8 // 9, 175 - pigment, 165 - pigment])
    return np.asarray(rgb + speckle(2)[..., None] // 6, np.uint8)
