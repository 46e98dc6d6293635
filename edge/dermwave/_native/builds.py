"""The kernel, for `dermwave doctor`."""

from dermwave._native import kernel

__all__ = ["kernel"]
