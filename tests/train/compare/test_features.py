import colorsys

import numpy as np
import onnx
import pytest
import pywt
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import draw

from dermwave import DermwaveError, extract_features
from dermwave.imaging.frame import read_frame
from dermwave_train import filter_bank
from dermwave_train.compare.extractor import Extractor
from dermwave_train.compare.features import abcd, colour, packets
from dermwave_train.compare.features.embedding import check_embedding, embedding
from dermwave_train.compare.features.geometry import geometry_and_colour
from dermwave_train.compare.features.region import region_features
from dermwave_train.compare.features.shape import Box
from dermwave_train.compare.methods import METHODS

BROWN = colour.NAMED_COLOURS["dark_brown"]
Y, X = np.indices((426, 568)) - np.array([213, 284])[:, None, None]


def rectangle(length, width, degrees=0):
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return (abs((X + 0.5) * cosine + (Y + 0.5) * sine) < length / 2) & (
        abs((Y + 0.5) * cosine - (X + 0.5) * sine) < width / 2
    )


def some(row, expected):
    return {name: row[name] for name in expected}


@pytest.mark.parametrize("degrees", [0, 25, 90, 130])
def test_the_smallest_box_follows_a_turned_rectangle(degrees):
    mask = rectangle(240, 100, degrees)
    box = Box.around(mask)
    assert box.sides == pytest.approx([240, 100], abs=1.5)
    assert abs(box.axes[0] @ [np.sin(np.radians(degrees)), np.cos(np.radians(degrees))]) > 0.9999
    assert max(box.asymmetry(mask, 0), box.asymmetry(mask, 1)) < 0.01


def test_geometry_of_a_rectangle_with_a_quarter_missing(paint):
    mask = rectangle(300, 100) & ~((X >= 0) & (Y >= 0))
    expected = {"area": 22500, "length": 300, "width": 100, "aspect_ratio": 3, "fullness": 0.75}
    expected |= {"perimeter": 800, "asymmetry": 1 / 3, "red_off_box_centre": np.hypot(25, 25 / 3) / 150}
    row = geometry_and_colour(paint((mask, BROWN)), mask)
    assert some(row, expected) == pytest.approx(expected, rel=0.04)  # Centres are good to a pixel.
    assert len(row) == 70


def test_colour_features_of_a_lesion_in_two_halves(disc, paint):
    mask = disc(centre=(213, 283.5))
    row = geometry_and_colour(paint((mask, BROWN), (mask & (X < 0), (35, 30, 30))), mask)
    expected = {"mean_red": 75 / 255, "spread_red": 40 / 255, "least_blue": 30 / 255, "most_green": 70 / 255}
    expected |= {"share_black": 0.5, "share_dark_brown": 0.5, "share_red": 0, "colours": 2}
    assert some(row, expected) == pytest.approx(expected, rel=0.02)


def test_colour_spaces_match_the_standard_library_and_bt_601():
    channels = colour.in_four_spaces(np.array([[200, 90, 120]], np.uint8))
    red, green, blue = np.array([200, 90, 120]) / 255
    hue, saturation, value = colorsys.rgb_to_hsv(red, green, blue)
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    ycbcr = [16 + 219 * luma, 128 + 112 * (blue - luma) / 0.886, 128 + 112 * (red - luma) / 0.701]
    expected = [red, green, blue, hue - 1, saturation, value, *colorsys.rgb_to_yiq(red, green, blue), *ycbcr]
    assert np.ravel(list(channels.values())) == pytest.approx(expected, abs=3e-3)  # YIQ's constants vary.


@pytest.mark.parametrize("name", colour.NAMED_COLOURS)
def test_a_colour_keeps_its_name_in_dimmer_and_bluer_light(name, disc, paint):
    rgb = (paint((disc(), colour.NAMED_COLOURS[name])) * [0.6, 0.7, 0.9]).astype(np.uint8)
    assert colour.named_shares(rgb, disc(), rgb[disc()])[name] == 1


def test_region_features_of_a_chequered_ellipse(paint):
    mask = (X / 160) ** 2 + (Y / 80) ** 2 < 1
    row = region_features(paint((mask, 40), (mask & ((X + Y) % 2 == 0), 120)), mask)
    area, perimeter = np.pi * 160 * 80, 775.1
    expected = {
        **{"area": area, "compactness": 0.5, "elongation": 2, "elongation_by_area": 80, "solidity": 1},
        **{"eccentricity": 0.75**0.5, "rectangularity": np.pi / 4, "form_factor": np.pi / 8},
        **{"hu_moment_1": 2.5 / (4 * np.pi), "hu_moment_2": (1.5 / (4 * np.pi)) ** 2, "hu_moment_3": 0},
        **{"mean": 80, "variance": 1600, "standard_deviation": 40},
        **{"correlation": -1, "energy": 0.5, "entropy": np.log(2)},
    }
    assert some(row, expected) == pytest.approx(expected, rel=0.02, abs=1e-9)
    # A border of pixels is a little longer than the curve that it follows.
    expected = {"perimeter": perimeter, "irregularity_index": 4 * np.pi * area / perimeter**2}
    assert some(row, expected) == pytest.approx(expected, rel=0.1)
    assert len(row) == 19


def db3_by_pywavelets(plane):
    tree, row = pywt.WaveletPacket2D(plane, "db3", "periodization", maxlevel=3), []
    for node in ["", *(node.path for level in (1, 2) for node in tree.get_level(level))]:
        energies = np.array([np.abs(tree[node + band].data).mean() for band in "ahvd"])
        row += [*energies, *np.delete(energies, energies.argmax()) / energies.max()]
        row += [*energies / (energies.sum() - energies)]
    return row


