import json
import runpy
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from dermwave.camera import open_camera


def test_a_camera_gives_its_frames_score_and_so_does_its_saved_photo(dermwave, device, model, mole, tmp_path):
    status, out, err = dermwave("camera", *device.options, "--save", tmp_path / "photos", "--format", "jsonl")
    (saved,) = (tmp_path / "photos").iterdir()
    assert (status, json.loads(out)["image"], err, device.is_open) == (0, str(saved), "hold still\n", False)
    assert json.loads(out)["score"] == model.predict(saved).score == model.predict(mole).score


def test_the_example_runs(pi, capsys):
    runpy.run_path(str(Path(__file__).parents[4] / "examples/from_camera.py"))
    assert capsys.readouterr().out.startswith("suspicious")


def test_picamera2s_other_arrays(model, mole):
    xbgr8888, rgb888 = np.asarray(mole)[..., [0, 1, 2, 0]], np.asarray(mole)[..., ::-1]
    assert model.predict(xbgr8888).score == model.predict(mole).score
    assert model.predict(rgb888).verdict == "unusable"


@pytest.mark.parametrize("formats", [["YUYV"], ["YUYV", "MJPEG"]])
def test_a_usb_camera_works_through_picamera2_too(pi, mole, formats):
    pi.become_usb(*formats)
    with open_camera() as camera:
        assert np.abs(camera() - np.asarray(mole, float)).mean() < 1.5


def test_a_format_that_it_cannot_read_is_named(dermwave, pi):
    pi.become_usb("NV12")
    assert "sends NV12; give --usb" in dermwave("camera")[2]


def test_opencvs_real_reader_is_driven_rightly(dermwave, model, mole, tmp_path, monkeypatch):
    """On a numbered run of files in place of a device."""
    for number in range(12):
        mole.save(tmp_path / f"{number}.bmp")
    real = cv2.VideoCapture
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: real(str(tmp_path / "%d.bmp"), cv2.CAP_IMAGES))
    monkeypatch.setattr("dermwave.camera.burst.STEADY_SECONDS", 0)
    _, out, _ = dermwave("camera", "--usb", "--format", "jsonl")
    assert json.loads(out)["score"] == model.predict(mole).score


def test_a_busy_camera_says_so(dermwave, device):
    device.is_open = True
    status, _, err = dermwave("camera", *device.options)
    assert status == 2
    assert "other program" in err


def test_a_photo_that_cannot_be_saved_still_gets_its_verdict(dermwave, pi, tmp_path):
    (tmp_path / "file").touch()
    status, out, err = dermwave("camera", "--save", tmp_path / "file/mole.png", "--format", "jsonl")
    assert (status, json.loads(out)["verdict"]) == (2, "suspicious")
    assert "cannot write" in err


def test_a_photo_is_never_overwritten(dermwave, pi, tmp_path):
    (tmp_path / "mole.png").write_bytes(b"last year's")
    assert dermwave("camera", "--save", tmp_path / "mole.png")[0] == 2
    assert (tmp_path / "mole.png").read_bytes() == b"last year's"


def test_doctor_passes_with_or_without_a_camera(dermwave, pi, monkeypatch):
    assert "gives 600x450 pictures" in dermwave("doctor")[1]
    monkeypatch.setitem(sys.modules, "picamera2", None)
    status, out, _ = dermwave("doctor")
    assert status == 0
    assert "apt install python3-picamera2" in out


def test_doctor_finds_a_kernel_that_sums_wrongly_and_a_damaged_model(dermwave, pi, monkeypatch, tmp_path):
    monkeypatch.setattr("dermwave._native.kernel.packet_sums", lambda plane, taps: np.ones(84))
    (tmp_path / "model.onnx").write_bytes(b"junk")
    status, out, _ = dermwave("doctor", "--model", tmp_path / "model.onnx")
    assert status == 1
    assert [line.split()[1] for line in out.splitlines() if line.startswith("FAILED")] == [
        "self-test",
        "model",
    ]
