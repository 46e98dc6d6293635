"""What every model card says. Training adds its data and figures."""

from collections.abc import Mapping
from typing import Any

from dermwave.model.gate import Gate
from dermwave_train.modelling.card import UNSTATED

_GATE_LICENCE = " The gate in it is under "
_BASIC_CARD = {
    "use": "Screening for skin cancer in dermoscopy photos. A research aid, not a medical device.",
    "score": "From 0 to 1, higher for the cancers it knows. Not a risk; no verdict rules out melanoma.",
    "licence": UNSTATED,
    "holds": (
        "Feature rows of training photos (the support vectors), and 64-bit fingerprints of them and of "
        "their public ISIC ids. It holds no photo, file name or patient id."
    ),
    "never_tested": [
        "real Raspberry Pi cameras",
        "the darkest skin, which is all but absent from public dermoscopy",
    ],
}


def full_card(facts: Mapping[str, Any], gate: Gate | None) -> dict[str, Any]:
    card = {**_BASIC_CARD, **facts}
    if gate and gate.licence not in card["licence"]:
        card["licence"] += _GATE_LICENCE + gate.licence
    return card


def without_gate(card: Mapping[str, Any]) -> dict[str, Any]:
    """Undoes what `full_card` says of the gate."""
    return {**card, "licence": card.get("licence", UNSTATED).partition(_GATE_LICENCE)[0]}
