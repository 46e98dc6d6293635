"""The lesion features' compiled parts against SciPy and PyWavelets."""

import operator

import numpy as np
import pytest
from scipy import ndimage

from dermwave._native import kernel, pixels
from dermwave._native.energies import cell_energies
from dermwave._native.grid import maps_of, weighted_sums
from dermwave.wavelets import kernel_taps, packet_magnitudes, undecimated_bands
from dermwave_bench.rivals.floating_point import float_cell_energies, pywavelets_bands, pywavelets_magnitudes
from dermwave_train import WAVELETS, filter_bank

RANDOM = np.random.default_rng(0)
SHAPES = [(54, 71), (5, 3), (1, 1)]


def noise(*shape):
    return RANDOM.random(shape, np.float32)


def as_map(values):
    return maps_of(values[None].astype(np.float32))[0]


@pytest.mark.parametrize("wavelet", WAVELETS)
def test_undecimated_bands(wavelet):
    planes, bank = RANDOM.integers(-8000, 8000, (2, 11, 13), np.int16), filter_bank(wavelet)
    # Two roundings, and taps that are each within 2^-16 of exact.
    np.testing.assert_allclose(
        undecimated_bands(planes, bank)[..., :14], pywavelets_bands(planes, bank), atol=3
    )


@pytest.mark.parametrize(("cell", "columns"), [(1, 5), (2, 7), (4, 71), (4, 150)])
def test_cell_energies(cell, columns):
    bands = undecimated_bands(
        RANDOM.integers(-4500, 4500, (3, 2 * cell, cell * columns), np.int16), filter_bank("haar")
    )
    expected = float_cell_energies(bands.astype(float), cell, columns)
    error = np.abs(cell_energies(bands, cell, columns) - expected).max(axis=(1, 2))
    assert (error <= 1e-5 * np.abs(expected).max(axis=(1, 2))).all()


@pytest.mark.parametrize("shape", SHAPES)
def test_blur_erode_and_fill(shape):
    values = noise(*shape)
    np.testing.assert_allclose(
        as_map(values).blur(3), ndimage.gaussian_filter(values, 3, mode="nearest", radius=8), atol=1e-5
    )
    np.testing.assert_array_equal(as_map(values).erode(2), ndimage.minimum_filter(values, 5, mode="nearest"))
    for axis, filled in ((1, as_map(values).fill_across()), (0, as_map(values).fill_down())):
        one_way, other_way = (
            np.maximum.accumulate(values, axis),
            np.flip(np.maximum.accumulate(np.flip(values, axis), axis), axis),
        )
        np.testing.assert_array_equal(filled, np.minimum(one_way, other_way))


@pytest.mark.parametrize("shape", SHAPES)
def test_grow_keeps_what_is_joined_to_a_seed(shape):
    limit, seeds = noise(*shape) < 0.6, noise(*shape) < 0.02
    expected = ndimage.binary_propagation(seeds & limit, mask=limit)
    np.testing.assert_array_equal(as_map(seeds).grow(as_map(limit)), expected)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_maps_arithmetic_is_numpys(shape):
    a, b = arrays = noise(2, *shape) + 0.1
    first, second = maps_of(arrays)
    for operation in (operator.add, operator.sub, operator.mul, operator.truediv):
        np.testing.assert_allclose(operation(first, second), operation(a, b), 1e-6)
        np.testing.assert_allclose(operation(first, 3), operation(a, 3), 1e-6)
        np.testing.assert_allclose(operation(3, first), operation(3, a), 1e-6)
    np.testing.assert_array_equal(first.minimum(second).maximum(0.5), np.minimum(a, b).clip(0.5))
    np.testing.assert_allclose(abs(first - 1).sqrt(), np.sqrt(abs(a - 1)), 1e-6)
    np.testing.assert_allclose(first.ramp(0.3, 0.6), np.interp(a, (0.3, 0.6), (0, 1)), atol=1e-6)
    assert (first.total(), first.dot(second), first.max()) == pytest.approx(
        (a.sum(), np.vdot(a, b), a.max()), 1e-5
    )


def test_margins():
    values = np.pad(noise(4, 5) + 1, ((2, 3), (1, 0)))
    assert as_map(values).margins_below(0.5) == (1, 2, 0, 3)
    np.testing.assert_array_equal(as_map(values).without(1, 2, 0, 3), values[2:-3, 1:])
    assert as_map(values).without(4, 0, 4, 0).total() == 0


