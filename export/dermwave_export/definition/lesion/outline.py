"""Finds the dermatoscope's field of view and the lesion in it, as soft masks from 0 to 1.

Colours are natural logarithms. The constants were set by hand, for the highest mean Dice on 650 clinicians'
masks of ham10000 and isic2016.
"""

import math
from typing import NamedTuple

from dermwave_export.definition.arrays import Array, namespace
from dermwave_export.definition.lesion.pyramid import Colours
from dermwave_export.definition.maps import (
    blur,
    erode,
    mean,
    offsets,
    positive,
    quantile,
    ramp,
    reconstruct,
    valleys_filled,
)


class Outline(NamedTuple):
    field: Array
    lesion: Array
    contrast: Array
    """How much more pigment the lesion has than the skin."""


def find_outline(colours: Colours) -> Outline:
    """Pigment barely darkens red and darkens blue the most, so red shows the lighting and blue the lesion."""
    xp = namespace(colours.lightness)
    red = colours.lightness + (11 / 16) * colours.redness + (5 / 16) * colours.yellowness
    blue = red - colours.redness - colours.yellowness
    # A dark lesion has light on both sides of it. A dark corner does not.
    lighting = xp.maximum(*valleys_filled(red))
    field = field_of_view(red, lighting)
    outwards = squared_radius(field)
    central = 1 / (1 + outwards * (1 + outwards))
    very_central = central * central * central

    pigment = pigment_of(blue + vignette(lighting, field, outwards), field, outwards)
    skin, dark = two_levels(pigment, field * xp.sqrt(central), first_cut=mean(pigment, field * very_central))
    in_field = ramp(field, 0.0, 0.5)
    pigmented = ramp(pigment, skin + 0.2 * (dark - skin), skin + 0.45 * (dark - skin) + 1e-4) * in_field
    lesion = central_patch(pigmented, very_central) * in_field
    # The last term gives bare skin a lesion too: its middle.
    return Outline(field, lesion + 1e-4 * field * very_central, dark - skin)


def field_of_view(red: Array, lighting: Array) -> Array:
    """Where the lighting is within 0.5, fading to 0.85, of red's 92nd percentile, less a rim of two cells."""
    bright = quantile(red, namespace(red).ones_like(red), 0.92)
    return erode(ramp(lighting, bright - 0.85, bright - 0.5), 2) + 1e-6


def squared_radius(field: Array) -> Array:
    """(x^2 + y^2) pi / area, about the field's centre: 1 at the rim of a round field."""
    x, y = offsets(field)
    return (x * x + y * y) * (math.pi / namespace(field).sum(field))


def vignette(lighting: Array, field: Array, outwards: Array) -> Array:
    """How far the lighting falls below its 60th percentile, away from the centre."""
    return positive(quantile(lighting, field, 0.6) - lighting) * ramp(outwards, 0.2, 0.7)


def pigment_of(blue: Array, field: Array, outwards: Array) -> Array:
    """max(skin - blue, 0)^(3/4), after a blur of 0.75 cells within the field.

    The skin's blue is the 65th percentile, weighted outwards, as the lesion may fill most of the frame.
    """
    xp = namespace(blue)
    smooth = blur(blue * field, 0.75) / blur(field, 0.75)
    root = xp.sqrt(positive(quantile(smooth, field * (outwards + 0.1), 0.65) - smooth))
    return root * xp.sqrt(root)


def two_levels(pigment: Array, weights: Array, first_cut: Array) -> tuple[Array, Array]:
    """The mean pigment of the skin and of the lesion, by four rounds of isodata (Ridler and Calvard 1978).

    Each round takes the means on both sides of a cut, softened by 20%, and puts the cut halfway between them.
    """
    xp, cut = namespace(pigment), first_cut
    for _ in range(4):
        above = weights * ramp(pigment, 0.8 * cut, 1.2 * cut + 1e-4)
        low, high = (xp.sum(side * pigment) / (xp.sum(side) + 1e-3) for side in (weights - above, above))
        cut = (low + high) / 2
    return low, xp.maximum(low, high)


def central_patch(pigmented: Array, centrality: Array) -> Array:
    """What is joined to the large, central patch, with its holes closed: bubbles, glare and pale areas."""
    xp = namespace(pigmented)
    seeds = blur(pigmented, 3.0) * centrality
    peak = xp.max(seeds)
    return xp.minimum(*valleys_filled(reconstruct(ramp(seeds, 0.5 * peak, 0.9 * peak + 1e-9), pigmented)))
