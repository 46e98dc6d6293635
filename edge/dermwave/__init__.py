"""Melanoma screening from a dermoscopy photo. A research and screening aid, not a medical device."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from dermwave.errors import DermwaveError, ModelError, PhotoError
from dermwave.version import __version__

if TYPE_CHECKING:
    from dermwave.features import extract_features
    from dermwave.model import Model, Prediction
    from dermwave.wavelets import FilterBank, packet_energies

# onnxruntime reads this as it loads. Without it, it stores a device id and uploads telemetry.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__all__ = [
    "DermwaveError",
    "FilterBank",
    "Model",
    "ModelError",
    "PhotoError",
    "Prediction",
    "__version__",
    "extract_features",
    "packet_energies",
]

# Loaded on first use, so that the command line can prepare the process before NumPy starts.
_HOMES = {
    "FilterBank": "wavelets",
    "Model": "model",
    "Prediction": "model",
    "extract_features": "features",
    "packet_energies": "wavelets",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'dermwave' has no attribute {name!r}")
    return getattr(import_module(f"dermwave.{_HOMES[name]}"), name)
