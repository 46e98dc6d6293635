"""dermwave and its rivals, each as a function from a photo to its answer.

This runs in the guest. Each contender imports only what it needs, and only when it is set up, so
that start-up and memory are its own.
"""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Photo: TypeAlias = str | NDArray[np.uint8]
Contender: TypeAlias = Callable[[Photo], Any]

FRAME = (568, 426)


def dermwave(model_file: str) -> Contender:
    from dermwave import Model

    model = Model.load(model_file)
    return lambda photo: model.predict(photo).score


def portable(model_file: str) -> Contender:
    """As an app would run it: the score is NaN for a photo that it refuses."""
    import_module("dermwave")  # It turns onnxruntime's telemetry off.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model_file, options, providers=["CPUExecutionProvider"])

    def score(photo: Photo) -> float:
        pixels = np.asarray(scaled_decode(photo)) if isinstance(photo, str) else photo
        return float(session.run(["score"], {"image": pixels})[0])

    return score


def paper_stack(pipeline_file: str) -> Contender:
    """Pillow, PyWavelets and scikit-learn, as the paper's method is usually built."""
    import pickle  # The benchmark's own scratch file, which `fit_paper_stack` has just written.

    pipeline = pickle.loads(Path(pipeline_file).read_bytes())
    return lambda photo: pipeline.decision_function(paper_row(paper_plane(photo), "rbio3.1")[None])


def paper_plane(photo: Photo) -> NDArray[np.uint8]:
    # Asking the decoder for grey skips its work on colour.
    image = scaled_decode(photo, FRAME, "L").convert("L").resize(FRAME, Image.Resampling.BOX)
    return np.pad(np.asarray(image), ((3, 3), (0, 0)), mode="symmetric")


def paper_row(plane: NDArray[np.uint8], wavelet: str) -> NDArray[np.float64]:
    energies = pywavelets_energies(plane, wavelet).reshape(-1, 4)
    others = energies.sum(axis=1, keepdims=True) - energies
    return np.hstack([energies, energies / energies.max(axis=1, keepdims=True), energies / others]).ravel()


def fit_paper_stack(pipeline_file: str) -> None:
    """Only the SVM's size matters for its cost. On real data it would have three times the vectors."""
    import pickle

    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    rows = np.random.RandomState(0).lognormal(0, 2, (1000, 252))
    pipeline = make_pipeline(StandardScaler(), SVC(C=0.01)).fit(rows, np.arange(len(rows)) % 2)
    Path(pipeline_file).write_bytes(pickle.dumps(pipeline))


def image_model(model_file: str) -> Contender:
    from dermwave_train.compare.image_model import OnnxImageModel

    model = OnnxImageModel(model_file)
    return lambda photo: model(scaled_decode(photo, model.size)).ravel()


def scaled_decode(photo: Photo, size: tuple[int, int] = FRAME, mode: str = "RGB") -> Image.Image:
    """The least decoding that still gives `size`."""
    if not isinstance(photo, str):
        return Image.fromarray(photo)
    with Image.open(photo) as image:
        image.draft(mode, size)
        image.load()
    return image if image.mode == mode else image.convert(mode)


def pywavelets_energies(plane: NDArray[np.uint8], wavelet: str) -> NDArray[np.float64]:
    import pywt

    nodes, energies = [plane], []
    for _ in range(3):
        split = (pywt.dwt2(node, wavelet, "periodization") for node in nodes)
        nodes = [band for approximation, details in split for band in (approximation, *details)]
        energies += [np.abs(node).mean() for node in nodes]
    return np.array(energies)


def set_up(kind: str, file: str) -> Contender:
    return {maker.__name__: maker for maker in (dermwave, portable, paper_stack, image_model)}[kind](file)
