"""The neural network algorithm: a search by a population, each member of which moves by a mix of all."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from dermwave_train.arrays import Floats

Cost: TypeAlias = Callable[[Floats], float]

_LEVY_INDEX = 1.5
_LAST_BIAS = 0.01


def minimise(
    cost: Cost, dimensions: int, population: int, iterations: int, seed: int, improved: bool = True
) -> Floats:
    """The best point found between -1 and 1 on every axis, in `population * iterations` calls of `cost`.

    The improved form takes its first weights from the logistic map, and moves them by Lévy flights.
    """
    random, square = np.random.default_rng(seed), (population, population)
    points = random.uniform(-1, 1, (population, dimensions))
    # `weights[i]` is how much of point i goes into each point, and sums to one.
    weights = _shares(
        logistic_map(random.random(population), population) if improved else random.random(square)
    )
    least, target, target_weights = math.inf, points[0], weights[0]

    for iteration in range(1, iterations + 1):
        costs = np.array([cost(point) for point in points])
        if costs.min() < least:
            least, target, target_weights = costs.min(), points[costs.argmin()], weights[costs.argmin()]
        else:
            points[costs.argmax()], weights[costs.argmax()] = target, target_weights

        points = points + weights.T @ points
        steps = levy_flights(random, square) if improved else random.random(square)
        weights = _shares(np.abs(weights + 2 * steps * (target_weights - weights)))

        # At first most points are partly drawn afresh. In the end nearly all move towards the target.
        bias = _LAST_BIAS ** (iteration / iterations)
        is_biased = random.random((population, 1)) < bias
        afresh = np.where(random.random(points.shape) < bias, random.uniform(-1, 1, points.shape), points)
        towards = points + 2 * random.random(points.shape) * (target - points)
        points = np.where(is_biased, afresh, towards).clip(-1, 1)
        weights = _shares(
            np.where(is_biased & (random.random(square) < bias), random.random(square), weights)
        )
    return np.asarray(target)


def logistic_map(start: Floats, steps: int) -> Floats:
    """`result[step]`, in the map's chaotic form."""
    values = [start]
    for _ in range(steps):
        values.append(4 * values[-1] * (1 - values[-1]))
    return np.array(values[1:])


def levy_flights(random: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Steps that are mostly short and sometimes very long, by Mantegna's method."""
    index = _LEVY_INDEX
    above = math.gamma(1 + index) * math.sin(math.pi * index / 2)
    below = math.gamma((1 + index) / 2) * index * 2 ** ((index - 1) / 2)
    spread = (above / below) ** (1 / index)
    return random.normal(0, spread, shape) / np.abs(random.normal(size=shape)) ** (1 / index)


def _shares(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
