"""`predict`'s words for each of the definition's reasons, in the order of the graph's `reason`."""

from dermwave.model import checks, gate, novelty
from dermwave_export.definition.screening import REASONS

_WORDS = {
    "none": "",
    "too_dark": checks.TOO_DARK,
    "too_small": checks.TOO_SMALL,
    "too_bright": checks.TOO_BRIGHT,
    "grey": checks.GREY,
    "few_colours": checks.FEW_COLOURS,
    **gate.REFUSALS,
    "unfamiliar": novelty.UNFAMILIAR,
}
REASON_TEXTS = tuple(_WORDS[reason] for reason in REASONS)
