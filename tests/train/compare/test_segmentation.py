import numpy as np
import pytest
from scipy.spatial import distance
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score

from dermwave_bench.experiments.segmenters import SEGMENTERS, overlaps, photos_with_masks
from dermwave_train.compare.segmentation import dice
from dermwave_train.compare.segmentation.cleaning import central_object, dark_corners, remove_hair
from dermwave_train.compare.segmentation.clustering import FuzzySpectralClustering, KernelFuzzyCMeans
from dermwave_train.compare.segmentation.superpixels import describe_superpixels
from dermwave_train.modelling.augmentation import with_noise

BROWN, BLACK = (130, 80, 55), (12, 10, 10)


def test_dice_matches_scipy():
    found, expected = np.random.default_rng(0).random((2, 20, 30)) < 0.4
    assert dice(found, expected) == pytest.approx(1 - distance.dice(found.ravel(), expected.ravel()))


def test_hairs_go_and_the_lesion_keeps_its_size():
    lesion = np.zeros((100, 100), bool)
    lesion[30:70, 20:60] = True
    hairy = lesion.copy()
    hairy[48:54] = hairy[:, 80] = True
    assert np.array_equal(remove_hair(hairy), lesion)


def test_dark_corners_are_found_and_a_lesion_that_runs_into_one_is_not(disc, paint):
    shadow = ~disc(300)
    found = dark_corners(paint((shadow, BLACK), (disc(), BLACK)))
    assert found[shadow].all()
    assert not found[disc(280)].any()
    assert not dark_corners(paint((disc(250, (100, 100)), BLACK))).any()


def test_the_central_object_is_kept_and_filled_though_another_is_larger(disc):
    assert dice(central_object(disc(60) & ~disc(20) | disc(70, (75, 75))), disc(60)) > 0.999


def test_fuzzy_centres_are_a_fixed_point_that_an_outlier_barely_moves():
    centres = np.array([[0, 0], [6, 0]])
    points, labels = make_blobs(400, centers=centres, cluster_std=0.5, random_state=0)
    points = np.vstack([points, [[0, 25]] * 4])
    fuzzy = KernelFuzzyCMeans(2).fit(points)
    assert adjusted_rand_score(labels, fuzzy.labels_[:400]) == 1
    # A plain mean would be pulled up by 0.5.
    assert np.abs(np.sort(fuzzy.cluster_centers_, axis=0) - centres).max() < 0.1
    gaps = 1 - np.exp(-((points[7] - fuzzy.cluster_centers_) ** 2).sum(axis=1) / (2 * points.var(0).sum()))
    assert fuzzy.memberships_[7] == pytest.approx(gaps[::-1] / gaps.sum(), abs=1e-3)


def test_spectral_clustering_parts_rings_that_c_means_cannot():
    points, rings = make_circles(300, noise=0.03, factor=0.4, random_state=0)
    assert adjusted_rand_score(rings, KernelFuzzyCMeans(2).fit_predict(points)) < 0.3
    spectral = FuzzySpectralClustering(2).fit(points)
    assert adjusted_rand_score(rings, spectral.labels_) == 1
    assert not spectral.affinity_[rings == 0][:, rings == 1].any()
    assert spectral.affinity_.max() == 1
    assert ((spectral.affinity_ > 0) & (spectral.affinity_ < 1)).any()


def test_a_superpixel_is_described_by_its_colours_and_the_direction_of_its_texture():
    rgb = np.full((40, 120, 3), (200, 0, 0), np.uint8)
    rgb[:, 60:] = 100
    rgb[::2, 60:] = 200
    red, striped = describe_superpixels(rgb, np.tile(np.arange(120) // 60, (40, 1)))
    assert red[:14].tolist() == [1, 0, 0, 0, *[0] * 7, 1, 0, 1]
    assert striped[4:14].tolist() == [1, *[0] * 7, 0.5, 0.5]
    assert striped[-3] > 3 * max(*striped[-2:], red[-3])


@pytest.mark.parametrize("name", SEGMENTERS)
def test_a_drawn_lesion_is_found_among_hairs_and_dark_corners(name, disc, paint):
    hairs = np.zeros((426, 568), bool)
    hairs[100:103] = hairs[:, 250:252] = True
    lesion = disc(140)
    rgb = paint((lesion, BROWN), (hairs, BLACK), (~disc(320), BLACK))
    assert dice(SEGMENTERS[name](with_noise(rgb, 5, np.random.default_rng(0))), lesion) > 0.9


@pytest.mark.parametrize("source", ["ham10000", "isic2016"])
def test_masks_agree_with_the_clinics(real_data, source):
    found = [list(overlaps(*pair).values()) for pair in photos_with_masks(real_data / source)[::10]]
    outline, *others = np.mean(found, axis=0)
    assert outline > 0.85
    assert min(others) > 0.7
