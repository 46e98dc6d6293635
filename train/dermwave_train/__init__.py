"""The desktop side: data sets, filter banks, the wavelet study, fitting, evaluation and comparison."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dermwave_train.modelling.banks import WAVELETS, filter_bank

__all__ = ["WAVELETS", "filter_bank"]


def __getattr__(name: str) -> object:
    # Loaded on first use, or a rival that starts through `image_model` would pay for PyWavelets.
    if name not in __all__:
        raise AttributeError(f"module 'dermwave_train' has no attribute {name!r}")
    return getattr(import_module("dermwave_train.modelling.banks"), name)
