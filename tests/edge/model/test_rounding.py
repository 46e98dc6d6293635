import numpy as np
import pytest

from dermwave.model.rounding import score_text, threshold_text


@pytest.mark.parametrize("threshold", [0, 0.00004, 0.0005, 0.0965, 0.0968, 0.097, 0.0972, 0.5, 0.9996, 1])
def test_a_printed_score_lies_on_its_own_side_of_the_threshold(threshold):
    near = [*(threshold + np.linspace(-0.002, 0.002, 81)), np.nextafter(threshold, 0), threshold, 0, 1]
    for score in np.clip(near, 0, 1).tolist():
        shown = float(score_text(score, threshold))
        assert (shown >= float(threshold_text(threshold))) == (shown >= threshold) == (score >= threshold)
        assert shown == pytest.approx(score, abs=0.0015)
        assert 0 <= shown <= 1


def test_far_from_the_threshold_a_score_is_just_rounded():
    assert [score_text(score, 0.097) for score in (0.0126, 0.4994)] == ["0.013", "0.499"]
