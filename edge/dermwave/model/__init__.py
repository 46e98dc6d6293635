"""The model file, the checks that a photo must pass, the verdict and its explanation."""

from dermwave.model.screening import BUILT_IN_MODEL, Model, Prediction, Verdict

__all__ = ["BUILT_IN_MODEL", "Model", "Prediction", "Verdict"]
