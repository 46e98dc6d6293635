"""Nine statistics of a map over the lesion's regions."""

from dermwave_export.definition.arrays import Array, length, namespace, single
from dermwave_export.definition.lesion.regions import Geometry, Regions, normalised


def pool(maps: Array, regions: Regions, geometry: Geometry) -> dict[str, Array]:
    """For each statistic, a value for each of `maps[map, row, column]`.

    A mean is in the map's own unit. A spread is ln sqrt(variance + 0.0001). The lesion, its core and its rim
    are cut to the lesion's bounding box.
    """
    xp, box = namespace(maps), bounding_box(regions.lesion)
    lesion, core, rim = (normalised(part * box) for part in (regions.lesion, regions.core, regions.rim))
    means = weighted_sums(maps, xp.stack([lesion, core, rim, regions.halo, regions.skin]))
    lesion_mean, core_mean, rim_mean, halo_mean, skin_mean = xp.unstack(means)

    centred = maps - lesion_mean[:, None, None]
    shifts = means[:3, :] - lesion_mean
    variances = weighted_sums(centred * centred, xp.stack([lesion, core, rim])) - shifts * shifts
    lesion_spread, core_spread, rim_spread = xp.unstack(xp.sqrt(xp.clip(variances, min=0.0) + 1e-4))
    one_sided, patchy = angular_weights(lesion, geometry)
    return {
        "lesion_mean": lesion_mean,
        "core_less_rim": core_mean - rim_mean,
        "halo_mean": halo_mean,
        "skin_mean": skin_mean,
        "lesion_spread": xp.log(lesion_spread),
        "core_spread": xp.log(core_spread),
        "rim_spread": xp.log(rim_spread),
        "lopsidedness": moment(centred, lesion_spread, one_sided),
        "patchiness": moment(centred, lesion_spread, patchy),
    }


def angular_weights(lesion: Array, geometry: Geometry) -> tuple[Array, Array]:
    """With r the reach and t the angle: r e^(it) for one side against the other, and for patches the three
    next harmonics, r e^(2it), r e^(3it) and (3r - 2) e^(it), as cosines and sines.
    """
    reach, waves = geometry.reach, geometry.waves
    outer, rim_against_core = reach * lesion, (3 * reach - 2) * lesion
    patchy = namespace(lesion).concat([waves[2] * outer, waves[3] * outer, waves[1] * rim_against_core])
    return waves[1] * outer, patchy


def moment(centred: Array, spread: Array, weights: Array) -> Array:
    """sqrt(the sum over the weights w of (sum(w z))^2 + 0.002), with z the map in standard deviations."""
    xp = namespace(centred)
    moments = weighted_sums(centred, weights) / spread
    return xp.sqrt(xp.sum(moments * moments, axis=0) + 0.002)


def bounding_box(lesion: Array) -> Array:
    """1 in the smallest rectangle that holds every cell with a thousandth of the greatest weight, else 0."""
    xp = namespace(lesion)
    is_lesion = single(lesion >= 1e-3 * xp.max(lesion))

    def spanned(counts: Array) -> Array:
        so_far = xp.cumulative_sum(counts)
        return single((so_far > 0) & (so_far - counts < xp.sum(counts)))

    return spanned(xp.sum(is_lesion, axis=1))[:, None] * spanned(xp.sum(is_lesion, axis=0))


def weighted_sums(maps: Array, weights: Array) -> Array:
    """`sums[weight, map]`, over all cells."""
    xp = namespace(maps)
    flat_weights, flat_maps = (xp.reshape(stack, (length(stack, 0), -1)) for stack in (weights, maps))
    return xp.matmul(flat_weights, flat_maps.mT)
