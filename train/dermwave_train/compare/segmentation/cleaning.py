"""From a mask of all that is dark to a mask of the lesion alone."""

import numpy as np
from scipy import ndimage
from skimage import measure, morphology

from dermwave_train.compare.images import Mask, Rgb

_HAIR_WIDTH = 6
# Pigment barely darkens red. What is this much darker than the skin in red, in a corner, is the lens's rim.
_SHADOW = 0.6


def remove_hair(dark: Mask) -> Mask:
    """Removes lines up to _HAIR_WIDTH pixels wide, and gives the rest its size back."""
    return np.asarray(morphology.opening(dark, _square(_HAIR_WIDTH + 1)))


def dark_corners(rgb: Rgb) -> Mask:
    """The shadow round the field of view, with its blurred edge."""
    red = rgb[..., 0]
    objects = measure.label(red < _SHADOW * np.percentile(red[::4, ::4], 90))
    in_corners = objects[[0, 0, -1, -1], [0, -1, 0, -1]]
    # A dark lesion may run into a corner too, but the shadow never reaches the middle.
    shadows = set(in_corners) - {0, objects[len(red) // 2, red.shape[1] // 2]}
    return np.asarray(morphology.dilation(np.isin(objects, list(shadows)), _square(21)))


def central_object(dark: Mask) -> Mask:
    """The largest object, counting what is near the middle most, without holes. If there is none, all."""
    objects = measure.label(morphology.closing(dark, _square(9)))
    if not objects.any():
        return np.ones_like(dark)
    y, x = np.ogrid[-1 : 1 : len(dark) * 1j, -1 : 1 : dark.shape[1] * 1j]
    weights = np.bincount(objects.ravel(), (np.exp(-4 * y**2) * np.exp(-4 * x**2)).ravel())
    return np.asarray(ndimage.binary_fill_holes(objects == 1 + weights[1:].argmax()))


def _square(side: int) -> object:
    return morphology.footprint_rectangle((side, side), decomposition="separable")
