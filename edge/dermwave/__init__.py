"""Melanoma screening from a dermoscopy photo. A research and screening aid, not a medical device."""

import os

# onnxruntime reads this as it loads. Without it, it stores a device id and uploads telemetry.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from dermwave.errors import DermwaveError, ModelError, PhotoError
from dermwave.features import extract_features
from dermwave.model import Model, Prediction
from dermwave.version import __version__
from dermwave.wavelets import FilterBank, packet_energies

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
