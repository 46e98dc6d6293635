"""Judges what the Pi's camera sees: python from_camera.py"""

from dermwave import Model
from dermwave.camera import judge_view, open_camera

with open_camera() as camera:
    prediction, frame = judge_view(Model.load(), camera)
print(prediction.verdict, prediction.reason or f"{prediction.score:.3f}")
