"""Exposure and white balance: their defaults, how users write them, and where they are remembered."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from dermwave.errors import DermwaveError

# Both are measured by dermwave_bench.experiments.exposure.
SKIN_STOPS = 0.5
"""Skin is lighter than the mid-grey that a camera exposes for."""
LED_KELVIN = 5000
"""The warm end of white LEDs. A setting above the light's own makes the model clear more melanomas."""


class Settings(NamedTuple):
    stops: float | None = None
    """Above the camera's own metering."""
    milliseconds: float | None = None
    """A fixed exposure time, in place of metering."""
    kelvin: int | None = LED_KELVIN
    """The light's colour temperature. None lets the camera guess it, and take skin for a warm light."""

    @classmethod
    def chosen(cls, usb: int | None, exposure: object, white_balance: object) -> "Settings":
        """Each as it is given here, or else as it is remembered, or else the default."""
        kept = remembered(usb)
        return cls(
            *_exposure(kept.get("exposure") if exposure is None else exposure),
            _kelvin(kept.get("white_balance") if white_balance is None else white_balance),
        )


def settings_file(usb: int | None) -> Path:
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "dermwave"
    return folder / ("pi-camera.json" if usb is None else "usb-camera.json")


def remembered(usb: int | None) -> dict[str, object]:
    path = settings_file(usb)
    try:
        kept = {**json.loads(path.read_bytes())}
        if unknown := kept.keys() - {"exposure", "white_balance"}:
            raise ValueError(f"no such setting: {min(unknown)}")
        _exposure(kept.get("exposure"))
        _kelvin(kept.get("white_balance"))
    except FileNotFoundError:
        return {}
    except (DermwaveError, OSError, TypeError, ValueError) as error:
        raise DermwaveError(f"cannot use the camera's settings ({error}); mend or delete {path}") from error
    return kept


def _exposure(given: object) -> tuple[float | None, float | None]:
    if given is None or _plain(given) == "auto":
        return None, None
    if match := re.fullmatch(r"([+-]?\d*\.?\d+)(ms|ev)?", _plain(given)):
        number = float(match[1])
        if match[2] == "ms" and 0.1 <= number <= 200:
            return None, number
        if match[2] != "ms" and abs(number) <= 4:
            return number, None
    raise DermwaveError(f"the exposure {given!r} is not auto, -4 to 4 stops, or a time from 0.1ms to 200ms")


def _kelvin(given: object) -> int | None:
    if given is None:
        return LED_KELVIN
    if _plain(given) == "auto":
        return None
    if (match := re.fullmatch(r"(\d{4})k?", _plain(given))) and 2500 <= int(match[1]) <= 8000:
        return int(match[1])
    raise DermwaveError(f"the white balance {given!r} is not auto, or 2500 to 8000 kelvin")


def _plain(given: object) -> str:
    return str(given).lower().replace(" ", "").replace(",", ".")
