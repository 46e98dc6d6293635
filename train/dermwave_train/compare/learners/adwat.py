"""The adaptive wavelet tree, which splits only the channels that tell the classes apart."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from sklearn.metrics import roc_curve

from dermwave.wavelets import BAND_NAMES
from dermwave_train.arrays import Bools, Floats
from dermwave_train.compare.learners import Learner

_SHARE_OF_THE_BEST = 0.8


class _Test(NamedTuple):
    """Melanomas tend to have `side * row[column] >= limit`."""

    separation: float
    """Sensitivity plus specificity, less one."""
    column: int
    side: int
    limit: float


class AdaptiveWaveletTree(Learner):
    """Takes rows of the `paper` features. Its decision says which class's tree a photo's is more like.

    A channel is kept, and split further, if one of its three features separates the classes at
    least four fifths as well as the best at its level.
    """

    def fit(self, rows: Floats, is_melanoma: Bools) -> Self:
        self.tests_: list[_Test] = []
        channels = [0, 1, 2, 3]
        while channels:
            tests = {channel: _best_test(rows, is_melanoma, channel) for channel in channels}
            enough = _SHARE_OF_THE_BEST * max(tests.values()).separation
            kept = [channel for channel, test in tests.items() if test.separation >= enough]
            self.tests_ += [tests[channel] for channel in kept]
            children = (4 * channel + 4 + band for channel in kept for band in range(4))
            channels = [child for child in children if child < len(BAND_NAMES)]
        return self

    def decision_function(self, rows: Floats) -> Floats:
        matches = [test.side * rows[:, test.column] >= test.limit for test in self.tests_]
        return np.asarray(2 * np.mean(matches, axis=0) - 1)

    def choices(self, names: Sequence[str]) -> list[str]:
        return [
            f"a melanoma has {names[column]} {'>=' if side > 0 else '<='} {side * limit:.4g}"
            for _, column, side, limit in self.tests_
        ]


def _best_test(rows: Floats, is_melanoma: Bools, channel: int) -> _Test:
    node, band = divmod(channel, 4)
    tests = []
    for column in range(12 * node + band, 12 * node + 12, 4):
        for side in (1, -1):
            false_alarms, hits, limits = roc_curve(
                is_melanoma, side * rows[:, column], drop_intermediate=False
            )
            best = 1 + (hits - false_alarms)[1:].argmax()
            # Halfway to the next value, or a melanoma just beyond the last one seen would be missed.
            tests.append(_Test(hits[best] - false_alarms[best], column, side, limits[best : best + 2].mean()))
    return max(tests)
