"""Judges one photo: python predict.py mole.jpg"""

import sys

from dermwave import Model

prediction = Model.load().predict(sys.argv[1])
print(prediction.verdict, prediction.reason or f"{prediction.score:.3f}")
