"""The compiled features against their definition."""

import re
from pathlib import Path

import numpy as np
import pytest
import pywt

from dermwave import packet_energies
from dermwave.features import find_feature_set
from dermwave.wavelets import FilterBank
from dermwave_export.definition import paper
from dermwave_export.definition.lesion.features import features, find_lesion
from dermwave_export.definition.screening import FEATURE_SETS
from dermwave_train import filter_bank

LESION, PAPER = find_feature_set("lesion"), find_feature_set("paper")
HAAR = filter_bank("haar")
WAVELETS = ["haar", "rbio3.1", "db2", "bior1.5", "bior2.2", "bior3.1", "rbio1.3", "sym7", "coif5"]


def planes_of(frame):
    return np.moveaxis(frame.rgb, 2, 0).astype(np.float32)


def errors(photo, bank):
    frame = LESION.read(photo)
    compiled, defined = LESION.prepare(frame), find_lesion(planes_of(frame))
    for ours, theirs in zip(defined.outline, compiled.outline, strict=True):
        np.testing.assert_allclose(ours, np.asarray(theirs), atol=2e-3)
        assert np.min(ours) == pytest.approx(np.min(np.asarray(theirs)), rel=1e-2, abs=0)
    names, row = features(defined, bank)
    assert names == LESION.names
    return np.abs(row - LESION.extract(frame, bank))


def assert_within(limits, errors):
    """The second limit is for small differences of large sums, which float32 blurs."""
    is_difference = np.array(["_spread" in name or "cut_off" in name for name in LESION.names])
    too_far = errors > np.where(is_difference, limits[1], limits[0])
    assert not {
        name: error for name, error, is_off in zip(LESION.names, errors, too_far, strict=True) if is_off
    }


def test_the_newest_versions_are_the_ones_defined():
    assert {features.name: features.version for features in (LESION, PAPER)} == FEATURE_SETS


def test_lesion_features_of_real_photos(real_pixels):
    found = np.array([errors(photo, HAAR) for photo in real_pixels])
    assert_within((2e-5, 2e-4), np.median(found, axis=0))
    assert_within((2e-3, 2e-2), found.max(axis=0))


@pytest.mark.parametrize(
    "name",
    [
        "333x777",
        "500x500",
        "1400x310",
        "9000x70",
        "noise",
        "checks",
        "tiny lesion",
        "all lesion",
        "bare skin",
    ],
)
def test_lesion_features_of_odd_sizes_and_extremes(odd_photos, name):
    assert_within((5e-4, 2e-2), errors(odd_photos[name], HAAR))


@pytest.mark.parametrize("wavelet", WAVELETS)
def test_lesion_features_with_other_wavelets(mole, wavelet):
    assert_within((5e-4, 5e-3), errors(mole, filter_bank(wavelet)))


@pytest.mark.parametrize("name", ["568x426", "333x777", "1400x310", "white", "checks"])
def test_paper_features(odd_photos, name):
    frame, bank = PAPER.read(odd_photos[name]), filter_bank(PAPER.default_wavelet)
    assert PAPER.names == paper.NAMES
    np.testing.assert_allclose(paper.features(planes_of(frame), bank), PAPER.extract(frame, bank), rtol=1e-5)


def test_packet_energies_of_every_wavelet_follow_the_kernels_rounding(mole):
    smooth = np.ascontiguousarray(np.asarray(mole)[:48, :64, 1] // 4)
    banks = [filter_bank(name) for name in pywt.wavelist(kind="discrete") if pywt.Wavelet(name).dec_len <= 32]
    # No real wavelet reaches the limits on a filter's largest tap and on the sum of its taps.
    unit = 1 << 22
    banks.append(FilterBank("one tap", (0, 4 * unit, 0, 0), (0, -unit, unit, 0)))
    banks.append(FilterBank("many taps", (unit,) * 10, (unit, -unit) * 5))
    for bank in banks:
        defined, compiled = paper.packet_energies(np.float32(smooth), bank), packet_energies(smooth, bank)
        assert np.isclose(defined, compiled, rtol=1e-4).mean() > 0.6, bank.name
        # With long filters, float32 rounds about one sample in a thousand the other way.
        np.testing.assert_allclose(defined, compiled, rtol=1e-3, atol=0.02, err_msg=bank.name)


def test_every_name_can_be_looked_up():
    documented = set(re.findall(r"`(\w+)`", (Path(__file__).parents[3] / "docs/features.md").read_text()))
    parts = {part for name in LESION.names for part in re.sub(r"_\d$", "", name).split(":")}
    assert parts | {name.rpartition("_")[0] for name in PAPER.names} <= documented
