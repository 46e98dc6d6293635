"""Finds the 64-bit codes that differ in few bits, without comparing every pair.

Two such codes differ in at most one bit of one of their four quarters, so each quarter is an index.
"""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from dermwave_train.arrays import Bools, Ints

Codes: TypeAlias = NDArray[np.uint64]

_MOST_DIFFERING_BITS = 7
"""The most that four quarters can find."""
_QUARTER_BITS = 16
_AT_MOST_ONE_BIT = (0, *(1 << bit for bit in range(_QUARTER_BITS)))
_QUERIES_AT_ONCE = 8192


def near_pairs(queries: Codes, codes: Codes) -> set[tuple[int, int]]:
    """The indices of each query and each code that differ in at most seven bits."""
    pairs: set[tuple[int, int]] = set()
    for asked, held in zip(_quarters(queries), _quarters(codes), strict=True):
        for query, code in _candidates(asked, held):
            near = _has_at_most(_MOST_DIFFERING_BITS, queries[query] ^ codes[code])
            pairs.update(zip(query[near].tolist(), code[near].tolist(), strict=True))
    return pairs


def _quarters(codes: Codes) -> NDArray[np.uint16]:
    return np.ascontiguousarray(codes).view(np.uint16).reshape(-1, 4).T


def _candidates(asked: NDArray[np.uint16], held: NDArray[np.uint16]) -> Iterator[tuple[Ints, Ints]]:
    """Batches of the indices at which two quarters differ in at most one bit."""
    by_value = np.argsort(held)
    bucket_sizes = np.bincount(held, minlength=1 << _QUARTER_BITS)
    bucket_ends = bucket_sizes.cumsum()
    for first in range(0, len(asked), _QUERIES_AT_ONCE):
        for flip in _AT_MOST_ONE_BIT:
            buckets = asked[first : first + _QUERIES_AT_ONCE] ^ flip
            sizes = bucket_sizes[buckets]
            places = np.arange(sizes.sum()) + np.repeat(bucket_ends[buckets] - sizes.cumsum(), sizes)
            yield first + np.repeat(np.arange(len(buckets)), sizes), by_value[places]


def _has_at_most(set_bits: int, codes: Codes) -> Bools:
    for _ in range(set_bits):  # NumPy 1 cannot count bits, so the lowest is cleared that many times.
        codes = codes & (codes - np.uint64(1))
    return np.logical_not(codes)
