"""Turns a fitted scikit-learn pipeline into the one file that a device needs."""

from dermwave_export.pipeline import export

__all__ = ["export"]
