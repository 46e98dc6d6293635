"""Each trait's share in a score: its exact Shapley value, against an ordinary mole."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Shares(NamedTuple):
    ordinary_score: float
    by_trait: dict[str, float]
    """They add up to the lesion's score less the ordinary one."""


def trait_shares(
    score: Callable[[NDArray[np.float64]], NDArray[np.float64]],
    traits: Sequence[str],
    row: NDArray[np.float64],
    ordinary_row: NDArray[np.float64],
) -> Shares:
    """`traits` has one for each feature. Every mix of the lesion's traits and the ordinary ones is scored."""
    names, trait_of_column = np.unique(traits, return_inverse=True)
    count = len(names)
    # A mix is a number, with a bit set for each trait that it takes from the lesion.
    bits, mixes = 1 << np.arange(count), np.arange(1 << count)
    takes = (mixes[:, None] & bits) > 0
    scores = score(np.where(takes[:, trait_of_column], row, ordinary_row))

    def share(bit: int) -> float:
        """What the trait adds to the score, averaged over every order of adding the traits."""
        without = mixes[mixes & bit == 0]
        weights = [1 / math.comb(count - 1, size) for size in takes[without].sum(axis=1)]
        return float(np.average(scores[without | bit] - scores[without], weights=weights))

    return Shares(float(scores[0]), dict(zip(names.tolist(), map(share, bits), strict=True)))
