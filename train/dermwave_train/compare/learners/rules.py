"""Readable rules, by Michalski's AQ covering."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from dermwave_train.arrays import Bools, Floats
from dermwave_train.compare.learners import Learner

_STAR_SIZE = 3
_LEAST_QUALITY = 0.15
_RULES_SHOWN = 8


class Rule(NamedTuple):
    """Holds for a row whose every feature is at least `low` and below `high`."""

    low: Floats
    high: Floats

    def holds(self, rows: Floats) -> Bools:
        return np.asarray(((rows >= self.low) & (rows < self.high)).all(axis=1))

    def in_words(self, names: Sequence[str]) -> str:
        conditions = [
            f"{name} {relation} {bound:.4g}"
            for name, low, high in zip(names, self.low, self.high, strict=True)
            for relation, bound in ((">=", low), ("<", high))
            if np.isfinite(bound)
        ]
        return " and ".join(conditions) or "anything"


def quality(completeness: float, strays: float) -> float:
    """The paper's Q, with w = 1/2, from the shares of a rule's own class and of the other that it covers."""
    consistency_gain = (completeness - strays) / (completeness + strays + 1e-12)
    return math.sqrt(completeness * max(consistency_gain, 0))


@dataclass(eq=False, repr=False)
class Rules(Learner):
    """For features with few values. The class with the best rule that holds wins, and a tie is suspicious.

    Exact rules cover all of their class and none of the other, where equal rows belong to the class
    that has more of itself in them. Approximate rules have the best quality instead.
    """

    exact: bool = True

    def fit(self, rows: Floats, is_melanoma: Bools) -> Self:
        distinct, row_of = np.unique(rows, axis=0, return_inverse=True)
        nevi, melanomas = (np.bincount(row_of, side) / side.sum() for side in (~is_melanoma, is_melanoma))
        self.rules_: dict[str, list[tuple[float, Rule]]] = {}
        for label, own, other in (("melanoma", melanomas, nevi), ("nevus", nevi, melanomas)):
            is_own = (melanomas >= nevi) == (label == "melanoma")
            cover = _Cover(distinct, is_own, own, other, self.exact).rules()
            rated = [(quality(own[c.covered].sum(), other[c.covered].sum()), c.rule) for c in cover]
            self.rules_[label] = sorted(rated, key=lambda pair: -pair[0])
        return self

    def decision_function(self, rows: Floats) -> Floats:
        melanoma, nevus = (
            np.max([np.zeros(len(rows)), *(rating * rule.holds(rows) for rating, rule in rules)], axis=0)
            for rules in self.rules_.values()
        )
        return np.asarray(melanoma - nevus)

    def choices(self, names: Sequence[str]) -> list[str]:
        lines = []
        for label, rules in self.rules_.items():
            lines += [f"{label} if {rule.in_words(names)} (Q {q:.2f})" for q, rule in rules[:_RULES_SHOWN]]
            if len(rules) > _RULES_SHOWN:
                lines.append(f"and {len(rules) - _RULES_SHOWN} weaker rules for {label}")
        return lines


class _Candidate(NamedTuple):
    merit: tuple[float, float]
    rule: Rule
    covered: Bools


class _Cover:
    """The rules for one class. `own` and `other` are each row's share of that class and of the other."""

    def __init__(self, rows: Floats, is_own: Bools, own: Floats, other: Floats, exact: bool) -> None:
        self._rows, self._is_own, self._other, self._exact = rows, is_own, other, exact
        self._uncovered = own * is_own if exact else own.copy()
        self._values = [np.unique(column) for column in rows.T]

    def rules(self) -> Iterator[_Candidate]:
        for seed in np.argsort(-self._uncovered, kind="stable"):
            if self._is_own[seed] and self._uncovered[seed]:
                allowed = filter(self._is_allowed, self._star(self._rows[seed]))
                best = self._trimmed(max(allowed, key=lambda candidate: candidate.merit))
                if self._exact or best.merit[0] >= _LEAST_QUALITY:
                    self._uncovered[best.covered] = 0
                    yield best

    def _star(self, seed: Floats) -> Iterator[_Candidate]:
        """Ever narrower rules that hold for the seed, as the other class is shut out row by row."""
        unbounded = np.full(len(seed), np.inf)
        star = [self._candidate(Rule(-unbounded, unbounded), np.ones(len(self._rows), bool))]
        while True:
            yield from star
            if not (star := [candidate for candidate in star if not self._is_consistent(candidate)]):
                return
            stray = int((self._other * (star[0].covered & ~self._is_own)).argmax())
            narrower = (new for old in star for new in self._without(old, stray, seed))
            distinct = {candidate.covered.tobytes(): candidate for candidate in narrower}
            star = sorted(distinct.values(), key=lambda candidate: candidate.merit, reverse=True)[:_STAR_SIZE]

    def _without(self, old: _Candidate, stray: int, seed: Floats) -> Iterator[_Candidate]:
        """The widest rules within this one that hold for the seed and not for the stray."""
        if not old.covered[stray]:
            yield old
            return
        for feature in np.flatnonzero(self._rows[stray] != seed):
            low, high, value = old.rule.low.copy(), old.rule.high.copy(), self._rows[stray, feature]
            if value > seed[feature]:
                high[feature] = value
            else:
                low[feature] = self._values[feature][self._values[feature].searchsorted(value, "right")]
            column = self._rows[:, feature]
            yield self._candidate(
                Rule(low, high), old.covered & (column >= low[feature]) & (column < high[feature])
            )

    def _trimmed(self, best: _Candidate) -> _Candidate:
        """Drops each condition that the rule is no worse without."""
        for side, feature in np.argwhere(np.isfinite(best.rule)):
            bounds = np.array(best.rule)
            bounds[side, feature] = np.inf if side else -np.inf
            wider = self._candidate(rule := Rule(*bounds), rule.holds(self._rows))
            if self._is_allowed(wider) and wider.merit[0] >= best.merit[0]:
                best = wider
        return best

    def _candidate(self, rule: Rule, covered: Bools) -> _Candidate:
        gained, strays = float(self._uncovered @ covered), float(self._other @ covered)
        merit = gained if self._exact else quality(gained, strays)
        return _Candidate((merit, -strays), rule, covered)

    def _is_allowed(self, candidate: _Candidate) -> bool:
        return not self._exact or self._is_consistent(candidate)

    def _is_consistent(self, candidate: _Candidate) -> bool:
        return not (candidate.covered & ~self._is_own).any()
