"""Puts the parts together into a row of 389 features, each named `statistic:map`."""

from typing import NamedTuple

from dermwave.wavelets import FilterBank
from dermwave_export.definition.arrays import Array, namespace
from dermwave_export.definition.lesion import packets
from dermwave_export.definition.lesion.colour import colour_maps, skin_colour
from dermwave_export.definition.lesion.outline import Outline, find_outline
from dermwave_export.definition.lesion.pooling import pool
from dermwave_export.definition.lesion.pyramid import (
    Colours,
    Pyramid,
    grid_colours,
    lightness_without_hairs,
    pyramid_of,
)
from dermwave_export.definition.lesion.regions import Geometry, Regions, geometry_of, regions_of
from dermwave_export.definition.lesion.shape import shape_of
from dermwave_export.definition.lesion.texture import texture_maps

VERSION = 2


class Lesion(NamedTuple):
    """All that is found in a half frame without a wavelet."""

    pyramid: Pyramid
    colours: Colours
    outline: Outline
    geometry: Geometry
    regions: Regions


def find_lesion(planes: Array) -> Lesion:
    pyramid = pyramid_of(planes)
    colours = grid_colours(pyramid)
    outline = find_outline(colours._replace(lightness=lightness_without_hairs(pyramid)))
    geometry = geometry_of(outline.lesion)
    return Lesion(pyramid, colours, outline, geometry, regions_of(outline, geometry.depth))


def features(lesion: Lesion, bank: FilterBank) -> tuple[tuple[str, ...], Array]:
    """The names and the values: 9 statistics of 39 maps, 3 of 9 packets, and 11 measures of shape."""
    pyramid, colours, outline, geometry, regions = lesion
    xp, skin = namespace(outline.lesion), skin_colour(colours, regions.skin)
    maps = colour_maps(colours, skin) | texture_maps(pyramid, geometry.waves[2], bank)
    pooled = pool(xp.stack(list(maps.values())), regions, geometry)
    # Against itself the skin has no colour, so these three hold its own.
    pooled["skin_mean"] = xp.concat([xp.stack(list(skin)), pooled["skin_mean"][len(skin) :]])
    energies = packets.packet_statistics(pyramid.half[0, ...], regions, bank)
    shape = shape_of(outline, geometry)
    names = (
        *(f"{statistic}:{name}" for statistic in pooled for name in maps),
        *(f"{statistic}:{name}" for statistic in energies for name in packets.NAMES),
        *(f"shape:{name}" for name in shape),
    )
    return names, xp.concat([*pooled.values(), *energies.values(), xp.stack(list(shape.values()))])
