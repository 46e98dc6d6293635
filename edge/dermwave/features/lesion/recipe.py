"""Puts the parts together into a row of features, once for each version."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dermwave.features.feature_set import FIXED_POINT, FeatureSet, Scaling, Transform
from dermwave.features.lesion import colour, packets, pooling, shape, texture
from dermwave.features.lesion.outline import find_outline
from dermwave.features.lesion.pyramid import Colours, Pyramid
from dermwave.features.lesion.regions import Regions
from dermwave.imaging.frame import Frame
from dermwave.wavelets import FilterBank

_MAPS = (*colour.NAMES, *texture.NAMES)
_PARTNERS = {f"follows_{name}": _MAPS.index(name) for name in (*Colours._fields, "spots_2")}


def _pooled_names(*statistics: str) -> tuple[str, ...]:
    return tuple(f"{statistic}:{name}" for statistic in statistics for name in _MAPS)


class Lesion:
    """The lesion in a frame: its outline, and all that is measured of it without a wavelet."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.pyramid = Pyramid.of(frame)
        self.colours = self.pyramid.grid_colours()
        self.outline = find_outline(*self.colours._replace(lightness=self.pyramid.lightness_without_hairs()))
        self.regions = Regions(self.outline)
        self.shape = shape.shape_of(self.outline, self.regions)
        self._skin_colour = colour.skin_colour(self.colours, self.regions)
        self._colour_maps = colour.colour_maps(self.colours, self._skin_colour)

    def _pooled_and(
        self, more: Sequence[ArrayLike], bank: FilterBank, transform: Transform, partners: Mapping[str, int]
    ) -> NDArray[np.float64]:
        textures = texture.texture_maps(self.pyramid, self.regions, bank, transform)
        pooled = pooling.pool(self._colour_maps + textures, self.regions, partners)
        # Relative to itself the skin has no colour, so these hold its own.
        pooled["skin_mean"][: len(Colours._fields)] = self._skin_colour
        return np.concatenate([*pooled.values(), *more])


class Version1(Lesion):
    NAMES = (*_pooled_names(*pooling.STATISTICS, *_PARTNERS), *colour.PERCENTILE_NAMES, *shape.NAMES)

    def measure(self, bank: FilterBank, transform: Transform = FIXED_POINT) -> NDArray[np.float64]:
        percentiles = colour.percentiles(self._colour_maps, self.regions)
        return self._pooled_and([percentiles, self.shape], bank, transform, _PARTNERS)


class Version2(Lesion):
    """Adds the packets. Version 1's correlations and percentiles earned no AUC on the corpus."""

    NAMES = (*_pooled_names(*pooling.STATISTICS), *packets.NAMES, *shape.NAMES)

    def __init__(self, frame: Frame) -> None:
        super().__init__(frame.halved())

    def measure(self, bank: FilterBank, transform: Transform = FIXED_POINT) -> NDArray[np.float64]:
        energies = packets.packet_features(self.pyramid, self.regions, bank, transform)
        return self._pooled_and([energies, self.shape], bank, transform, partners={})


def _is_summary(name: str) -> bool:
    statistic, _, _ = name.partition(":")
    return statistic.endswith("_mean") or statistic.startswith(("percentile", "shape"))


def _emphasis(name: str) -> float:
    """Set by hand, by AUC on ham10000, isic2016 and bcn-acral."""
    statistic, _, measured = name.partition(":")
    weight = 2.0 if _is_summary(name) else 1.0
    if statistic.startswith(("follows", "lopsidedness", "patchiness")):
        weight *= 0.5  # Many, and noisy.
    if statistic == "skin_mean" and measured in Colours._fields:
        weight *= 4  # Three, which would be lost among the rest.
    return weight * 1.4 if measured.endswith("_2") else weight  # The finest level says the most.


def _emphasis_2(name: str) -> float:
    """The skin's texture tells more of the camera. Set by mean AUC with a clinic of the corpus left out."""
    statistic, _, measured = name.partition(":")
    is_skin_texture = statistic == "skin_mean" and measured not in colour.NAMES
    return _emphasis(name) * (0.3 if is_skin_texture else 1) * (0.5 if measured.startswith("packet") else 1)


@cache
def _scaling() -> Scaling:
    """Set by hand on the same three sources, for AUC and steady verdicts. 64 axes lost accuracy."""
    return Scaling({"another_moment": 15.0, "another_camera": 0.5}, 96, tuple(map(_emphasis, Version1.NAMES)))


@cache
def _scaling_2() -> Scaling:
    """The axes and the sources' muting are the best of three each, by mean AUC with a corpus clinic left out.

    The other mutings are as strong as that AUC bears, for steady scores.
    """
    return Scaling(
        muting={"another_moment": 30.0, "another_camera": 0.5, "another_decoder": 600.0},
        axes=160,
        emphasis=tuple(map(_emphasis_2, Version2.NAMES)),
        source_muting=3,
    )


def _trait_of(name: str) -> str:
    statistic, _, measured = name.partition(":")
    if statistic in ("lopsidedness", "patchiness") or measured in ("two_lobes", "three_lobes"):
        return "asymmetry"
    if measured in ("area", "share_of_field", "cut_off"):
        return "size"
    if measured == "contrast":
        return "colour"
    if statistic in ("shape", "core_less_rim", "rim_spread", "halo_mean"):
        return "border"
    return "colour" if measured in colour.NAMES else "texture"


VERSION_1 = FeatureSet(
    "lesion",
    1,
    Version1.NAMES,
    Version1,
    default_wavelet="haar",  # The cheapest that the study finds within noise of its best.
    filtered_samples=6 * (284 * 216 + 3 * 142 * 108 + 71 * 54),
    shows_novelty=_is_summary,
    make_scaling=_scaling,
    trait_of=_trait_of,
)

VERSION_2 = VERSION_1._replace(
    version=2,
    names=Version2.NAMES,
    prepare=Version2,
    filtered_samples=6 * (284 * 212 + 3 * 142 * 106 + 71 * 53) + 4 * 284 * 212,
    make_scaling=_scaling_2,
    is_halved=True,
)
