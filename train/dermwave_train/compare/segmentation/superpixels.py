"""The lesion as clusters of superpixels that are alike in colour and texture."""

from typing import Any

import numpy as np
import pywt
from numpy.typing import NDArray
from PIL import Image
from skimage import segmentation

from dermwave_train.arrays import Floats, Ints
from dermwave_train.compare.images import Mask, Rgb, grey, halved
from dermwave_train.compare.segmentation.clustering import FuzzySpectralClustering
from dermwave_train.compare.segmentation.threshold import dark_object

_SUPERPIXELS = 300
_CLUSTERS = 10
_HSV_BINS = (4, 8, 2)
_TEXTURE_WEIGHT = 0.1


def by_superpixels(rgb: Rgb) -> Mask:
    """The clusters that are dark on average."""
    small = halved(rgb)  # SLIC is slow, and its superpixels are far larger than a pixel.
    labels = segmentation.slic(small, _SUPERPIXELS, max_num_iter=5, start_label=0)
    if labels.max() >= _CLUSTERS:  # Strong noise can leave fewer superpixels than that.
        labels = FuzzySpectralClustering(_CLUSTERS).fit_predict(describe_superpixels(small, labels))[labels]
    blue = _means(small[..., 2], labels)[labels]
    return dark_object(rgb, blue.repeat(2, axis=0).repeat(2, axis=1)[: len(rgb), : rgb.shape[1]])


def describe_superpixels(rgb: Rgb, labels: Ints) -> Floats:
    """For each, histograms of hue, saturation and value, then energies in three directions at two levels."""
    hsv = np.asarray(Image.fromarray(rgb).convert("HSV"))
    shares = [
        _means(hsv[..., channel] // (256 // bins) == part, labels)
        for channel, bins in enumerate(_HSV_BINS)
        for part in range(bins)
    ]
    rows, columns = labels.shape
    padded = np.pad(grey(rgb), [(0, -rows % 4), (0, -columns % 4)], mode="edge").astype(np.float32)
    _, *levels = pywt.swt2(padded, "haar", level=2, trim_approx=True)
    energies = [_means(np.abs(band[:rows, :columns]), labels) for level in levels for band in level]
    return np.array([*shares, *(_TEXTURE_WEIGHT * np.log1p(energies))]).T


def _means(values: NDArray[Any], labels: Ints) -> Floats:
    return np.asarray(np.bincount(labels.ravel(), values.ravel()) / np.bincount(labels.ravel()).clip(1))
