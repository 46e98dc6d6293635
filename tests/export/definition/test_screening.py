"""`predict` against the definition, on both sides of the very point where its answer changes."""

from dataclasses import replace

import numpy as np
import onnx
import pytest
from PIL import ImageFilter

from dermwave import Model
from dermwave.model import BUILT_IN_MODEL
from dermwave_export.definition.screening import REASONS, VERDICTS, decision, examine, judge
from dermwave_export.portable.reasons import REASON_TEXTS
from dermwave_export.writing import sealed


def changed(model, **metadata):
    return Model(sealed(onnx.load(BUILT_IN_MODEL), replace(model.metadata, **metadata)))


@pytest.fixture(scope="module")
def rules_alone(model):
    return changed(model, gate=None, novelty=None)


def answer_by_definition(photo, model):
    evidence = examine(photo, "lesion", model.metadata.bank, model.metadata.bank)
    _, verdict, reason = judge(evidence, np.float32(model.score([evidence.row])[0]), model)
    return VERDICTS[verdict], REASON_TEXTS[reason] or None


def answer(photo, model):
    prediction = model.predict(photo)
    return prediction.verdict, prediction.reason


def blend(start, end):
    """Dithered, so that it changes by far less than a grey level at a time."""
    start, end = np.asarray(start, np.float32), np.asarray(end, np.float32)
    dither = np.random.default_rng(0).random(start.shape, np.float32)
    return lambda share: (start + share * (end - start) + dither).clip(0, 255).astype(np.uint8)


def spoiling(mole, reason):
    """A photo for each share from 0 to 1, which goes from good to bad."""
    small = mole.resize((400, 300))
    pixels = np.asarray(small, np.float32)
    return {
        "too_dark": blend(pixels, pixels / 5),
        "too_bright": blend(pixels, pixels * 1.8),
        "grey": blend(pixels, pixels[..., [1, 1, 1]]),
        "reversed": blend(pixels * [1, 1.3, 1], pixels[..., ::-1] * [1, 1.3, 1]),
        "blurred": blend(pixels, small.filter(ImageFilter.GaussianBlur(6))),
        "too_small": lambda share: np.asarray(mole.resize((round(300 - 30 * share), 180))),
        "too_narrow": lambda share: np.asarray(mole.resize((1136, round(300 - 80 * share)))),
        "small_and_dark": lambda share: np.uint8(pixels[::2, ::2] * (80 - 30 * share) / pixels.max()),
    }[reason]


def turning_point(photo_at, answer_of):
    """The last photo with the first one's reason, and one just beyond it."""
    low, high, (_, first) = 0.0, 1.0, answer_of(photo_at(0))
    for _ in range(11):
        middle = (low + high) / 2
        low, high = (middle, high) if answer_of(photo_at(middle))[1] == first else (low, middle)
    return photo_at(low), photo_at(high)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        *((name, name) for name in ("too_dark", "too_bright", "grey", "reversed", "blurred", "too_small")),
        ("too_narrow", "too_small"),
        ("small_and_dark", "too_dark"),
    ],
)
def test_each_plain_rule_begins_at_the_same_photo(rules_alone, mole, fault, reason):
    photos = turning_point(spoiling(mole, fault), lambda photo: answer(photo, rules_alone))
    expected = [answer(photo, rules_alone) for photo in photos]
    assert [answer_by_definition(photo, rules_alone) for photo in photos] == expected
    assert expected[0][1] != expected[1][1] == REASON_TEXTS[REASONS.index(reason)]


def test_a_whole_frame_is_too_narrow_from_the_same_height(model, mole):
    for height, reason in ((128, "none"), (126, "too_small")):
        photo = np.asarray(mole.resize((568, height)))
        assert REASONS[examine(photo, "paper", model.metadata.bank, model.gate.bank).reason] == reason


@pytest.fixture(scope="module")
def evidence(model, mole):
    return examine(np.asarray(mole), "lesion", model.metadata.bank, model.gate.bank)


def assert_same_reason(model, mole, evidence, reason):
    judgement = judge(evidence, np.float32(model.score([evidence.row])[0]), model)
    prediction = model.predict(mole)
    assert (VERDICTS[judgement.verdict], REASONS[judgement.reason]) == (prediction.verdict, reason)
    assert REASON_TEXTS[judgement.reason] == (prediction.reason or "")


@pytest.mark.parametrize("margin", [-0.002, 0.002])
def test_each_detector_refuses_from_the_same_point(model, mole, evidence, margin):
    for kind, detector in model.gate.detectors.items():
        intercept = detector.arrays["intercept"] - decision(evidence.gate_row, detector.arrays) + margin
        moved = type(detector)(**detector.arrays | {"intercept": np.asarray(intercept)})
        gated = changed(model, gate=model.gate._replace(detectors={kind: moved}))
        assert_same_reason(gated, mole, evidence, kind if margin > 0 else "none")


@pytest.mark.parametrize(("threshold", "limit"), [(0.001, "limit"), (0.999, "limit_to_clear")])
@pytest.mark.parametrize("margin", [0.999, 1.001])
def test_novelty_has_its_own_limit_for_a_photo_that_would_be_cleared(
    model, mole, evidence, threshold, limit, margin
):
    novelty = model.metadata.novelty
    distance = np.sqrt(np.mean(((evidence.row[novelty.columns] - novelty.mean) / novelty.spread) ** 2))
    novelty = novelty._replace(**{"limit": 99.0, "limit_to_clear": 99.0, limit: margin * distance})
    wary = changed(model, gate=None, novelty=novelty, threshold=threshold)
    assert_same_reason(wary, mole, evidence, "unfamiliar" if margin < 1 else "none")


def test_the_threshold_itself_is_suspicious_and_no_score_is_unusable(model, evidence):
    halfway, half = changed(model, threshold=0.5), np.float32(0.5)
    scores = (np.nextafter(half, 0), half, np.float32("nan"))
    assert tuple(VERDICTS[judge(evidence, score, halfway).verdict] for score in scores) == VERDICTS
    assert [judge(evidence, np.float32(score), halfway).score for score in (-1e-7, 1 + 2e-7)] == [0, 1]
