import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics as oracle

from dermwave import DermwaveError
from dermwave_train.evaluation import metrics
from dermwave_train.evaluation.folds import assign_folds, subsample

RANDOM = np.random.default_rng(0)
LABELS = RANDOM.random(300) < 0.3
SCORES = (LABELS + RANDOM.normal(size=300)).round(1)  # Rounded, so that there are ties.


def test_figures_match_scikit_learn():
    flagged = SCORES > 0.2
    figures = metrics.screening_figures(LABELS, SCORES, flagged, np.arange(300))
    expected = {
        "auc": oracle.roc_auc_score(LABELS, SCORES),
        "average_precision": oracle.average_precision_score(LABELS, SCORES),
        "sensitivity": oracle.recall_score(LABELS, flagged),
        "specificity": oracle.recall_score(~LABELS, ~flagged),
        "ppv": oracle.precision_score(LABELS, flagged),
        "npv": oracle.precision_score(~LABELS, ~flagged),
        "f1": oracle.f1_score(LABELS, flagged),
        "mcc": oracle.matthews_corrcoef(LABELS, flagged),
        "accuracy": oracle.accuracy_score(LABELS, flagged),
    }
    assert {name: figure.value for name, figure in figures.items()} == pytest.approx(expected)
    assert all(figure.low < figure.value < figure.high for figure in figures.values())
    assert metrics.auc(LABELS, SCORES) == pytest.approx(expected["auc"])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (metrics.weighted_auc, oracle.roc_auc_score),
        (metrics.average_precision, oracle.average_precision_score),
    ],
)
def test_weights_count_as_repeats(ours, theirs):
    repeats = np.random.default_rng(1).poisson(size=300)
    expected = theirs(LABELS.repeat(repeats), SCORES.repeat(repeats))
    assert ours(LABELS, SCORES, repeats[None].astype(float))[0] == pytest.approx(expected)


def test_intervals_resample_lesions_and_not_photos():
    def sensitivity(copies):
        columns = (LABELS, SCORES, SCORES > 0.2, np.arange(300))
        return metrics.screening_figures(*(column.repeat(copies) for column in columns))["sensitivity"]

    value, low, high = sensitivity(1)
    assert sensitivity(5) == pytest.approx((value, low, high))
    assert high - low == pytest.approx(2 * 1.96 * np.sqrt(value * (1 - value) / LABELS.sum()), rel=0.15)


def test_no_miss_in_a_small_sample_is_no_proof():
    figures = metrics.screening_figures(LABELS, SCORES, np.ones(300, bool), np.arange(300))
    assert figures["sensitivity"] == pytest.approx(
        (1, binomtest(LABELS.sum(), LABELS.sum()).proportion_ci().low, 1)
    )


def test_the_threshold_keeps_its_promise_on_new_melanomas():
    draws = np.random.default_rng(2).random((2000, 59))
    assert np.mean([1 - metrics.threshold_for(0.95, scores) for scores in draws]) == pytest.approx(
        0.95, abs=0.003
    )


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 1000), st.integers(2, 10))
def test_folds_hold_whole_groups_and_both_classes(seed, count):
    random = np.random.default_rng(seed)
    groups = np.concatenate([np.arange(60), random.integers(0, 60, 100)])
    labels = (groups < 10) & (random.random(160) < 0.7) | (np.arange(160) < 10)
    folds = assign_folds(labels, groups, count, seed)
    assert all(len(set(folds[groups == group])) == 1 for group in range(60))
    assert all(set(labels[folds == fold]) == {True, False} for fold in range(count))


def test_a_class_too_small_to_split_is_named():
    with pytest.raises(DermwaveError, match=r"melanoma is too small.* 3 "):
        assign_folds(np.arange(100) < 30, np.arange(100) // 10, 5, 0)


def test_subsamples_keep_the_smaller_class_and_spread_over_lesions():
    labels, groups = np.arange(1000) < 40, np.arange(1000) // 4
    limited, balanced = subsample(labels, groups, 200, 0), subsample(labels, groups, 1000, 0, ratio=2)
    assert (limited.sum(), limited[labels].sum(), len(set(groups[limited & ~labels]))) == (200, 40, 160)
    assert (balanced[labels].sum(), balanced[~labels].sum()) == (40, 80)
    assert subsample(labels, groups, 1000, 0).all()


@pytest.mark.parametrize("sensitivity", [0.5, 0.9, 0.95, 1])
def test_specificity_at_a_sensitivity_is_read_from_the_roc_curve(sensitivity):
    weights = np.random.default_rng(1).integers(3, size=(4, 300)).astype(float)
    curves = [oracle.roc_curve(LABELS, SCORES, sample_weight=w, drop_intermediate=False) for w in weights]
    expected = [1 - false_alarms[hits >= sensitivity - 1e-9].min() for false_alarms, hits, _ in curves]
    assert metrics.specificity_at(sensitivity, LABELS, SCORES, weights) == pytest.approx(expected)


@pytest.mark.parametrize("cut", [0.2, 100])
def test_mcc_matches_scikit_learn_even_if_nothing_is_flagged(cut):
    assert metrics.mcc(LABELS, cut < SCORES) == pytest.approx(oracle.matthews_corrcoef(LABELS, cut < SCORES))


def test_a_perfect_auc_is_bounded_by_the_smaller_class():
    labels = np.arange(30) < 10
    area = metrics.screening_figures(labels, labels * 1.0, labels, np.arange(30))["auc"]
    assert area == pytest.approx((1, binomtest(10, 10).proportion_ci().low, 1))