def test_the_231_features_match_pywavelets_whole_and_in_blocks():
    plane = np.random.default_rng(0).integers(256, size=(432, 568), dtype=np.uint8)
    rgb, mask = np.dstack([plane] * 3), np.zeros(plane.shape, bool)
    assert list(packets.db3_features(rgb, mask).values()) == pytest.approx(
        db3_by_pywavelets(plane), rel=0.005
    )

    mask[100:165, 200:393] = True
    blocks = np.reshape(list(packets.db3_block_features(rgb, mask).values()), (16, 231))
    expected = [db3_by_pywavelets(plane[100:164, left : left + 64]) for left in (200, 264, 328)]
    np.testing.assert_allclose(blocks[:3], expected, rtol=0.005)
    assert np.isnan(blocks[3:]).all()


@pytest.mark.parametrize(("name", "wavelet"), [("lesion", "haar"), ("paper", "rbio3.1")])
def test_our_own_methods_see_what_the_device_sees(name, wavelet, mole):
    (row,) = METHODS[name].extractor.transform([mole])
    assert np.array_equal(row, extract_features(read_frame(mole).rgb, name, filter_bank(wavelet)))


def test_abcd_grades_of_an_even_disc_with_a_sharp_edge(disc, paint):
    grades = abcd.abcd_grades(paint((disc(), BROWN)), disc())
    assert some(grades, ["asymmetry", "border", "colours"]) == {"asymmetry": 0, "border": 8, "colours": 1}


@pytest.mark.parametrize(("dark", "axes"), [(X > 999, 0), (X > 0, 1), ((X > 0) & (Y > 0), 2)])
def test_asymmetry_counts_axes_by_shade_and_by_shape(dark, axes):
    mask = rectangle(300, 120)
    assert abcd.asymmetric_axes(np.where(dark, -1.0, 0), mask) == axes
    assert abcd.asymmetric_axes(np.zeros(mask.shape), mask & ~(dark & (abs(Y) > 20) & (X < 140))) == axes


@pytest.mark.parametrize(("abrupt", "eighths"), [(X > 999, 0), ((X > 0) & (Y > 0), 2), (X > 0, 4)])
def test_the_border_counts_the_eighths_where_pigment_ends_abruptly(abrupt, eighths, disc):
    assert abcd.abrupt_eighths((np.hypot(X, Y) - 100) * np.where(abrupt, 0.03, 0.005), disc()) == eighths


def spots(radius, spacing):
    return np.hypot(X % spacing - spacing // 2, Y % spacing - spacing // 2) <= radius


@pytest.mark.parametrize(
    ("structure", "dark"),
    [
        ("structureless", X > 999),
        ("network", (X % 16 < 3) | (Y % 16 < 3)),
        ("dots", spots(2, 24)),
        ("globules", spots(6, 40)),
        ("streaks", (np.cos(40 * np.arctan2(Y, X)) > 0.8) & (np.hypot(X, Y) > 100)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_structure_is_seen_where_it_is_drawn_and_not_on_an_even_lesion(structure, dark, disc):
    least = abcd.LEAST_SHARES[structure]
    assert abcd.structure_shares(-0.3 * dark, disc(140))[structure] >= least
    other = (X % 16 < 3) if structure == "structureless" else X > 999
    assert abcd.structure_shares(-0.3 * other, disc(140))[structure] < least


def test_rings_are_not_streaks(disc):
    assert abcd.structure_shares(-0.3 * (np.hypot(X, Y) % 16 < 3), disc(140))["streaks"] < 0


@pytest.mark.parametrize("shape", [[1, 3, 24, 32], ["batch", 32, 24, 3], [1, 3, "height", "width"]])
def test_an_embedding_is_the_pooled_output_for_a_photo_normalised_as_for_imagenet(
    shape, tmp_path, paint, save_network
):
    row = embedding(save_network(tmp_path / "n", shape=shape), paint(), None)
    expected = (np.array([220, 180, 165]) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    assert list(row.values()) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"shape": [1, 543]}, "not one batch of images"),
        ({"shape": [1, 3, 32, 32], "kind": onnx.TensorProto.UINT8}, "float32 RGB image"),
        ({"shape": [1, 3, 32, 32], "operator": "Log"}, "finite"),
        ({"shape": [1, 3, 64, 64], "operator": "Flatten"}, "more than 8192"),
    ],
)
def test_a_model_that_gives_no_embedding_is_refused(options, cause, tmp_path, save_network):
    with pytest.raises(DermwaveError, match=cause):
        check_embedding(save_network(tmp_path / "n", **options))


@settings(derandomize=True, max_examples=12, deadline=None, database=None)
@given(
    st.sampled_from([(426, 568), (128, 568), (426, 426)]),
    st.sampled_from([0, 128, 255]),
    st.tuples(st.integers(0, 127), st.integers(0, 425)),
    st.sampled_from([0, 1, 6, 90]),
    st.sampled_from([0, 60]),
)
def test_every_extractor_gives_numbers_for_any_picture(shape, level, centre, radius, noise):
    rgb = np.random.default_rng(0).normal(level, noise, (*shape, 3)).clip(0, 255).astype(np.uint8)
    rgb[draw.disk(centre, radius + 1e-3, shape=shape)] = (90, 50, 20) if radius else level
    for extractor in {m.extractor for m in METHODS.values() if isinstance(m.extractor, Extractor)}:
        (row,) = extractor.transform([rgb])
        assert np.isfinite(row[: 231 if len(row) > 1000 else None]).all()
