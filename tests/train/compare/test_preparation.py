import numpy as np
from scipy import ndimage

from dermwave_train.compare.preparation import equalise, median_filter, stretch_contrast


def test_equalising_maps_each_level_to_the_share_of_samples_up_to_it():
    rgb = np.array([[[10, 10, 10], [10, 20, 20]], [[20, 30, 30], [30, 30, 200]]], np.uint8)
    # Of 12 samples, 4 are up to 10, 7 up to 20 and 11 up to 30.
    assert equalise(rgb).tolist() == [[[85, 85, 85], [85, 149, 149]], [[149, 234, 234], [234, 234, 255]]]


def test_the_median_filter_matches_scipy():
    rgb = np.random.default_rng(0).integers(256, size=(20, 30, 3), dtype=np.uint8)
    assert np.array_equal(median_filter(rgb), ndimage.median_filter(rgb, (3, 3, 1), mode="nearest"))


def test_stretching_is_one_straight_line_for_all_channels():
    assert stretch_contrast(np.array([[[100, 110, 120], [151, 100, 100]]], np.uint8)).tolist() == [
        [[0, 50, 100], [255, 0, 0]]
    ]
