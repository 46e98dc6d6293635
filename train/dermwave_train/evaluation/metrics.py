"""Screening figures, with intervals from resampling whole lesions.

A statistic takes `weights[resample, photo]`, how often each photo was drawn, and gives one value
for each resample. That makes a thousand resamples a few array operations.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from dermwave_train.arrays import Bools, Floats, Ints

Statistic: TypeAlias = Callable[[Floats], Floats]

RESAMPLES = 1000
_RESAMPLES_AT_ONCE = 100


class Estimate(NamedTuple):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return "n/a" if np.isnan(self.value) else f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"

    @classmethod
    def from_resamples(cls, values: Floats) -> "Estimate":
        """Takes what `resample` returns, or a sum or difference of such."""
        defined = values[1:][~np.isnan(values[1:])]
        low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) else (np.nan, np.nan)
        return cls(float(values[0]), float(low), float(high))

    def unless_perfect(self, lesions: int) -> "Estimate":
        """Resampling cannot show a miss that the sample lacks, so a share of 1 gets the exact bound."""
        return Estimate(1.0, 0.025 ** (1 / lesions), 1.0) if self.value == 1 else self


def resample(statistic: Statistic, groups: Ints) -> Floats:
    """The statistic, then its value in each resample. Equal groups get equal draws, so results pair."""
    names, member_of = np.unique(groups, return_inverse=True)
    random, count = np.random.default_rng(0), len(names)
    values = [statistic(np.ones((1, len(groups))))]
    for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE):
        draws = random.integers(count, size=(_RESAMPLES_AT_ONCE, count))
        drawn = np.array([np.bincount(row, minlength=count) for row in draws], np.float64)
        values.append(statistic(drawn[:, member_of]))
    return np.concatenate(values)


def widened(resamples: Floats, folds: int) -> Floats:
    """Folds share their training photos, which resampling cannot see: Nadeau and Bengio's correction."""
    return np.asarray(resamples[0] + (resamples - resamples[0]) * np.sqrt(1 + folds / (folds - 1)))


def auc(is_melanoma: Bools, scores: Floats) -> float:
    """The area under the ROC curve."""
    nevi, melanomas = np.sort(scores[~is_melanoma]), scores[is_melanoma]
    twice_below = nevi.searchsorted(melanomas, "left") + nevi.searchsorted(melanomas, "right")
    return (
        float(twice_below.sum() / (2 * len(nevi) * len(melanomas))) if len(nevi) * len(melanomas) else np.nan
    )


def weighted_auc(is_melanoma: Bools, scores: Floats, weights: Floats) -> Floats:
    below, up_to = _weight_under(scores[is_melanoma], scores[~is_melanoma], weights[:, ~is_melanoma])
    wins = (weights[:, is_melanoma] * (below + up_to) / 2).sum(axis=1)
    return _ratio(wins, (weights @ is_melanoma) * (weights @ ~is_melanoma))


def mean_fold_auc(is_melanoma: Bools, scores: Floats, folds: Ints, weights: Floats) -> Floats:
    """For scores whose scale differs from fold to fold."""
    members = [folds == fold for fold in np.unique(folds)]
    areas = np.array([weighted_auc(is_melanoma[m], scores[m], weights[:, m]) for m in members])
    return _ratio(np.nansum(areas, axis=0), (~np.isnan(areas)).sum(axis=0))


def average_precision(is_melanoma: Bools, scores: Floats, weights: Floats) -> Floats:
    found = weights[:, is_melanoma]
    _, true_flags = _weight_under(-scores[is_melanoma], -scores[is_melanoma], found)
    _, all_flags = _weight_under(-scores[is_melanoma], -scores, weights)
    return _ratio(np.nansum(found * _ratio(true_flags, all_flags), axis=1), found.sum(axis=1))


def specificity_at(sensitivity: float, is_melanoma: Bools, scores: Floats, weights: Floats) -> Floats:
    """The best on the ROC curve with at least this sensitivity."""
    cuts, found, others = scores[is_melanoma], weights[:, is_melanoma], weights[:, ~is_melanoma]
    missed, cleared = (
        _weight_under(cuts, cuts, found)[0],
        _weight_under(cuts, scores[~is_melanoma], others)[0],
    )
    allowed = missed <= (1 - sensitivity) * found.sum(axis=1, keepdims=True) + 1e-9
    return _ratio((cleared * allowed).max(axis=1), others.sum(axis=1))


