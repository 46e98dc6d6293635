"""MobileNetV3-Small, fine-tuned without one clinic and scored on it. It needs `pip install torch`.

python -m dermwave_bench.experiments.finetuned CLINIC[,SISTER...] DATA...
"""

import sys
from pathlib import Path

import numpy as np

from dermwave_bench.rivals.finetuning import FineTunedMobileNet
from dermwave_train.data import load_dataset
from dermwave_train.evaluation.metrics import auc_estimate
from dermwave_train.modelling.examples import root_weights
from dermwave_train.reports.columns import in_columns

CLASSES = ["melanoma", "other_cancer", "nevus", "other_harmless"]


def main(clinic: list[str], data: list[Path]) -> None:
    dataset = load_dataset(data)
    dataset = dataset.where(dataset.labels != "other")
    training = dataset.where(~np.isin(dataset.groups, dataset.groups[np.isin(dataset.sources, clinic)]))
    rival = FineTunedMobileNet(len(CLASSES))
    rival.fit(
        [sample.path for sample in training.samples],
        np.array([CLASSES.index(sample.label) for sample in training.samples]),
        root_weights(training.labels, training.lesions, training.sources),
    )
    test = dataset.where(dataset.sources == clinic[0])
    melanoma, other_cancer, nevus, _ = rival.chances([sample.path for sample in test.samples]).T
    both, rows = ~test.is_other, []
    scores = {
        "melanoma": melanoma,
        "melanoma against nevus": melanoma / (melanoma + nevus),
        "any cancer": melanoma + other_cancer,
    }
    for name, score in scores.items():
        rows.append(
            [
                f"Melanoma AUC, by the chance of {name}",
                str(auc_estimate(test.is_melanoma[both], score[both], test.groups[both])),
            ]
        )
    rows.append(
        [
            "AUC, any cancer against harmless",
            str(auc_estimate(test.is_cancer, scores["any cancer"], test.groups)),
        ]
    )
    print(in_columns(rows))


if __name__ == "__main__":
    main(sys.argv[1].split(","), list(map(Path, sys.argv[2:])))
