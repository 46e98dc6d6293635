"""The desktop side: data sets, filter banks, the wavelet study, fitting and evaluation."""

from dermwave_train.banks import WAVELETS, filter_bank

__all__ = ["WAVELETS", "filter_bank"]
