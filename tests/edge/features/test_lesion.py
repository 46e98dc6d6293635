import numpy as np
import pytest
from PIL import Image, ImageDraw

from dermwave import extract_features
from dermwave.features.lesion.recipe import Lesion
from dermwave.imaging.frame import FRAME_SIZE, Frame
from dermwave.synthetic import draw_lesion

Y, X = np.mgrid[:426, :568]
DISTANCE = np.hypot(X - 283.5, Y - 212.5)


def disc(radius):
    return np.where(DISTANCE[..., None] < radius, [120, 75, 50], [215, 175, 165]).astype(np.uint8)


def with_hairs_ruler_and_bubble(rgb):
    image = Image.fromarray(rgb)
    draw = ImageDraw.Draw(image)
    for n in range(8):
        draw.line((70 * n, 0, 568 - 40 * n, 426), (30, 20, 20), 4)
        draw.line((120 + 40 * n, 380, 120 + 40 * n, 415), (10, 10, 10), 5)
    draw.ellipse((260, 190, 310, 240), (240, 235, 230))
    return np.asarray(image)


SCENES = {
    "plain": (100, disc(100)),
    "dark corners": (100, (disc(100) * np.clip((380 - DISTANCE) / 110, 0, 1)[..., None]).astype(np.uint8)),
    "round field": (70, disc(70) * (DISTANCE < 170)[..., None]),
    "hairs, a ruler and a bubble": (100, with_hairs_ruler_and_bubble(disc(100))),
    "a second, small mole": (100, np.minimum(disc(100), np.roll(disc(25), (150, 210), (0, 1)))),
    "fills the frame": (270, disc(270)),
}


@pytest.mark.parametrize("scene", SCENES)
def test_the_outline_is_the_lesions(scene):
    radius, rgb = SCENES[scene]
    found = np.asarray(Lesion(Frame(rgb, FRAME_SIZE, 1.0)).outline.lesion) > 0.5
    expected = DISTANCE[1::8, 4::8] < radius
    assert 2 * (found & expected).sum() / (found.sum() + expected.sum()) > 0.9


@pytest.mark.parametrize("turn", Image.Transpose, ids=lambda turn: turn.name)
@pytest.mark.parametrize("box", [(0, 0, 600, 450), (75, 0, 525, 450)], ids=["4:3", "square"])
def test_flips_and_turns_leave_the_score(model, mole, turn, box):
    photo = mole.crop(box)
    assert model.predict(photo.transpose(turn)).score == pytest.approx(model.predict(photo).score, abs=0.015)


def test_no_feature_is_mere_rounding_error(model):
    """Once standardised, such a feature would make scores differ from one processor to the next."""
    rows = [extract_features(draw_lesion(seed, seed / 3), "lesion", model.metadata.bank) for seed in range(4)]
    assert np.std(rows, axis=0).min() > 1e-5
