import io

import numpy as np
import pytest
from PIL import Image

from dermwave.imaging.approximation import approximate
from dermwave.imaging.frame import read_frame


def waves(width, height):
    """The exact mean over each pixel of one pattern, with about six pixels of the result to a period."""

    def along(count, periods):
        return np.diff(np.sin(np.linspace(0, 2 * np.pi * periods, count + 1))) * count / (2 * np.pi * periods)

    return np.dstack([128 + 50 * along(width, 48) + 50 * along(height, 36)[:, None]] * 3)


@pytest.mark.parametrize("size", [(284, 213), (300, 225), (380, 285), (568, 426), (600, 450), (1000, 750)])
def test_fine_texture_keeps_its_strength_whatever_size_it_comes_in(size):
    result, exact = approximate(waves(*size).round().astype(np.uint8), (284, 212)), waves(284, 212)
    assert np.abs(result - exact).mean() < 1.5
    assert result.std() == pytest.approx(exact.std(), rel=0.025)


def test_a_whole_factor_gives_the_means_of_blocks():
    rgb = np.random.RandomState(0).randint(0, 256, (48, 64, 3)).astype(np.uint8)
    assert np.abs(approximate(rgb, (32, 24)) - rgb.reshape(24, 2, 32, 2, 3).mean(axis=(1, 3))).max() <= 0.5


def test_overshoot_at_a_hard_edge_is_clipped_and_never_wraps():
    rgb = np.zeros((45, 60, 3), np.uint8)
    rgb[:, 31:] = 255
    assert (np.diff(approximate(rgb, (56, 40)).astype(int), axis=1) >= 0).all()


def test_a_half_turn_gives_the_same_pixels(mole):
    frames = [
        read_frame(photo, halved=True).rgb for photo in (mole, mole.transpose(Image.Transpose.ROTATE_180))
    ]
    assert frames[0].shape == (212, 284, 3)
    assert np.array_equal(frames[0], frames[1][::-1, ::-1])


@pytest.mark.parametrize("size", [(600, 450), (2272, 1704), (2600, 1700), (1024, 1024)])
def test_a_jpeg_decoded_small_matches_one_decoded_whole(mole, size):
    file = io.BytesIO()
    mole.resize(size).save(file, "JPEG", quality=92)
    small, whole = (read_frame(photo, halved=True).rgb for photo in (file.getvalue(), Image.open(file)))
    assert np.abs(small.astype(int) - whole).mean() < 0.6


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (2000, 1), (5, 3000)])
def test_a_sliver_is_too_small_and_no_error(model, size):
    assert "too small" in model.predict(Image.new("RGB", size, "tan")).reason
