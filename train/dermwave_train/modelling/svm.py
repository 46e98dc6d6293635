"""Cross-validates SVMs on Gram matrices that all settings share, and tunes them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import optuna
from numpy.typing import NDArray
from sklearn.svm import SVC

from dermwave_train.arrays import Bools, Floats, Ints
from dermwave_train.evaluation.metrics import auc
from dermwave_train.modelling.solver import solve
from dermwave_train.modelling.whitening import standardising

KERNELS = ("linear", "polynomial", "gaussian")
# A fit at large C can take seconds and gains nothing, so both C and the solver's steps are bounded.
C_RANGE = (1e-2, 1e3)
GAMMA_RANGE = (1e-2, 1e1)
DEGREE_RANGE = (2, 4)
STEPS_PER_PHOTO = 20


class Setting(NamedTuple):
    """Products and distances are divided by the number of features, so one range suits any set."""

    kernel: str
    c: float
    shape: float = 1
    """The polynomial's degree, or any other kernel's gamma."""

    def kernel_values(
        self, products: NDArray[Any], row_squares: NDArray[Any], column_squares: NDArray[Any]
    ) -> NDArray[Any]:
        """From the products of two tables' rows, and each row's product with itself."""
        if self.kernel == "linear":
            return products
        if self.kernel == "sigmoid":
            return np.asarray(np.tanh(self.shape * products))
        if self.kernel == "polynomial":
            values = base = products + 1
            for _ in range(int(self.shape) - 1):  # Many times faster than a power.
                values = values * base
            return np.asarray(values)
        values = products - row_squares[:, None] / 2
        values -= column_squares / 2
        values *= 2 * self.shape  # Now -gamma |x - y|^2.
        if self.kernel == "cauchy":
            return np.asarray(np.reciprocal(np.subtract(1, values, out=values), out=values))
        return np.asarray(np.exp(values, out=values))

    def classifier(self, features: int) -> SVC:
        """The same SVM as `cross_validate` fits, for rows instead of a Gram matrix."""
        if kernel := {"gaussian": "rbf", "sigmoid": "sigmoid"}.get(self.kernel):
            return SVC(C=self.c, kernel=kernel, gamma=self.shape / features, cache_size=1000)
        offset = float(self.kernel == "polynomial")
        return SVC(
            C=self.c, kernel="poly", degree=int(self.shape), gamma=1 / features, coef0=offset, cache_size=1000
        )


FIRST_GUESSES = {
    "linear": [Setting("linear", c) for c in (1, 10, 100)],
    "polynomial": [Setting("polynomial", c, degree) for c, degree in ((1, 2), (10, 2), (1, 3))],
    "gaussian": [Setting("gaussian", c, gamma) for c, gamma in ((1, 1), (10, 1), (10, 0.2))],
}


@dataclass(frozen=True)
class Trial:
    setting: Setting
    auc: float
    """The mean over the folds."""
    decisions: Floats
    """For each photo, from the fold that left it out."""
    support_vectors: float
    unconverged: int


class Split:
    """One fold, with the products of all scaled rows with its training rows."""

    def __init__(self, scaled: Floats, held_out: Bools, weights: Floats | None = None) -> None:
        self.held_out = held_out
        self.weights = np.ones((~held_out).sum()) if weights is None else weights
        # Training rows come first, so that their square block needs no copy.
        scaled = np.vstack([scaled[~held_out], scaled[held_out]]) / np.sqrt(scaled.shape[1])
        self._products: Floats = scaled @ scaled[: len(self.weights)].T
        self._squares: Floats = (scaled**2).sum(axis=1)

    def gram(self, setting: Setting) -> Floats:
        return setting.kernel_values(self._products, self._squares, self._squares[: len(self.weights)])


def splits(rows: Floats, folds: Ints) -> Iterator[Split]:
    """Each standardised by its own training rows. A photo whose fold is negative is never held out."""
    for fold in np.unique(folds[folds >= 0]):
        yield Split(standardising(rows[folds != fold].astype(np.float64))(rows), folds == fold)


def cross_validate(folds: Iterable[Split], is_melanoma: Bools, settings: Sequence[Setting]) -> list[Trial]:
    """Takes the folds one by one, so that only one need be in memory."""
    decisions = np.zeros((len(settings), len(is_melanoma)))
    figures: list[list[tuple[float, int, int]]] = [[] for _ in settings]
    for split in folds:
        labels = is_melanoma[~split.held_out]
        for i, setting in enumerate(settings):
            gram = split.gram(setting)
            found = solve(
                gram[: len(labels)], labels, split.weights, setting.c, STEPS_PER_PHOTO * len(labels)
            )
            decision = gram[len(labels) :, found.support] @ found.coefficients + found.intercept
            decisions[i, split.held_out] = decision
            figures[i].append(
                (auc(is_melanoma[split.held_out], decision), len(found.support), found.unconverged)
            )
    return [
        Trial(setting, float(np.mean(areas)), decision, float(np.mean(vectors)), sum(failures))
        for setting, decision, (areas, vectors, failures) in zip(
            settings, decisions, (zip(*rows, strict=True) for rows in figures), strict=True
        )
    ]


def tune(folds: Sequence[Split], is_melanoma: Bools, kernel: str, budget: int, seed: int) -> list[Trial]:
    """The first guesses, then Bayesian optimisation (Optuna's TPE) up to `budget` trials in all."""
    trials = cross_validate(folds, is_melanoma, FIRST_GUESSES[kernel][:budget])
    if len(trials) == budget:
        return trials
    space: dict[str, optuna.distributions.BaseDistribution] = {
        "c": optuna.distributions.FloatDistribution(*C_RANGE, log=True)
    }
    if kernel == "polynomial":
        space["shape"] = optuna.distributions.IntDistribution(*DEGREE_RANGE)
    elif kernel == "gaussian":
        space["shape"] = optuna.distributions.FloatDistribution(*GAMMA_RANGE, log=True)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    search = optuna.create_study(
        direction="maximize", sampler=optuna.samplers.TPESampler(n_startup_trials=6, seed=seed)
    )
    for trial in trials:
        tried = {name: getattr(trial.setting, name) for name in space}
        search.add_trial(optuna.trial.create_trial(params=tried, distributions=space, value=trial.auc))
    while len(trials) < budget:
        asked = search.ask(space)
        trials += cross_validate(folds, is_melanoma, [Setting(kernel, **asked.params)])
        search.tell(asked, trials[-1].auc)
    return trials


def best(trials: Iterable[Trial]) -> Trial:
    return max(trials, key=lambda trial: trial.auc)
