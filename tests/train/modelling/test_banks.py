"""The kernel against its oracle, PyWavelets, for every wavelet."""

import numpy as np
import pytest
import pywt
from hypothesis import given, settings
from hypothesis import strategies as st

from dermwave import DermwaveError, extract_features, packet_energies
from dermwave.features import paper
from dermwave.imaging.frame import read_frame
from dermwave.wavelets import BAND_NAMES
from dermwave_train import WAVELETS, filter_bank

# The fixed-point error is a fraction of a band's least step. In photos it averages out; in
# regular patterns every sample rounds the same way.
RELATIVE, ON_PHOTOS, ON_PATTERNS = 0.002, 0.05, 0.5


def oracle(plane, wavelet):
    tree = pywt.WaveletPacket2D(plane.astype(float), wavelet, mode="periodization", maxlevel=3)
    return {node.path: np.abs(node.data).mean() for level in (1, 2, 3) for node in tree.get_level(level)}


def assert_matches(plane, wavelet, slack):
    expected = list(oracle(plane, wavelet).values())
    np.testing.assert_allclose(packet_energies(plane, filter_bank(wavelet)), expected, RELATIVE, slack)


def test_the_paper_has_53_wavelets_of_which_48_differ():
    assert (len(WAVELETS), WAVELETS[25], WAVELETS[45]) == (53, "bior1.5", "rbio3.1")
    assert len({(bank.low, bank.high) for bank in map(filter_bank, WAVELETS)}) == 48


def test_bands_have_pywavelets_names_and_order():
    assert tuple(oracle(np.zeros((8, 8)), "haar")) == BAND_NAMES


@pytest.mark.parametrize("wavelet", WAVELETS)
def test_energies_of_real_photos(wavelet, real_photos):
    for photo in real_photos[::6]:
        assert_matches(paper.luma_plane(read_frame(photo)), wavelet, ON_PHOTOS)


@pytest.mark.parametrize("wavelet", WAVELETS)
def test_energies_of_noise_black_white_and_checkerboards(wavelet):
    y, x = np.mgrid[:96, :96]
    boards = [(x // side + y // side) % 2 * 255 for side in (1, 2, 3, 4, 8, 16)]
    for plane in (np.random.default_rng(0).integers(0, 256, x.shape), 0 * x, 0 * x + 255, *boards):
        assert_matches(plane.astype(np.uint8), wavelet, ON_PATTERNS)


@pytest.mark.parametrize("wavelet", WAVELETS)
def test_the_worst_image_for_a_band_does_not_overflow(wavelet):
    """The image that maximises a coefficient is white where the coefficient's filter is positive."""
    responses = pywt.WaveletPacket(np.eye(256), wavelet, mode="periodization", maxlevel=3, axis=1)
    signs = [np.sign(node.data[:, 0]) for node in responses.get_level(3)]
    for down, across in zip(signs + signs, signs + signs[::-1], strict=True):
        for polarity in (1, -1):
            plane = (polarity * np.outer(down, across) > 0).astype(np.uint8) * 255
            # A wrapped sample would be off by thousands, which moves the mean of 1,024 by whole units.
            assert_matches(plane, wavelet, ON_PATTERNS)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(WAVELETS), st.integers(1, 9), st.integers(1, 9), st.integers(0, 1000))
def test_any_size_even_one_shorter_than_the_filter(wavelet, rows, columns, seed):
    plane = np.random.default_rng(seed).integers(0, 256, (8 * rows, 8 * columns), np.uint8)
    assert_matches(plane, wavelet, slack=1.5)  # A band may be one sample, whose rounding nothing averages.


def test_paper_features_follow_the_papers_definitions(mole):
    frame = np.asarray(mole.resize((568, 426)))
    luma = np.pad(frame @ [0.299, 0.587, 0.114], ((3, 3), (0, 0)), mode="symmetric").round()
    energies = oracle(luma, "bior1.5")
    features = dict(zip(paper.NAMES, extract_features(frame, "paper", filter_bank("bior1.5")), strict=True))
    assert len(features) == 252
    for band, energy in energies.items():
        siblings = [energies[band[:-1] + last] for last in "ahvd"]
        assert features[f"energy_{band}"] == pytest.approx(energy, rel=0.01, abs=0.05)
        assert features[f"to_largest_{band}"] == pytest.approx(energy / max(siblings), rel=0.06)
        assert features[f"to_others_{band}"] == pytest.approx(energy / (sum(siblings) - energy), rel=0.06)


@pytest.mark.parametrize(("name", "cause"), [("morl", "unknown wavelet"), ("db20", "32 at most")])
def test_unusable_wavelets_are_refused(name, cause):
    with pytest.raises(DermwaveError, match=cause):
        filter_bank(name)
