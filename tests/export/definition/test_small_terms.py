"""The floors and guards that no photo's features would show, each on an input made for it."""

import numpy as np
import pytest

from dermwave.features.lesion import maps, outline, pooling, regions
from dermwave_export.definition import maps as defined_maps
from dermwave_export.definition.lesion import outline as defined_outline
from dermwave_export.definition.lesion import pooling as defined_pooling
from dermwave_export.definition.lesion import regions as defined_regions

# A square lesion. Of the faint lines beside it, one is just within its box and one just not.
LESION = np.zeros((40, 60), np.float32)
LESION[10:30, 20:40], LESION[10:30, 19], LESION[10:30, 40] = 1, 1.04e-3, 0.96e-3
FIELD = np.ones_like(LESION)


@pytest.fixture(scope="module")
def compiled():
    return regions.Regions(outline.Outline(*maps.maps_of(np.array([FIELD, LESION])), 1))


@pytest.fixture(scope="module")
def defined():
    geometry = defined_regions.geometry_of(LESION)
    return defined_regions.regions_of(defined_outline.Outline(FIELD, LESION, 1), geometry.depth), geometry


@pytest.mark.parametrize("name", defined_regions.Regions._fields)
def test_the_least_weight_of_each_region(compiled, defined, name):
    ours, theirs = np.asarray(getattr(compiled, name)), getattr(defined[0], name)
    for cell in [(0, 0), (10, 20), (20, 30)]:  # Far outside, at the edge, and deep inside.
        assert ours[cell] == pytest.approx(theirs[cell], rel=0.01, abs=0)


def test_the_box_ends_at_the_same_cells(compiled, defined):
    faint_lines = np.float32([np.equal(LESION, LESION[10, column]) for column in (19, 40)]) * 1e4
    within, beyond = pooling.pool(maps.maps_of(faint_lines), compiled, {})["lesion_mean"]
    assert beyond == 0 < within
    assert defined_pooling.pool(faint_lines, *defined)["lesion_mean"] == pytest.approx([within, 0], rel=1e-4)


def test_a_mean_under_next_to_no_weight():
    arrays = np.float32([[[1]], [[1e-9]]])
    assert maps.mean(*maps.maps_of(arrays)) == pytest.approx(defined_maps.mean(*arrays), rel=1e-4)
