"""A score and a threshold as people read them, rounded so that the two never contradict a verdict."""

import math


def threshold_text(threshold: float) -> str:
    return f"{threshold:.{_places(threshold)}f}"


def score_text(score: float, threshold: float) -> str:
    """The nearest figure on the score's own side of the threshold, both as it is and as it is printed."""
    places = _places(threshold)
    step, shown = 10.0**-places, round(score, places)
    if score < threshold:
        shown = min(shown, round(threshold, places) - step)
    elif shown < threshold:
        shown += step
    return f"{shown:.{places}f}"


def _places(threshold: float) -> int:
    """Three, or as many as keep two digits of a tiny threshold."""
    return max(3, 1 - math.floor(math.log10(threshold))) if threshold > 0 else 3
