"""The compiled frame against its definition, pixel for pixel."""

import numpy as np
import pytest

from dermwave.imaging.frame import read_frame
from dermwave_export.definition.frame import half_frame, half_of, whole_frame


def assert_same(defined, compiled, name):
    np.testing.assert_array_equal(np.moveaxis(defined.planes, 0, 2), compiled.rgb, err_msg=name)
    assert (defined.enlargement, defined.has_few_colours) == (compiled.enlargement, compiled.has_few_colours)


def test_frames_of_odd_sizes_and_extremes(odd_photos):
    for name, photo in odd_photos.items():
        assert_same(half_frame(photo), read_frame(photo, halved=True), name)
        assert_same(defined := whole_frame(photo), compiled := read_frame(photo), name)
        assert_same(half_of(defined), compiled.halved(), name)


def test_frames_of_real_photos(real_pixels):
    for number, photo in enumerate(real_pixels):
        assert_same(half_frame(photo), read_frame(photo, halved=True), str(number))


@pytest.mark.parametrize("width", [3500, 5702, 7001])
def test_whole_frames_from_blocks_that_are_no_power_of_two(mole, width):
    photo = np.asarray(mole.resize((width, 302)))
    assert_same(whole_frame(photo), read_frame(photo), str(width))


@pytest.mark.parametrize("colours", [256, 257])
@pytest.mark.parametrize("row", [0, 149, 299])
def test_one_pixel_in_any_row_can_be_the_colour_too_many(colours, row):
    palette = np.array([(200, 0, 0), (199, 255, 0), (200, 0, 255), (200, 1, 0)])
    palette = np.vstack([palette, np.random.default_rng(0).integers(0, 199, (253, 3))]).astype(np.uint8)
    photo = palette[np.random.default_rng(1).integers(0, 256, (300, 400))]
    photo[row, 7] = palette[colours - 1]
    assert half_frame(photo).has_few_colours == read_frame(photo).has_few_colours == (colours == 256)


@pytest.mark.parametrize("band", [(0, 0), (60, 0), (0, 60)])
def test_a_shrunk_photos_colours_count_only_if_it_was_cropped(band):
    random = np.random.default_rng(0)
    means = np.kron(random.integers(60, 190, (300, 600, 1)), np.ones((2, 2, 3)))
    ripples = np.kron(random.integers(0, 9, (300, 600, 3)), [[[1], [-1]], [[-1], [1]]])
    photo = np.pad(np.uint8(means + ripples), [(band[0], 0), (band[1], 0), (0, 0)], constant_values=255)
    assert half_frame(photo).has_few_colours == read_frame(photo, halved=True).has_few_colours == any(band)
