import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from dermwave import DermwaveError
from dermwave.camera import judge_view, live, open_camera


@pytest.fixture
def camera(device):
    with open_camera(device.usb) as camera:
        yield camera
    assert not device.is_open


def test_a_stalled_camera_says_what_to_do_and_recovers(device, camera, mole):
    camera()
    device.is_stalled = True
    with pytest.raises(DermwaveError, match=r"gives no picture; .*try again"):
        camera()
    assert (device.is_open, device.waiting_jobs) == (False, 0)
    device.is_stalled = False
    assert np.array_equal(camera(), mole)


def test_a_driver_that_hangs_holds_no_caller(device, camera, mole, monkeypatch):
    camera()
    device.may_return.clear()
    with monkeypatch.context() as hurried, ThreadPoolExecutor(4) as callers:
        hurried.setattr(live, "ANSWER_SECONDS", 0.2)
        errors = [call.exception() for call in [callers.submit(camera) for _ in range(4)]]
    assert all("gives no picture" in str(error) for error in errors)
    device.may_return.set()
    assert np.array_equal(camera(), mole)
    assert device.frames <= 4  # Those who gave up are not served.


def test_a_drivers_error_is_named_with_a_next_step(device, camera, mole):
    device.error = OSError(5, "Input/output error")
    with pytest.raises(DermwaveError, match=r"Input/output error\); .*try again"):
        camera()
    device.error = None
    assert np.array_equal(camera(), mole)


def test_unplugged_in_mid_burst_it_gives_no_verdict_and_works_when_it_is_back(device, camera, model, mole):
    device.view = lambda number: (number == 1 and device.unplug()) or mole
    with pytest.raises(DermwaveError, match=r"cable|plug it in"):
        judge_view(model, camera)
    device.plug_in()
    assert judge_view(model, camera)[0] == model.predict(mole)


def test_put_back_between_two_patients_it_needs_no_second_try(device, camera, mole):
    """A USB camera then has another number, as its old one was held open."""
    camera()
    device.unplug()
    device.plug_in()
    assert np.array_equal(camera(), mole)


def test_it_may_be_plugged_in_after_the_start(device, mole):
    device.unplug()
    with open_camera(device.usb) as camera:
        with pytest.raises(DermwaveError):
            camera()
        device.plug_in()
        assert np.array_equal(camera(), mole)
    with pytest.raises(DermwaveError, match="closed"):
        camera()


def test_previews_and_verdicts_share_one_connection(device, camera, model, mole):
    with ThreadPoolExecutor(4) as callers:
        verdicts = [callers.submit(judge_view, model, camera) for _ in range(2)]
        previews = [callers.submit(camera) for _ in range(10)]
    assert [verdict.result()[0] for verdict in verdicts] == [model.predict(mole)] * 2
    assert all(np.array_equal(preview.result(), mole) for preview in previews)
    assert device.openings == 1


def test_an_unused_camera_is_let_go(device, mole, monkeypatch):
    monkeypatch.setattr(live, "IDLE_SECONDS", 0.05)
    with open_camera(device.usb) as camera:
        camera()
        for _ in range(500):
            time.sleep(0.01 * device.is_open)
        assert not device.is_open
        assert np.array_equal(camera(), mole)


def test_the_last_patient_is_not_left_in_the_buffers(device, camera, mole):
    camera()
    time.sleep(0.2)
    device.view = lambda _: mole.rotate(180)
    assert np.array_equal(camera(), mole.rotate(180))
