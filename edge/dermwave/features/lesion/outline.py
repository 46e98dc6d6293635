"""Finds the dermatoscope's field of view and the lesion in it, as soft masks from 0 to 1.

The constants were set by hand, for the highest mean Dice on 650 clinicians' masks of ham10000 and isic2016.
"""

import math
from typing import NamedTuple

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
    lighting = red.fill_across().maximum(red.fill_down())
    (bright,) = red.quantiles(red.filled(1), (0.92,))
    field = lighting.ramp(bright - 0.85, bright - 0.5).erode(2) + 1e-6
    x, y = offsets(field)
    outwards = (x * x + y * y) * (math.pi / field.total())  # 1 at the rim of a round field.
    central = 1 / (1 + outwards * (1 + outwards))

    (usual_lighting,) = lighting.quantiles(field, (0.6,))
    vignette = (usual_lighting - lighting).maximum(0) * outwards.ramp(0.2, 0.7)
    blue = ((blue + vignette) * field).blur(0.75) / field.blur(0.75)
    # A low quantile would be the lesion itself, when that fills the frame.
    (skin,) = blue.quantiles(field * (outwards + 0.1), (0.65,))
    root = (skin - blue).maximum(0).sqrt()
    pigment = root * root.sqrt()

    very_central = central * central * central
    middle = field * very_central
    low, high = _two_levels(pigment, field * central.sqrt(), first_cut=mean(pigment, middle))
    in_field = field.ramp(0, 0.5)
    pigmented = pigment.ramp(low + 0.2 * (high - low), low + 0.45 * (high - low) + 1e-4) * in_field
    # Keep what is joined to the large, central patch, and close its holes: bubbles, glare, pale areas.
    seeds = pigmented.blur(3.0) * very_central
    peak = seeds.max()
    joined = seeds.ramp(0.5 * peak, 0.9 * peak + 1e-9).grow(pigmented)
    lesion = joined.fill_across().minimum(joined.fill_down()) * in_field
    return Outline(field, lesion + 1e-4 * middle, high - low)


def _two_levels(pigment: Map, weights: Map, first_cut: float) -> tuple[float, float]:
    """The mean pigment of the skin and of the lesion, by the isodata method."""
    cut, weighted = first_cut, weights * pigment
    all_weight, all_pigment = weights.total(), weighted.total()
    for _ in range(4):
        above = pigment.ramp(0.8 * cut, 1.2 * cut + 1e-4)
        weight, amount = above.dot(weights), above.dot(weighted)
        low, high = (all_pigment - amount) / (all_weight - weight + 1e-3), amount / (weight + 1e-3)
        cut = (low + high) / 2
    return low, max(low, high)
