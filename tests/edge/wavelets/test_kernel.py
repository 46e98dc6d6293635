import runpy
import threading
import time
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path

import numpy as np
import pytest

import dermwave
from dermwave import FilterBank, packet_energies
from dermwave._native import kernel
from dermwave.services.selftest import ASYMMETRIC, SYMMETRIC, integer_mole, wrong_answers
from dermwave.wavelets import TAP_UNIT, kernel_taps

PLANE = integer_mole(568, 432)[..., 1]


def test_every_feature_set_gives_its_known_answers():
    assert list(wrong_answers()) == []


def test_haar_energies_of_a_ramp_worked_out_by_hand():
    tap = round(TAP_UNIT / 2**0.5)
    ramp = np.tile(np.arange(0, 160, 10, dtype=np.uint8), (8, 1))
    energies = packet_energies(ramp, FilterBank("haar", (tap, tap), (-tap, tap)))
    np.testing.assert_allclose(energies[:8], [150, 0, 10, 0, 300, 0, 40, 0], atol=0.05)


@pytest.mark.parametrize("bank", [SYMMETRIC, ASYMMETRIC], ids=lambda bank: bank.name)
def test_every_build_gives_the_same_bits(bank):
    taps, _ = kernel_taps(bank)
    sums = []
    for folder in dermwave._native.__path__:
        spec = PathFinder.find_spec("kernel", [folder])
        spec.loader.exec_module(build := module_from_spec(spec))
        sums.append(build.packet_sums(PLANE.copy(), taps).tolist())
    assert all(other == sums[-1] for other in sums)


def test_strided_and_read_only_planes_are_fine():
    frozen = PLANE.copy()
    frozen.flags.writeable = False
    assert packet_energies(PLANE, SYMMETRIC).tolist() == packet_energies(frozen, SYMMETRIC).tolist()


@pytest.mark.parametrize(
    "plane",
    [np.zeros(shape, np.uint8) for shape in [(8, 12), (0, 8), (8,), (8, 8, 3), (8, 16392)]]
    + [np.zeros((8, 8)), [[0]]],
)
def test_bad_planes_are_refused(plane):
    with pytest.raises(ValueError, match="plane"):
        packet_energies(plane, SYMMETRIC)


@pytest.mark.parametrize("shape", [(6, 2, 4), (7, 1, 4), (7, 2, 6), (7, 2, 0)])
def test_the_kernel_checks_the_shape_of_its_taps(shape):
    with pytest.raises(ValueError, match="taps"):
        kernel.packet_sums(np.zeros((8, 8), np.uint8), np.zeros(shape, np.int16))


@pytest.mark.parametrize(
    ("low", "high"),
    [
        ((), ()),
        (SYMMETRIC.low, SYMMETRIC.high[:2]),
        (SYMMETRIC.low[:3], SYMMETRIC.high[:3]),
        (SYMMETRIC.low * 9, SYMMETRIC.high * 9),
        ((0.7, 0.7), (-0.7, 0.7)),
        ((2**40, 2**40), (-(2**40), 2**40)),
        ((0, 0), (0, 0)),
        (SYMMETRIC.high, SYMMETRIC.low),
    ],
)
def test_bad_taps_are_refused(low, high):
    with pytest.raises(ValueError, match="taps"):
        FilterBank("bad", low, high)


def test_other_threads_run_during_the_transform():
    plane, taps = np.zeros((4096, 4096), np.uint8), np.zeros((7, 2, 20), np.int16)
    worker = threading.Thread(target=kernel.packet_sums, args=(plane, taps))
    turns = 0
    worker.start()
    while worker.is_alive():
        time.sleep(0)
        turns += 1
    assert turns > 20  # Were the GIL held, this thread would get a turn or two, before and after.


def test_compiled_sources_refuse_to_run_as_plain_python():
    sources = [
        path
        for path in Path(dermwave.__file__).parent.rglob("*.py")
        if path.read_text().startswith("# cython:")
    ]
    assert sources
    for source in sources:
        with pytest.raises(ImportError):
            runpy.run_path(str(source))
