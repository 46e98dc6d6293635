"""Learns from each block of a lesion as if it were a photo."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import clone

from dermwave_train.arrays import Bools, Floats, Ints
from dermwave_train.compare.learners import Learner
from dermwave_train.compare.learners.chain import Chain


@dataclass(eq=False, repr=False)
class ByBlocks(Learner):
    """A row holds `blocks` shorter rows, of which some may be NaN. Its decision is the mean of theirs."""

    learner: Chain
    blocks: int

    def fit(self, rows: Floats, is_melanoma: Bools, groups: Ints) -> Self:
        photo_of, blocks = self._split(rows)
        self.learner_: Chain = clone(self.learner).fit(blocks, is_melanoma[photo_of], groups[photo_of])
        return self

    def decision_function(self, rows: Floats) -> Floats:
        photo_of, blocks = self._split(rows)
        return np.bincount(photo_of, self.learner_.decision_function(blocks)) / np.bincount(photo_of)

    def choices(self, names: Sequence[str]) -> list[str]:
        return self.learner_.choices([name.partition(":")[2] for name in names[: len(names) // self.blocks]])

    def _split(self, rows: Floats) -> tuple[Ints, Floats]:
        blocks = rows.reshape(len(rows), self.blocks, -1)
        is_there = ~np.isnan(blocks[..., 0])
        return is_there.nonzero()[0], blocks[is_there]
