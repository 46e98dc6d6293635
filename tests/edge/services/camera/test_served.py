import json
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from dermwave.camera import open_camera


def test_a_served_camera_is_unplugged_and_returns(device, served, model, tmp_path):
    with open_camera(device.usb) as camera:
        link = served(tmp_path / "records", camera=camera)
        device.unplug()
        with pytest.raises(HTTPError, match="503") as refused:
            urlopen(f"{link}/camera", b"")
        with refused.value as response:
            assert "camera" in json.load(response)["reason"]
        device.plug_in()
        with urlopen(f"{link}/camera", b"") as response:
            answer = json.load(response)
    (photo,) = (tmp_path / "records").glob("*.png")
    assert (answer["verdict"], answer["score"]) == ("suspicious", model.predict(photo).score)