def test_maps_of_other_shapes_are_refused():
    wide, tall = as_map(noise(2, 3)), as_map(noise(3, 2))
    for combine in (wide.dot, wide.grow, wide.__add__, lambda other: weighted_sums([wide], [other])):
        with pytest.raises(ValueError, match="same shape"):
            combine(tall)


def test_closing():
    planes = RANDOM.integers(-3000, 3000, (2, 9, 14), np.int16)
    np.testing.assert_array_equal(
        pixels.close(planes), ndimage.grey_closing(planes, (1, 3, 3), mode="nearest")
    )


@pytest.mark.parametrize("count", [1, 4, 7])
def test_sums_quantiles_and_lengths(count):
    maps, weights = noise(7, 54, 71), noise(count, 54, 71)
    np.testing.assert_allclose(
        weighted_sums(maps_of(maps), maps_of(weights)),
        np.einsum("wyx,myx->wm", weights, maps, dtype=float),
        1e-5,
    )
    expected = np.quantile(maps[0], (0.1, 0.9), weights=weights[0], method="inverted_cdf")
    np.testing.assert_allclose(
        as_map(maps[0]).quantiles(as_map(weights[0]), (0.1, 0.9)), expected, atol=0.004
    )
    disc = as_map(np.hypot(*np.mgrid[-30:30, -30:30])).ramp(22, 18)
    assert disc.edge_length() == pytest.approx(2 * np.pi * 20, rel=0.01)


def test_the_pyramid():
    rgb = RANDOM.integers(0, 256, (10, 14, 3), np.uint8)
    red, green, blue = (
        np.pad(rgb, ((3, 3), (1, 1), (0, 0)), "edge")
        .reshape(8, 2, 8, 2, 3)
        .sum(axis=(1, 3), dtype=int)
        .transpose(2, 0, 1)
    )
    planes = pixels.log_colours(rgb, np.arange(1021, dtype=np.int16))
    np.testing.assert_allclose(
        planes, [(5 * red + 6 * green + 5 * blue) / 16, red - green, green - blue], atol=0.5
    )
    smooth = ndimage.correlate(
        planes.astype(float), np.outer([1, 3, 3, 1], [1, 3, 3, 1])[None] / 64, mode="nearest"
    )
    np.testing.assert_allclose(pixels.halve(planes), smooth[:, 1::2, 1::2], atol=1.3)


@pytest.mark.parametrize("wavelet", WAVELETS)
@pytest.mark.parametrize("shape", [(12, 20), (4, 4), (212, 284)])
def test_packet_magnitudes(wavelet, shape):
    plane, bank = RANDOM.integers(-2900, 1700, shape, np.int16), filter_bank(wavelet)
    expected = pywavelets_magnitudes(plane, bank)
    # Each of the four passes rounds to a sample, which the bank's gain then magnifies.
    sample = kernel.SAMPLE_SCALE / kernel_taps(bank)[1][4:20].min()
    np.testing.assert_allclose(packet_magnitudes(plane, bank), expected, rtol=0.002, atol=4 * sample)


def test_log_colours_of_pixels():
    rgb = RANDOM.integers(0, 256, (8, 12, 3), np.uint8)
    red, green, blue = 3 * rgb.transpose(2, 0, 1).astype(int)
    planes = pixels.log_colours_of_pixels(rgb, 3 * np.arange(256, dtype=np.int16))
    np.testing.assert_allclose(
        planes, [(5 * red + 6 * green + 5 * blue) / 16, red - green, green - blue], atol=0.5
    )


@pytest.mark.parametrize("step", [1, 4])
def test_curvature(step):
    plane = RANDOM.integers(-3000, 3000, (12, 16), np.int16)
    magnitudes = np.abs(ndimage.laplace(plane.astype(float)))[1:-1:step, 1:-1:step]
    weights = noise(*magnitudes.shape)
    assert as_map(weights).curvature(plane, step) == pytest.approx((magnitudes * weights).sum(), rel=1e-5)


def test_distances_from_a_colour():
    lines = RANDOM.integers(0, 256, (5, 64, 4), np.uint8)
    expected = np.abs(lines[..., :3] - np.array([10, 200, 90])).max(axis=2)
    distances, capped_sums, highest = pixels.distances_from(lines, (10, 200, 90), 64)
    np.testing.assert_array_equal(distances, expected)
    np.testing.assert_array_equal(capped_sums, expected.clip(max=64).sum(axis=1))
    np.testing.assert_array_equal(highest, lines[..., :3].max(axis=(1, 2)))
