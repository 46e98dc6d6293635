import itertools

import numpy as np
import pytest
from PIL import ImageFilter

from dermwave.camera import burst, judge_view, open_camera
from dermwave.synthetic import draw_lesion


@pytest.fixture
def judge(pi, model, monkeypatch):
    """On a clock that each frame moves by a thirtieth of a second."""
    monkeypatch.setattr(burst, "time", type("Clock", (), {"monotonic": lambda: pi.frames / 30}))
    with open_camera() as camera:
        yield lambda: judge_view(model, camera)[0]


def dimmed(picture, gain):
    return picture.point(lambda value: value * gain)


def test_a_steady_picture_takes_nine_frames_and_the_sharpest_count(pi, judge, model, mole):
    blurred = mole.filter(ImageFilter.GaussianBlur(1.5))
    pi.view = lambda number: mole if number in (2, 4, 6) else blurred
    assert (judge(), pi.frames) == (model.predict(mole), 9)


def test_black_first_frames_and_rising_exposure_are_waited_out(pi, judge, model, mole):
    pi.view = lambda number: dimmed(mole, np.clip((number - 30) / 10, 0, 1))
    assert judge() == model.predict(mole)


def test_autofocus_is_waited_for(pi, judge, model, mole):
    pi.scanning_frames, blurred = 60, mole.filter(ImageFilter.GaussianBlur(1))
    pi.view = lambda number: blurred if number < 60 else mole
    assert judge() == model.predict(mole)
    assert (pi.controls["AfMode"], pi.controls["AfRange"]) == (2, 2)  # Continuous, and full.


def test_a_picture_that_never_holds_still_is_judged_within_2_seconds(pi, judge, mole):
    pi.view = lambda number: dimmed(mole, 1 - number % 2 / 10)
    assert judge().verdict == "suspicious"
    assert pi.frames < 60


def test_with_the_light_off_it_says_so(pi, judge, mole):
    black = dimmed(mole, 0)
    pi.view = lambda _: black
    assert "too dark" in judge().reason
    assert pi.frames < 105


def test_a_waking_usb_camera_is_waited_for(usb, model, mole, monkeypatch):
    clock = type("Clock", (), {"monotonic": lambda: 1 + usb.frames / 30})
    monkeypatch.setattr(burst, "time", clock)
    monkeypatch.setattr("dermwave.camera.usb.time", clock)
    monkeypatch.setattr("dermwave.camera.usb.WAKING_SECONDS", 0.7)
    usb.view = lambda number: dimmed(mole, 0.6) if number < 18 else mole
    with open_camera(0) as camera:
        assert judge_view(model, camera)[0] == model.predict(mole)


def test_the_highest_score_counts_from_any_callable(model, monkeypatch):
    monkeypatch.setattr(burst, "STEADY_SECONDS", 0)
    monkeypatch.setattr(burst, "MOST_SECONDS_UNSTEADY", 0)
    frames = [np.asarray(draw_lesion(1, irregularity)) for irregularity in (0, 0.9, 0.1)]
    prediction, frame = judge_view(model, itertools.cycle(frames).__next__)
    assert prediction.verdict == "suspicious"
    assert frame is frames[1]