def mcc(is_melanoma: Bools, flagged: Bools) -> float:
    """Matthews' correlation, or 0 if all photos or none are flagged."""
    return float(np.nan_to_num(_mcc(*_outcomes(is_melanoma, flagged).sum(axis=1, dtype=float))))


def lesions_in_smaller_class(is_melanoma: Bools, groups: Ints) -> int:
    return min(len(set(groups[members])) for members in (is_melanoma, ~is_melanoma))


def auc_estimate(is_cancer: Bools, scores: Floats, groups: Ints) -> Estimate:
    area = Estimate.from_resamples(resample(partial(weighted_auc, is_cancer, scores), groups))
    # As many pairs of a cancer and a harmless lesion are independent as the smaller class has lesions.
    return area.unless_perfect(lesions_in_smaller_class(is_cancer, groups))


def screening_figures(
    is_melanoma: Bools, scores: Floats, flagged: Bools, groups: Ints
) -> dict[str, Estimate]:
    outcomes = _outcomes(is_melanoma, flagged)
    tp, fp, fn, tn = resample(lambda weights: weights @ outcomes.T, groups).T
    resampled = {
        "average_precision": resample(partial(average_precision, is_melanoma, scores), groups),
        "sensitivity": _ratio(tp, tp + fn),
        "specificity": _ratio(tn, tn + fp),
        "ppv": _ratio(tp, tp + fp),
        "npv": _ratio(tn, tn + fn),
        "f1": _ratio(2 * tp, 2 * tp + fp + fn),
        "mcc": _mcc(tp, fp, fn, tn),
        "accuracy": _ratio(tp + tn, tp + fp + fn + tn),
    }
    figures = {"auc": auc_estimate(is_melanoma, scores, groups)}
    figures |= {name: Estimate.from_resamples(values) for name, values in resampled.items()}
    for name, among in {
        "sensitivity": is_melanoma,
        "specificity": ~is_melanoma,
        "ppv": flagged,
        "npv": ~flagged,
    }.items():
        figures[name] = figures[name].unless_perfect(len(set(groups[among])))
    if len(set(is_melanoma)) < 2:  # These mean nothing without both classes.
        figures |= dict.fromkeys(("average_precision", "ppv", "npv", "f1"), Estimate(np.nan, np.nan, np.nan))
    return figures


def may_miss(sensitivity: float, count: int) -> int:
    """How many may be missed among this many cancers and one new one."""
    return int((1 - sensitivity) * (count + 1) + 1e-9)


def threshold_for(sensitivity: float, melanoma_scores: Floats) -> float:
    """The highest threshold that a new melanoma from the same source reaches with this probability."""
    return float(np.sort(melanoma_scores)[max(may_miss(sensitivity, len(melanoma_scores)) - 1, 0)])


def _outcomes(is_melanoma: Bools, flagged: Bools) -> Bools:
    """Which photos are true positives, false positives, false negatives and true negatives."""
    return np.array(
        [is_melanoma & flagged, ~is_melanoma & flagged, is_melanoma & ~flagged, ~(is_melanoma | flagged)]
    )


def _mcc(tp: Floats, fp: Floats, fn: Floats, tn: Floats) -> Floats:
    return _ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)))


def _weight_under(limits: Floats, scores: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """For each limit, the weight of the scores below it, and of those up to it."""
    order = np.argsort(scores)
    running = np.zeros((len(weights), len(scores) + 1))
    np.cumsum(weights[:, order], axis=1, out=running[:, 1:])
    ranked = scores[order]
    return running[:, ranked.searchsorted(limits, "left")], running[:, ranked.searchsorted(limits, "right")]


def _ratio(part: Floats, whole: Floats) -> Floats:
    quotient: Floats = np.divide(part, whole, out=np.full(np.shape(part), np.nan), where=whole > 0)
    return quotient
