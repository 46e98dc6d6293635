"""Times a slice of the study beside the plain PyWavelets and scikit-learn loop, with equal trials.

    python -m dermwave_bench.experiments.study_race DATA

Both get one core, the same folds, the same optimiser and the same bounds, and decode each photo once.
"""

import sys
import time
import warnings
from itertools import product
from pathlib import Path

import numpy as np
import optuna
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from dermwave.features import find_feature_set
from dermwave.imaging.frame import FRAME_SIZE
from dermwave_bench.rivals import contenders
from dermwave_train.arrays import Floats, Ints
from dermwave_train.data import DataSet, load_dataset
from dermwave_train.evaluation.folds import assign_folds
from dermwave_train.execution.runner import TaskRunner
from dermwave_train.modelling import svm
from dermwave_train.modelling.banks import WAVELETS, filter_bank
from dermwave_train.study.extraction import extract_grid
from dermwave_train.study.plan import DEFAULT_TRIALS

SLICE = WAVELETS[5::8]


def ours(dataset: DataSet, folds: Ints) -> list[float]:
    with TaskRunner(jobs=1) as runner:
        _, features = extract_grid(
            runner, dataset, find_feature_set("paper"), list(map(filter_bank, SLICE)), [FRAME_SIZE]
        )
    shared = (list(svm.splits(rows[0, 0], folds)) for rows in features)
    return [
        svm.best(svm.tune(splits, dataset.is_melanoma, kernel, DEFAULT_TRIALS, 0)).auc
        for splits in shared
        for kernel in svm.KERNELS
    ]


def plain(dataset: DataSet, folds: Ints) -> list[float]:
    planes = [contenders.paper_plane(str(sample.path)) for sample in dataset.samples]
    tables = [np.array([contenders.paper_row(plane, wavelet) for plane in planes]) for wavelet in SLICE]

    def best_auc(rows: Floats, kernel: str) -> float:
        def objective(trial: optuna.Trial) -> float:
            shape = 1.0
            if kernel == "polynomial":
                shape = trial.suggest_int("degree", *svm.DEGREE_RANGE)
            elif kernel == "gaussian":
                shape = trial.suggest_float("gamma", *svm.GAMMA_RANGE, log=True)
            setting = svm.Setting(kernel, trial.suggest_float("c", *svm.C_RANGE, log=True), shape)
            classifier = setting.classifier(rows.shape[1]).set_params(
                max_iter=svm.STEPS_PER_PHOTO * len(rows) * 9 // 10
            )
            pipeline = make_pipeline(StandardScaler(), classifier)
            return float(
                cross_val_score(
                    pipeline, rows, dataset.is_melanoma, cv=PredefinedSplit(folds), scoring="roc_auc"
                ).mean()
            )

        search = optuna.create_study(
            direction="maximize", sampler=optuna.samplers.TPESampler(n_startup_trials=6, seed=0)
        )
        search.optimize(objective, DEFAULT_TRIALS)
        return search.best_value

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return [best_auc(rows, kernel) for rows, kernel in product(tables, svm.KERNELS)]


def main(*data: Path) -> None:
    dataset = load_dataset(data).melanomas_and_nevi()
    folds = assign_folds(dataset.is_melanoma, dataset.groups, 10, seed=0)
    print(f"{', '.join(SLICE)}; three kernels, {DEFAULT_TRIALS} trials each, {len(dataset)} photos")
    with threadpool_limits(1):
        for contender in (ours, plain):
            started = time.perf_counter()
            areas = contender(dataset, folds)
            print(
                f"{contender.__name__}: {time.perf_counter() - started:.1f} s, mean AUC {np.mean(areas):.3f}"
            )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
