"""The neural network algorithm on its paper's six test functions.

    python -m dermwave_bench.experiments.optimisers

Each function's least value is 0, at or near the middle of its range. That suits a search that is
drawn to the middle, so each is also run with that point moved elsewhere.
"""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from dermwave_train.arrays import Floats
from dermwave_train.compare.selection.optimiser import Cost, minimise
from dermwave_train.reports.columns import in_columns

DIMENSIONS, POPULATION, ITERATIONS, RUNS = 30, 100, 100, 20

# name: (the function, how far its range goes on each side of 0)
FUNCTIONS: dict[str, tuple[Callable[[Floats], Any], float]] = {
    "Rosenbrock": (lambda x: (100 * (x[1:] - x[:-1] ** 2) ** 2 + (x[:-1] - 1) ** 2).sum(), 30),
    "Sum squares": (lambda x: np.arange(1, len(x) + 1) @ x**2, 10),
    "Step 2": (lambda x: (np.floor(x + 0.5) ** 2).sum(), 100),
    "Schwefel 2.22": (lambda x: np.abs(x).sum() + np.abs(x).prod(), 10),
    "Schwefel 1.2": (lambda x: (x.cumsum() ** 2).sum(), 100),
    "Chung Reynolds": (lambda x: (x @ x) ** 2, 100),
}


def random_search(cost: Cost, dimensions: int, population: int, iterations: int, seed: int) -> Floats:
    points = np.random.default_rng(seed).uniform(-1, 1, (population * iterations, dimensions))
    return np.asarray(min(points, key=cost))


SEARCHES: dict[str, Callable[..., Floats]] = {
    "improved": minimise,
    "plain": partial(minimise, improved=False),
    "random": random_search,
}


def least_found(search: str, function: str, moved: bool, seed: int) -> float:
    formula, reach = FUNCTIONS[function]
    middle = np.random.default_rng([1, seed]).uniform(-0.5, 0.5, DIMENSIONS) * moved

    def cost(point: Floats) -> float:
        return float(formula(reach * (point - middle)))

    return cost(SEARCHES[search](cost, DIMENSIONS, POPULATION, ITERATIONS, seed))


def main() -> None:
    rows = [[f"median of {RUNS} runs", *SEARCHES]]
    for moved, function in product((False, True), FUNCTIONS):
        runs = [[least_found(search, function, moved, seed) for seed in range(RUNS)] for search in SEARCHES]
        rows.append([function + ", moved" * moved, *(f"{least:.2g}" for least in np.median(runs, axis=1))])
    print(in_columns(rows))


if __name__ == "__main__":
    main()
