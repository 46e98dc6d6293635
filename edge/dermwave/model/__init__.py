"""The model file, the rules and the gate that a photo must pass, the verdict and its explanation."""

from dermwave.model.prediction import HEADS, Prediction, Verdict
from dermwave.model.screening import BUILT_IN_MODEL, Model

__all__ = ["BUILT_IN_MODEL", "HEADS", "Model", "Prediction", "Verdict"]
