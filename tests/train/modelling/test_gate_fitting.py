import json

import numpy as np
from PIL import Image, ImageEnhance

from dermwave import Model
from dermwave.synthetic import draw_lesion
from dermwave_train.modelling import gate_examples


def toy_bricks(seed):
    random = np.random.default_rng(seed)
    colours = random.integers(0, 256, (9, 12, 3), np.uint8) | np.array([128, 0, 0], np.uint8)
    bricks = np.asarray(Image.fromarray(colours).resize((600, 450), Image.Resampling.NEAREST))
    return Image.fromarray((bricks + random.normal(0, 2, bricks.shape)).clip(0, 255).astype(np.uint8))


def close_up(seed):
    """A stand-in, with the glare and the harsh surface that a dermatoscope takes away."""
    return ImageEnhance.Sharpness(draw_lesion(seed, seed % 3 / 2)).enhance(14)


def test_a_run_fits_a_gate_of_its_own_and_tests_it_on_pictures_that_it_never_saw(
    clinic, dermwave, tmp_path, monkeypatch
):
    monkeypatch.setattr(gate_examples, "_SYNTHETIC_MOLES", 4)
    for folder in ("other", "near"):
        (tmp_path / folder).mkdir()
    for seed in range(24):
        toy_bricks(seed).save(tmp_path / f"other/{seed}.jpg")
        close_up(seed).save(tmp_path / f"near/{seed}.jpg", quality=90)
    rows = "".join(f"{seed}.jpg,nevus,clinical: close-up\n" for seed in range(24))
    (tmp_path / "near/labels.csv").write_text("image,label,image_type\n" + rows)
    run, options = tmp_path / "run", ["--other-pictures", tmp_path / "other", "--jobs", 1]
    assert dermwave("train", clinic, tmp_path / "near", "-o", run, *options)[0] == 0
    assert dermwave("export", run, "-o", tmp_path / "model.onnx")[0] == 0

    model = Model.load(tmp_path / "model.onnx")
    assert json.loads((run / "run.json").read_text())["card"]["refused_out_of_fold"][
        "other_picture"
    ].endswith("of 12")
    assert "non-commercial" not in model.gate.licence
    for draw, refused in ((close_up, True), (toy_bricks, True), (lambda seed: draw_lesion(seed, 0.4), False)):
        draw(77).save(tmp_path / "new.jpg", quality=90)
        prediction = model.predict(tmp_path / "new.jpg")
        assert (prediction.verdict == "unusable") == refused
