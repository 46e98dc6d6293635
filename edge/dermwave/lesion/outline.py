"""Finds the dermatoscope's field of view and the lesion in it, as soft masks from 0 to 1."""

from dataclasses import dataclass

import numpy as np

from dermwave.lesion import grid
from dermwave.lesion.maps import Map, among_neighbours, mean, offsets, ramp


@dataclass(frozen=True)
class Outline:
    field: Map
    lesion: Map
    contrast: float
    """How much more pigment the lesion has than the skin."""


def find_outline(lightness: Map, redness: Map, yellowness: Map) -> Outline:
    # Pigment barely darkens red, and darkens blue the most.
    red = lightness + np.float32(11 / 16) * redness + np.float32(5 / 16) * yellowness
    blue = red - redness - yellowness

    # A dark lesion has light on both sides of it. A dark corner does not.
    lighting = np.maximum(*grid.fill_between(red))
    (bright,) = grid.quantiles(red, np.ones_like(red), (0.92,))
    field = ramp(lighting, bright - 0.85, bright - 0.5)
    field = among_neighbours(np.minimum, among_neighbours(np.minimum, field)) + np.float32(1e-6)
    x, y = offsets(field)
    outwards = (x * x + y * y) * np.float32(np.pi / field.sum())  # 1 at the rim of a round field.
    central = 1 / (1 + outwards * (1 + outwards))

    (usual_lighting,) = grid.quantiles(np.ascontiguousarray(lighting), field, (0.6,))
    vignette = np.minimum(lighting - np.float32(usual_lighting), np.float32(0)) * ramp(outwards, 0.2, 0.7)
    blue = grid.blur((blue - vignette) * field, 0.8) / grid.blur(field, 0.8)
    # A low quantile would be the lesion itself, when that fills the frame.
    (skin,) = grid.quantiles(blue, field * (outwards + np.float32(0.1)), (0.65,))
    root = np.sqrt(np.maximum(np.float32(skin) - blue, np.float32(0)))
    pigment = root * np.sqrt(root)

    very_central = central * central * central
    low, high = _two_levels(pigment, field * np.sqrt(central), first_cut=mean(pigment, field * very_central))
    in_field = np.minimum(2 * field, np.float32(1))
    pigmented = ramp(pigment, low + 0.2 * (high - low), low + 0.45 * (high - low) + 1e-4) * in_field
    # Keep what is joined to the large, central patch, and close its holes: bubbles, glare, pale areas.
    seeds = grid.blur(pigmented, 3.0) * very_central
    joined = grid.grow(ramp(seeds, 0.5 * seeds.max(), 0.9 * seeds.max() + 1e-9), pigmented)
    lesion = np.minimum(*grid.fill_between(joined)) * in_field
    return Outline(field, lesion + np.float32(1e-4) * field * very_central, high - low)


def _two_levels(pigment: Map, weights: Map, first_cut: float) -> tuple[float, float]:
    """The mean pigment of the skin and of the lesion, by the isodata method."""
    cut, weighted = first_cut, weights * pigment
    all_weight, all_pigment = float(weights.sum()), float(weighted.sum())
    for _ in range(4):
        above = ramp(pigment, 0.8 * cut, 1.2 * cut + 1e-4)
        weight, amount = float(np.vdot(above, weights)), float(np.vdot(above, weighted))
        low, high = (all_pigment - amount) / (all_weight - weight + 1e-3), amount / (weight + 1e-3)
        cut = (low + high) / 2
    return low, max(low, high)
