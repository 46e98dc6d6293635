import numpy as np
import onnx
import pytest
from onnx import helper
from skimage import draw


@pytest.fixture
def disc():
    """A mask of the frame's size."""

    def make(radius=100, centre=(213, 284)):
        mask = np.zeros((426, 568), bool)
        mask[draw.disk(centre, radius, shape=mask.shape)] = True
        return mask

    return make


@pytest.fixture
def paint():
    """Skin, with each (mask, colour) painted over it in turn."""

    def make(*layers):
        rgb = np.full((426, 568, 3), (220, 180, 165), np.uint8)
        for mask, colour in layers:
            rgb[mask] = colour
        return rgb

    return make


@pytest.fixture(scope="session")
def save_network():
    """Writes an ONNX model of one operator, and returns its path."""

    def save(file, operator="Identity", shape=(1, 3, 32, 32), kind=onnx.TensorProto.FLOAT):
        image, output = (helper.make_tensor_value_info(n, kind, s) for n, s in (("in", shape), ("out", None)))
        graph = helper.make_graph([helper.make_node(operator, ["in"], ["out"])], "test", [image], [output])
        onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 15)], ir_version=8), file)
        return file

    return save
