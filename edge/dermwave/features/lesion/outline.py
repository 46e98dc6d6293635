"""Finds the dermatoscope's field of view and the lesion in it, as soft masks from 0 to 1.

The constants were set by hand, for the highest mean Dice on 650 clinicians' masks of ham10000 and isic2016.
"""

from typing import NamedTuple

import numpy as np

from dermwave._native import grid
from dermwave.features.lesion.maps import Map, mean, offsets


class Outline(NamedTuple):
    field: Map
    lesion: Map
    contrast: float
    """How much more pigment the lesion has than the skin."""


def find_outline(lightness: Map, redness: Map, yellowness: Map) -> Outline:
    # Pigment barely darkens red, and darkens blue the most.
    red = lightness + (11 / 16) * redness + (5 / 16) * yellowness
    blue = red - redness - yellowness

    # A dark lesion has light on both sides of it. A dark corner does not.
    lighting = np.maximum(*grid.fill_between(red))
    (bright,) = grid.quantiles(red, np.ones_like(red), (0.92,))
    field = grid.ramp(lighting, bright - 0.85, bright - 0.5)
    field = grid.erode(field, 2) + 1e-6
    x, y = offsets(field)
    outwards = (x * x + y * y) * (np.pi / grid.total(field))  # 1 at the rim of a round field.
    central = 1 / (1 + outwards * (1 + outwards))

    (usual_lighting,) = grid.quantiles(lighting, field, (0.6,))
    vignette = grid.positive(usual_lighting - lighting) * grid.ramp(outwards, 0.2, 0.7)
    blue = grid.blur((blue + vignette) * field, 0.75) / grid.blur(field, 0.75)
    # A low quantile would be the lesion itself, when that fills the frame.
    (skin,) = grid.quantiles(blue, field * (outwards + 0.1), (0.65,))
    root = np.sqrt(grid.positive(skin - blue))
    pigment = root * np.sqrt(root)

    very_central = central * central * central
    low, high = _two_levels(pigment, field * np.sqrt(central), first_cut=mean(pigment, field * very_central))
    in_field = grid.ramp(field, 0, 0.5)
    pigmented = grid.ramp(pigment, low + 0.2 * (high - low), low + 0.45 * (high - low) + 1e-4) * in_field
    # Keep what is joined to the large, central patch, and close its holes: bubbles, glare, pale areas.
    seeds = grid.blur(pigmented, 3.0) * very_central
    peak = float(seeds.max())
    joined = grid.grow(grid.ramp(seeds, 0.5 * peak, 0.9 * peak + 1e-9), pigmented)
    lesion = np.minimum(*grid.fill_between(joined)) * in_field
    return Outline(field, lesion + 1e-4 * field * very_central, high - low)


def _two_levels(pigment: Map, weights: Map, first_cut: float) -> tuple[float, float]:
    """The mean pigment of the skin and of the lesion, by the isodata method."""
    cut, weighted = first_cut, weights * pigment
    all_weight, all_pigment = grid.total(weights), grid.total(weighted)
    for _ in range(4):
        above = grid.ramp(pigment, 0.8 * cut, 1.2 * cut + 1e-4)
        weight, amount = float(np.vdot(above, weights)), float(np.vdot(above, weighted))
        low, high = (all_pigment - amount) / (all_weight - weight + 1e-3), amount / (weight + 1e-3)
        cut = (low + high) / 2
    return low, max(low, high)
