"""Colour, wavelet texture and shape, pooled over the lesion, its parts and the skin around it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dermwave.lesion import grid, texture
from dermwave.lesion.maps import Map
from dermwave.lesion.regions import Regions
from dermwave.lesion.scene import Scene, survey
from dermwave.photo import Frame
from dermwave.wavelets import FilterBank

_COLOURS = ("lightness", "redness", "yellowness", "pigment_redness", "pigment_yellowness")
_MAPS = (*_COLOURS, *texture.NAMES)
_PARTNERS = ("lightness", "redness", "yellowness", "spots_2")
_STATISTICS = (
    *("lesion_mean", "core_less_rim", "halo_mean", "skin_mean"),
    *("lesion_spread", "core_spread", "rim_spread", "lopsidedness", "patchiness"),
    *(f"follows_{name}" for name in _PARTNERS),
)
_PERCENTILES = (2, 10, 50, 90, 98)
_SHAPE = (
    *("area", "share_of_field", "perimeter", "roughness", "softness", "contrast", "sprawl", "cut_off"),
    *("two_lobes", "three_lobes", "four_lobes"),
)

NAMES = (
    *(f"{statistic}:{name}" for statistic in _STATISTICS for name in _MAPS),
    *(f"percentile_{percentile}:{name}" for name in _COLOURS for percentile in _PERCENTILES),
    *(f"shape:{name}" for name in _SHAPE),
)
TRAITS = (
    ("asymmetry of pigment", "lopsidedness:lightness"),
    ("border irregularity", "shape:perimeter"),
    ("colour variety", "lesion_spread:pigment_yellowness"),
    ("texture strength", "lesion_mean:edges_3"),
)
OVERALL = "^(.*_mean|percentile_.*|shape):"
FILTERED_SAMPLES = 6 * (284 * 216 + 3 * 142 * 108 + 71 * 54)


def extract(frame: Frame, bank: FilterBank) -> NDArray[np.float64]:
    scene, lesion = survey(frame), _without_wavelets(frame)
    maps = np.concatenate([lesion.colours, *texture.texture_maps(scene, lesion.regions, bank)])
    pooled = _pool(maps, lesion.regions)
    # Relative to itself the skin has no colour, so these three hold its own.
    pooled[_STATISTICS.index("skin_mean"), :3] = lesion.skin_colour
    return np.concatenate([pooled.ravel(), lesion.percentiles, lesion.shape])


class _Lesion(NamedTuple):
    regions: Regions
    skin_colour: list[float]
    colours: list[Map]
    """Relative to the skin's."""
    percentiles: list[float]
    shape: NDArray[np.float64]


@lru_cache(maxsize=1)
def _without_wavelets(frame: Frame) -> _Lesion:
    """Cached, as a study asks for the same frame once for every wavelet."""
    scene = survey(frame)
    regions = Regions(scene.outline)
    skin_colour = [np.vdot(plane, regions.weights[-1]) for plane in scene.colours]
    lightness, redness, yellowness = map(np.subtract, scene.colours, skin_colour)
    # Colour for each unit of darkness tells brown from grey and blue, however deep the pigment.
    per_darkness = 1 / (grid.positive(-lightness) + 0.25)
    colours = [lightness, redness, yellowness, redness * per_darkness, yellowness * per_darkness]
    shares, inside = tuple(percent / 100 for percent in _PERCENTILES), regions.weights[0][regions.box].copy()
    percentiles = [
        value for plane in colours for value in grid.quantiles(plane[regions.box].copy(), inside, shares)
    ]
    return _Lesion(regions, skin_colour, colours, percentiles, _shape(scene, regions))


def _pool(maps: Map, regions: Regions) -> NDArray[np.float64]:
    """`result[statistic, map]`. Each statistic is a weighted sum of a map or of its square."""
    halo, skin = grid.weighted_sums(maps, regions.weights[3:])
    # The other weights are nil outside the lesion, so the rest of the frame can be skipped.
    stacks = (maps, regions.weights[:3], regions.waves[:3], regions.reach)
    rows, columns = regions.box
    maps, inside, waves, reach = (stack[..., rows, columns].copy() for stack in stacks)
    inside /= inside.sum(axis=(1, 2), keepdims=True)
    lesion, partners = inside[0], [_MAPS.index(name) for name in _PARTNERS]
    # One side against the other, then in two and three lobes, then with core and rim opposed.
    angular = np.concatenate([*(waves * (reach * lesion)), waves[0] * ((3 * reach - 2) * lesion)])
    weights = np.concatenate([inside, angular, maps[partners] * lesion])

    sums = grid.weighted_sums(maps, weights)
    whole, core, rim = sums[:3]
    spreads = np.sqrt(np.maximum(grid.weighted_sums(maps * maps, inside) - sums[:3] ** 2, 0) + 1e-4)
    centred = (sums[3:] - np.outer(list(map(grid.total, weights[3:])), whole)) / spreads[0]
    asymmetries = (np.sqrt((part**2).sum(axis=0) + 0.002) for part in (centred[:2], centred[2:8]))
    correlations = centred[8:] / spreads[0, partners, None]
    return np.array([whole, core - rim, halo, skin, *np.log(spreads), *asymmetries, *correlations])


def _shape(scene: Scene, regions: Regions) -> NDArray[np.float64]:
    """In the order of _SHAPE."""
    lesion, field = scene.outline.lesion, scene.outline.field
    perimeter = grid.edge_length(lesion) + 1
    away_from_rim = grid.erode(field, 2)[2:-2, 2:-2]
    outer_mass = regions.weights[0] * regions.reach**2
    lobes = regions.waves[1:].reshape(3, 2, -1) @ outer_mass.ravel()
    return np.array(
        [
            np.log(regions.area + 1),
            np.sqrt(regions.area / grid.total(field)),
            np.log(perimeter / regions.radius),
            np.log(perimeter / (grid.edge_length(grid.ramp(regions.depth, 0.3, 0.7)) + 1)),
            1 - np.vdot(regions.weights[0], lesion),
            np.log(scene.outline.contrast + 0.01),
            np.log(grid.total(outer_mass) + 0.1),
            (regions.area - np.vdot(lesion[2:-2, 2:-2], away_from_rim)) / regions.radius,
            *np.sqrt(np.hypot(*lobes.T) + 0.003),
        ]
    )
