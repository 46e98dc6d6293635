"""Fits and exports a pipeline of your own: python own_pipeline.py mine.onnx"""

import sys

from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from dermwave import Model, extract_features
from dermwave.synthetic import draw_lesion
from dermwave_export import export
from dermwave_train import filter_bank

labels = [0, 1] * 10  # 1 is melanoma.
photos = [draw_lesion(seed, irregularity=label) for seed, label in enumerate(labels)]  # Use real ones.

bank = filter_bank("haar")
rows = [extract_features(photo, "lesion", bank) for photo in photos]
pipeline = make_pipeline(StandardScaler(), CalibratedClassifierCV(SVC(), ensemble=False)).fit(rows, labels)
export(pipeline, sys.argv[1], feature_set="lesion", bank=bank, threshold=0.2, rows=rows, labels=labels)
print(Model.load(sys.argv[1]).predict(draw_lesion(99, irregularity=1)).verdict)
