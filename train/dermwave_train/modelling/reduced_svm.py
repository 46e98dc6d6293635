"""Several SVMs on one reduced set of centres, so that all of them cost one row of kernel values.

After Lee and Mangasarian's reduced SVM: the squared hinge loss, minimised in the primal over a random
sample of the training rows. Time and memory grow in step with the number of rows.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize

from dermwave_train.arrays import Floats
from dermwave_train.modelling.svm import Setting
from dermwave_train.modelling.whitening import Scaler

_STEPS = 30  # Enough to match scikit-learn's LinearSVC in the tests.
_ACTIVE_SHARE = 0.5  # About this share of the rows lies inside an SVM's margin. It only speeds the solver.
_RIDGE = 1e-3  # Keeps the coefficients small enough for float32, where centres are nearly alike.
_ROWS_AT_ONCE = 4096


class ReducedSvms(NamedTuple):
    scaler: Scaler
    setting: Setting
    centres: NDArray[np.float32]
    coefficients: Floats
    """Indexed [centre, SVM]."""
    intercepts: Floats

    def __call__(self, rows: Floats) -> Floats:
        """`decisions[row, SVM]`"""
        parts = np.array_split(self.scaler(rows), 1 + len(rows) // _ROWS_AT_ONCE)
        centres = self.centres.astype(np.float64)
        decisions = np.vstack([kernel(self.setting, part, centres) @ self.coefficients for part in parts])
        return np.asarray(decisions + self.intercepts)

    def rescaled(self, slopes: Floats, offsets: Floats) -> "ReducedSvms":
        return self._replace(
            coefficients=self.coefficients * slopes, intercepts=self.intercepts * slopes + offsets
        )


def kernel(setting: Setting, rows: NDArray[Any], centres: NDArray[Any]) -> NDArray[Any]:
    """`values[row, centre]`, for scaled rows."""
    rows, centres = (table / rows.shape[1] ** 0.5 for table in (rows, centres))
    return setting.kernel_values(rows @ centres.T, (rows**2).sum(axis=1), (centres**2).sum(axis=1))


def fit_svms(
    scaler: Scaler,
    rows: Floats,
    targets: Floats,
    weights: Floats,
    setting: Setting,
    most_centres: int,
    seed: int,
    prior: Floats | float = 0,
) -> ReducedSvms:
    """`targets[row, SVM]` is 1, -1 or, for a row that this SVM takes no notice of, 0.

    Each SVM minimises |f|^2 / 2 + C sum(weight * max(0, 1 - target * (prior + f(row)))^2).
    """
    scaled = scaler(rows).astype(np.float32)
    chosen = np.random.default_rng(seed).choice(
        len(rows), min(most_centres, len(rows)), False, weights / weights.sum()
    )
    centres, costs = scaled[chosen], 2 * setting.c * weights[:, None] * np.abs(targets)
    design = np.ones((len(rows), len(centres) + 1), np.float32)  # The last column is the intercept's.
    norm = np.pad(kernel(setting, *[centres.astype(np.float64)] * 2), (0, 1)) + _RIDGE * np.eye(
        len(centres) + 1
    )
    curvature = norm.copy()
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        design[part, :-1] = kernel(setting, scaled[part], centres)
        rooted = design[part] * np.sqrt(_ACTIVE_SHARE * costs[part].mean(axis=1, keepdims=True))
        curvature += rooted.T @ rooted
    # In these coordinates the loss is nearly round, and L-BFGS needs tens of steps and not thousands.
    root = linalg.cholesky(curvature)

    def coefficients_at(point: Floats) -> Floats:
        return np.asarray(linalg.solve_triangular(root, point.reshape(len(root), -1), check_finite=False))

    def loss_and_gradient(point: Floats) -> tuple[float, Floats]:
        coefficients = coefficients_at(point)
        shortfall = np.maximum(1 - targets * (prior + design @ coefficients.astype(np.float32)), 0)
        pull = norm @ coefficients
        gradient = pull - ((costs * shortfall * targets).astype(np.float32).T @ design).T
        loss = (np.vdot(coefficients, pull) + np.vdot(costs, shortfall**2)) / 2
        return float(loss), linalg.solve_triangular(root, gradient, "T", check_finite=False).ravel()

    start_point = np.zeros(len(root) * targets.shape[1])
    found = optimize.minimize(
        loss_and_gradient, start_point, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}
    )
    *coefficients, intercepts = coefficients_at(found.x)
    return ReducedSvms(scaler, setting, centres, np.array(coefficients), intercepts)
