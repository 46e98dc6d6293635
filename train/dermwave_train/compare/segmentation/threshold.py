"""The lesion as what is darker than Otsu's threshold in blue, the channel that pigment darkens the most."""

from typing import Any

from numpy.typing import NDArray
from scipy import ndimage
from skimage import filters

from dermwave_train.compare.images import Mask, Rgb
from dermwave_train.compare.segmentation.cleaning import central_object, dark_corners, remove_hair


def by_threshold(rgb: Rgb) -> Mask:
    return dark_object(rgb, ndimage.uniform_filter(rgb[..., 2], 5))


def dark_object(rgb: Rgb, smooth_blue: NDArray[Any]) -> Mask:
    field = ~dark_corners(rgb)
    cut = filters.threshold_otsu(rgb[..., 2][field]) if field.any() else 0
    return central_object(remove_hair(field & (smooth_blue <= cut)))
