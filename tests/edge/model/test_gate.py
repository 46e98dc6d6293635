"""What gets no verdict: by a plain rule, by the learned gate, or as unlike the training photos."""

import io
import json
import os

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from dermwave import Model, ModelError
from dermwave.model.gate import Gate
from dermwave.synthetic import draw_lesion


def with_noise(image, sigma):
    return (
        (np.asarray(image) + np.random.RandomState(0).normal(0, sigma, (450, 600, 3)))
        .clip(0, 255)
        .astype(np.uint8)
    )


def as_jpeg(rgb):
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, "JPEG", quality=88)
    return file.getvalue()


def toy_bricks():
    colours = np.random.RandomState(0).randint(0, 256, (9, 12, 3)).astype(np.uint8)
    colours[..., 0] |= 128
    return with_noise(Image.fromarray(colours).resize((600, 450), Image.Resampling.NEAREST), 2)


UNUSABLE = {
    "too small": lambda mole: mole.resize((200, 150)),
    "too narrow": lambda mole: mole.resize((2000, 300)),
    "too dark": lambda mole: mole.point(lambda value: value // 5),
    "lens cap": lambda mole: with_noise(Image.new("RGB", mole.size, (14, 12, 12)), 4),
    "too bright": lambda mole: mole.point(lambda value: value * 3),
    "grey": lambda mole: mole.convert("L"),
    "too few colours": lambda mole: mole.quantize(256),
    "256 at most": lambda mole: np.asarray(mole.resize((568, 426)).quantize(256).convert("RGB")),
    "blue-green-red": lambda mole: np.asarray(mole)[..., ::-1],
    "blurred": lambda mole: mole.filter(ImageFilter.GaussianBlur(5)),
    "hold still": lambda mole: as_jpeg(with_noise(mole.filter(ImageFilter.GaussianBlur(9)), 2)),
    "no lesion": lambda mole: with_noise(Image.new("RGB", mole.size, (215, 175, 165)), 2),
    "dermatoscope": lambda mole: toy_bricks(),
}


@pytest.mark.parametrize("reason", UNUSABLE)
def test_what_cannot_be_judged_is_unusable_and_says_what_to_do(model, mole, reason):
    prediction = model.predict(UNUSABLE[reason](mole))
    assert (prediction.verdict, prediction.score, prediction.scores) == ("unusable", None, None)
    assert reason in prediction.reason
    assert "; " in prediction.reason


@pytest.mark.parametrize("value", [0, 128, 255])
def test_a_flat_image_is_unusable(model, value):
    assert model.predict(np.full((426, 568, 3), value, np.uint8)).verdict == "unusable"


def test_drawn_moles_are_judged(model):
    assert all(model.predict(draw_lesion(seed, seed / 7)).score is not None for seed in range(8))


def in_round_field(image):
    field = Image.new("L", image.size)
    ImageDraw.Draw(field).ellipse((0.05 * image.width, -30, 0.95 * image.width, image.height + 30), 255)
    return Image.composite(image, Image.new("RGB", image.size), field.filter(ImageFilter.BoxBlur(4)))


def with_ruler(image):
    for x in range(40, image.width // 2, 20):
        ImageDraw.Draw(image).line((x, 20, x, 50), (20, 20, 20), 3)
    return image


def warmer(image):
    return (np.asarray(image) * [1.1, 1, 0.85]).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("change", [in_round_field, with_ruler, warmer])
def test_real_dermoscopy_is_judged_as_other_cameras_show_it(model, real_photos, change):
    verdicts = [model.predict(change(Image.open(io.BytesIO(p.read_bytes())))).verdict for p in real_photos]
    assert verdicts.count("unusable") <= 1


def test_real_photos_in_reversed_order_are_refused_by_name(model, real_data):
    photos = sorted(real_data.glob("*/images/*.jpg"))[::25]
    reasons = [
        model.predict(np.asarray(Image.open(io.BytesIO(p.read_bytes())))[..., ::-1]).reason for p in photos
    ]
    assert np.mean(["BGR" in (reason or "") for reason in reasons]) > 0.95


def test_a_gate_is_stored_exactly(model):
    again = Gate.from_dict(json.loads(json.dumps(model.gate.to_dict())))
    assert list(again.detectors) == list(model.gate.detectors)
    for kind, detector in again.detectors.items():
        assert all(map(np.array_equal, detector.arrays.values(), model.gate.detectors[kind].arrays.values()))


def test_a_named_pipe_is_no_model(tmp_path):
    os.mkfifo(tmp_path / "model.onnx")
    with pytest.raises(ModelError, match="not a file"):
        Model.load(tmp_path / "model.onnx")


def test_a_detector_follows_its_formula(model):
    for detector in model.gate.detectors.values():
        mean, limit, projection, centres, coefficients, intercept = (
            a.astype(float) for a in detector.arrays.values()
        )
        row = np.random.RandomState(0).normal(mean, limit / 2)
        distances = ((np.clip(row - mean, -limit, limit) @ projection - centres) ** 2).sum(axis=1)
        assert detector.decide(row.astype(np.float32)) == pytest.approx(
            intercept + (coefficients / (1 + distances)).sum(), abs=1e-3
        )
