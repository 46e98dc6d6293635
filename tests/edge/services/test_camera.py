import json
import sys

import cv2
import numpy as np
import pytest


def test_the_pi_camera_gives_the_sharp_frames_score_and_so_does_its_saved_photo(
    dermwave, picamera, model, mole, tmp_path
):
    status, out, _ = dermwave("camera", "--save", tmp_path / "photos", "--format", "jsonl")
    (saved,) = (tmp_path / "photos").iterdir()
    assert (status, json.loads(out)["image"], picamera.is_open) == (0, str(saved), False)
    assert json.loads(out)["score"] == model.predict(saved).score == model.predict(mole).score


def test_picamera2s_other_arrays(model, mole, picamera):
    four_channels, reversed_channels = (
        np.asarray(mole)[..., picamera.CHANNELS[name]] for name in ("XBGR8888", "RGB888")
    )
    assert model.predict(four_channels).score == model.predict(mole).score
    assert model.predict(reversed_channels).verdict == "unusable"


def test_a_usb_camera_is_read_through_opencv(dermwave, model, mole, tmp_path, monkeypatch):
    """OpenCV's real reader, on a numbered run of files in place of a device."""
    for number in range(12):
        mole.save(tmp_path / f"{number}.bmp")
    real = cv2.VideoCapture
    monkeypatch.setattr(cv2, "VideoCapture", lambda number: real(str(tmp_path / "%d.bmp"), cv2.CAP_IMAGES))
    monkeypatch.setattr("dermwave.camera.STEADY_SECONDS", 0)
    assert (
        json.loads(dermwave("camera", "--usb", "--format", "jsonl")[1])["score"] == model.predict(mole).score
    )
    (tmp_path / "4.bmp").unlink()
    assert "no picture from USB camera 0" in dermwave("camera", "--usb")[2]


@pytest.mark.parametrize(
    ("fault", "advice"), [({"views": None}, "ribbon cable"), ({"is_open": True}, "another program")]
)
def test_camera_faults_say_what_to_do(dermwave, picamera, monkeypatch, fault, advice):
    monkeypatch.setattr(picamera, *fault.popitem())
    status, _, err = dermwave("camera")
    assert status == 2
    assert advice in err


def test_a_photo_is_never_overwritten(dermwave, picamera, tmp_path):
    (tmp_path / "mole.png").write_bytes(b"last year's")
    assert dermwave("camera", "--save", tmp_path / "mole.png")[0] == 2
    assert (tmp_path / "mole.png").read_bytes() == b"last year's"


def test_doctor_passes_with_or_without_a_camera(dermwave, picamera, monkeypatch):
    assert "gives 600x450 pictures" in dermwave("doctor")[1]
    monkeypatch.setitem(sys.modules, "picamera2", None)
    status, out, _ = dermwave("doctor")
    assert status == 0
    assert "apt install python3-picamera2" in out


def test_doctor_finds_a_kernel_that_sums_wrongly_and_a_damaged_model(
    dermwave, picamera, monkeypatch, tmp_path
):
    monkeypatch.setattr("dermwave._native.builds.kernel.packet_sums", lambda plane, taps: np.ones(84))
    (tmp_path / "model.onnx").write_bytes(b"junk")
    status, out, _ = dermwave("doctor", "--model", tmp_path / "model.onnx")
    assert status == 1
    assert [line.split()[1] for line in out.splitlines() if line.startswith("FAILED")] == [
        "self-test",
        "model",
    ]
