import cv2
import pytest

from dermwave.camera import open_camera
from dermwave.camera.settings import Settings, settings_file


def test_the_pi_camera_is_set_for_skin_under_a_fixed_light(dermwave, pi):
    dermwave("camera")
    assert (
        pi.controls.items() >= {"ExposureValue": 0.5, "AwbEnable": False, "ColourTemperature": 5000}.items()
    )


def test_an_older_libcamera_gets_daylight_and_a_warning(dermwave, pi, caplog):
    pi.offered = pi.offered - {"ColourTemperature"}
    assert dermwave("camera")[0] == 0
    assert pi.controls["AwbMode"] == 5
    assert "full-upgrade" in caplog.text


def test_a_usb_camera_is_set_in_video4linuxs_units_and_set_back(dermwave, usb):
    dermwave("camera", "--usb", "--exposure", "12.5ms")
    assert usb.controls == {
        cv2.CAP_PROP_AUTO_EXPOSURE: 1,
        cv2.CAP_PROP_EXPOSURE: 125,
        cv2.CAP_PROP_AUTO_WB: 0,
        cv2.CAP_PROP_WB_TEMPERATURE: 5000,
    }
    dermwave("camera", "--usb", "--white-balance", "auto")
    assert (usb.controls[cv2.CAP_PROP_AUTO_EXPOSURE], usb.controls[cv2.CAP_PROP_AUTO_WB]) == (3, 1)


def test_a_setting_that_the_camera_lacks_is_not_dropped_in_silence(dermwave, usb, caplog):
    usb.offered = {cv2.CAP_PROP_AUTO_WB}
    assert dermwave("camera", "--usb", "--exposure", "-1")[0] == 0
    assert "white balance" in caplog.text
    assert "give a time" in caplog.text
    assert usb.controls == {cv2.CAP_PROP_AUTO_WB: 1}


def test_remembered_settings_hold_for_that_camera_until_others_are_given(dermwave, pi):
    dermwave("camera", "--exposure", "8ms", "--remember")
    dermwave("camera", "--white-balance", "5700", "--remember")
    dermwave("camera", "--exposure", "-1")
    assert (pi.controls["ExposureValue"], pi.controls["ColourTemperature"]) == (-1, 5700)
    with open_camera() as camera:
        camera()
    assert (pi.controls["ExposureTime"], pi.controls["ColourTemperature"]) == (8000, 5700)
    assert Settings.chosen(0, None, None) == Settings()


@pytest.mark.parametrize(
    ("exposure", "white_balance", "expected"),
    [
        ("+1,5", "5600 K", Settings(1.5, None, 5600)),
        ("8 MS", "Auto", Settings(None, 8, None)),
        (0, 6000, Settings(0, None, 6000)),
    ],
)
def test_settings_are_read_as_people_type_them(exposure, white_balance, expected):
    assert Settings.chosen(None, exposure, white_balance) == expected


@pytest.mark.parametrize(
    "option", ["--exposure=100", "--exposure=nan", "--exposure=0ms", "--white-balance=56"]
)
def test_a_wrong_setting_is_refused_and_not_remembered(dermwave, pi, option):
    status, _, err = dermwave("camera", option, "--remember")
    assert (status, settings_file(None).exists()) == (2, False)
    assert repr(option.partition("=")[2]) in err


@pytest.mark.parametrize("content", ["{", "[1]", '{"exposure": "bright"}', '{"white-balance": 5600}'])
def test_a_damaged_settings_file_is_named(dermwave, pi, content):
    settings_file(None).parent.mkdir(parents=True)
    settings_file(None).write_text(content)
    assert f"delete {settings_file(None)}" in dermwave("camera")[2]
