"""From a photo to a verdict: the plain rules, the gate, the novelty check and the threshold, in turn."""

from collections.abc import Mapping
from typing import NamedTuple

from dermwave.model import Model, Verdict
from dermwave.model.novelty import NoveltyDetector
from dermwave.wavelets import FilterBank
from dermwave_export.definition import paper, rules
from dermwave_export.definition.arrays import Array, namespace, real, single, whole
from dermwave_export.definition.frame import half_frame, half_of, whole_frame
from dermwave_export.definition.lesion import features as lesion

FEATURE_SETS = {"lesion": lesion.VERSION, "paper": paper.VERSION}
"""The version of each that is defined here."""
VERDICTS: tuple[Verdict, ...] = ("not_suspicious", "suspicious", "unusable")
REASONS = (
    *("none", "too_dark", "too_small", "too_bright", "grey", "few_colours", "reversed", "blurred"),
    *("close_up", "other_picture", "bare_skin", "unfamiliar"),
)


class Evidence(NamedTuple):
    """All that a verdict rests on. Nothing in it was learned."""

    row: Array
    gate_row: Array
    """The `lesion` features with the gate's wavelet."""
    reason: Array
    """The first plain rule that the photo breaks, as an index into REASONS."""


class Judgement(NamedTuple):
    score: Array
    """NaN if the photo is unusable."""
    verdict: Array
    """An index into VERDICTS."""
    reason: Array
    """An index into REASONS."""


def examine(photo: Array, feature_set: str, bank: FilterBank, gate_bank: FilterBank) -> Evidence:
    is_halved = feature_set == "lesion"
    frame = half_frame(photo) if is_halved else whole_frame(photo)
    found = lesion.find_lesion((frame if is_halved else half_of(frame)).planes)
    row = gate_row = lesion.features(found, bank)[1] if is_halved else paper.features(frame.planes, bank)
    if not (is_halved and gate_bank == bank):
        _, gate_row = lesion.features(found, gate_bank)
    faults = rules.faults_of_size(frame, is_halved) + rules.faults_of_lesion(frame, found)
    return Evidence(real(row), single(gate_row), _first_of(faults))


def judge(evidence: Evidence, score: Array, model: Model) -> Judgement:
    """`score` is what the model's classifier makes of the row. From the threshold up it is suspicious."""
    xp, novelty = namespace(evidence.row), model.metadata.novelty
    would_clear = real(score) < model.threshold
    detectors = model.gate.detectors if model.gate else {}
    faults = [(kind, ~(decision(evidence.gate_row, svm.arrays) < 0)) for kind, svm in detectors.items()]
    if novelty:
        faults.append(("unfamiliar", ~is_familiar(evidence.row, novelty, would_clear)))
    faults.append(("unfamiliar", xp.isnan(score)))
    reason = xp.where(evidence.reason > 0, evidence.reason, _first_of(faults))
    return Judgement(
        xp.where(reason > 0, xp.nan, xp.clip(score, 0.0, 1.0)),
        xp.where(reason > 0, VERDICTS.index("unusable"), whole(~would_clear)),
        reason,
    )


def decision(row: Array, svm: Mapping[str, Array]) -> Array:
    """One detector of the gate: an SVM with a Cauchy kernel, which refuses from 0 up.

    It is intercept + sum(coefficient / (1 + |z - centre|^2)), with z = clip(row - mean, limit) @ projection.
    """
    xp = namespace(row)
    fitted = {name: xp.asarray(array) for name, array in svm.items()}
    centred = xp.minimum(xp.maximum(row - fitted["mean"], -fitted["limit"]), fitted["limit"])
    apart = xp.matmul(centred, fitted["projection"]) - fitted["centres"]
    return fitted["intercept"] + xp.sum(fitted["coefficients"] / (1 + xp.sum(apart * apart, axis=1)))


def is_familiar(row: Array, novelty: NoveltyDetector, would_clear: Array) -> Array:
    """Whether the root mean square of the z-scores is within a limit, which is lower to clear a photo."""
    xp = namespace(row)
    scores = (xp.take(row, xp.asarray(novelty.columns)) - novelty.mean) / novelty.spread
    limit = xp.where(would_clear, real(xp.asarray(novelty.limit_to_clear)), novelty.limit)
    return xp.sqrt(xp.mean(scores * scores)) <= limit


def _first_of(faults: rules.Faults) -> Array:
    xp = namespace(faults[0][1])
    reason = xp.asarray(0)
    for name, applies in reversed(faults):
        reason = xp.where(applies, REASONS.index(name), reason)
    return reason
