import numpy as np

from dermwave_train.data.hamming import near_pairs


def test_codes_are_near_up_to_seven_bits_wherever_those_lie():
    random = np.random.default_rng(0)
    codes = random.integers(0, 2**64, 10_000, np.uint64)
    flips = [sum(1 << int(bit) for bit in random.permutation(64)[: n % 10]) for n in range(len(codes))]
    expected = {(n, n) for n in range(len(codes)) if n % 10 <= 7}
    assert near_pairs(codes ^ np.array(flips, np.uint64), codes) == expected


def test_nothing_is_near_no_codes():
    some, none = np.arange(3, dtype=np.uint64), np.empty(0, np.uint64)
    assert near_pairs(some, none) == near_pairs(none, some) == set()
