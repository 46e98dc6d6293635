"""A Raspberry Pi camera or a USB dermatoscope, and the verdict on what it sees."""

import contextlib
from collections.abc import Iterator

from dermwave.camera.burst import judge_view
from dermwave.camera.live import Camera, LiveCamera
from dermwave.camera.pi import PiDriver
from dermwave.camera.settings import Settings
from dermwave.camera.usb import UsbDriver

__all__ = ["Camera", "judge_view", "open_camera"]


@contextlib.contextmanager
def open_camera(
    usb: int | None = None, exposure: str | float | None = None, white_balance: str | int | None = None
) -> Iterator[Camera]:
    """The Pi's own camera, or the USB camera /dev/video<usb>, which need not be plugged in yet.

    `exposure` and `white_balance` are as on the command line, and default to the remembered ones.
    """

    def settings() -> Settings:
        return Settings.chosen(usb, exposure, white_balance)

    settings()  # A wrong one is refused now, and not at the first patient.
    driver = PiDriver() if usb is None else UsbDriver(usb)
    with contextlib.closing(LiveCamera(lambda: driver.connect(settings()), driver.advice)) as camera:
        yield camera
