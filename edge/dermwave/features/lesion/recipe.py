"""Puts the parts together into a row of features."""

import numpy as np

from dermwave.features.feature_set import FIXED_POINT, FeatureSet, Measurement, Scaling, Transform
from dermwave.features.lesion import colour, pooling, shape, texture
from dermwave.features.lesion.outline import find_outline
from dermwave.features.lesion.pyramid import Colours, Pyramid
from dermwave.features.lesion.regions import Regions
from dermwave.imaging.frame import Frame
from dermwave.wavelets import FilterBank

_MAPS = (*colour.NAMES, *texture.NAMES)
_NAMES = (
    *(f"{statistic}:{name}" for statistic in pooling.STATISTICS for name in _MAPS),
    *colour.PERCENTILE_NAMES,
    *shape.NAMES,
)


class Lesion:
    """The lesion in a frame: its outline, and all that is measured of it without a wavelet."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.pyramid = Pyramid.of(frame)
        self.colours = self.pyramid.grid_colours()
        self.outline = find_outline(*self.colours._replace(lightness=self.pyramid.lightness_without_hairs()))
        self.regions = Regions(self.outline)
        self._skin_colour = colour.skin_colour(self.colours, self.regions)
        self._colour_maps = colour.colour_maps(self.colours, self._skin_colour)
        self._unpooled = [
            *colour.percentiles(self._colour_maps, self.regions),
            *shape.shape_of(self.outline, self.regions),
        ]

    def measure(self, bank: FilterBank, transform: Transform = FIXED_POINT) -> Measurement:
        textures = texture.texture_maps(self.pyramid, self.regions, bank, transform)
        maps = np.concatenate([self._colour_maps, *textures])
        pooled = pooling.pool(maps, _MAPS, self.regions)
        # Relative to itself the skin has no colour, so these hold its own.
        pooled["skin_mean"][: len(Colours._fields)] = self._skin_colour
        return Measurement(
            np.concatenate([*pooled.values(), self._unpooled]), dict(zip(_MAPS, maps, strict=True))
        )


def _is_summary(name: str) -> bool:
    statistic, _, _ = name.partition(":")
    return statistic.endswith("_mean") or statistic.startswith(("percentile", "shape"))


def _emphasis(name: str) -> float:
    """Set by hand, by AUC with each of ham10000, isic2016 and bcn-acral left out."""
    statistic, _, measured = name.partition(":")
    weight = 2.0 if _is_summary(name) else 1.0
    if statistic.startswith(("follows", "lopsidedness", "patchiness")):
        weight *= 0.5  # Many, and noisy.
    if statistic == "skin_mean" and measured in Colours._fields:
        weight *= 4  # Three, which would be lost among the rest.
    return weight * 1.4 if measured.endswith("_2") else weight  # The finest level says the most.


VERSION_1 = FeatureSet(
    "lesion",
    1,
    _NAMES,
    Lesion,
    default_wavelet="haar",  # The cheapest that the study finds within noise of its best.
    filtered_samples=6 * (284 * 216 + 3 * 142 * 108 + 71 * 54),
    novelty_features=tuple(filter(_is_summary, _NAMES)),
    # Set by hand on the same three sources, for AUC and steady verdicts. 64 axes lost accuracy.
    scaling=Scaling({"another_moment": 15.0, "another_camera": 0.5}, 96, tuple(map(_emphasis, _NAMES))),
    traits=(
        ("asymmetry of pigment", "lopsidedness:lightness"),
        ("border irregularity", "shape:perimeter"),
        ("colour variety", "lesion_spread:pigment_yellowness"),
        ("texture strength", "lesion_mean:edges_3"),
    ),
)
