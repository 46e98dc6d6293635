import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC

from dermwave.features.feature_set import Scaling
from dermwave_train.modelling.classifier import CONTRASTS, Design, combined, contrasts_for, fit_classifier
from dermwave_train.modelling.examples import Examples
from dermwave_train.modelling.reduced_svm import fit_svms
from dermwave_train.modelling.svm import Setting
from dermwave_train.modelling.thresholds import screening_threshold
from dermwave_train.modelling.whitening import source_differences, standardising, whitened_pca

CLASSES = ["melanoma", "other_cancer", "nevus", "other_harmless"]


def blobs(count, seed, classes=CLASSES):
    """Each class lies along an axis of its own."""
    kind = np.arange(count) % len(classes)
    rows = np.random.default_rng(seed).normal(size=(1, count, 6)) + 2 * np.eye(6)[kind]
    return Examples(
        rows.astype(np.float32), np.array(classes)[kind], *[np.arange(count)] * 2, np.full(count, "a")
    )


@pytest.mark.parametrize(
    ("setting", "kernel"),
    [
        (Setting("gaussian", 0.5, 0.5), {"kernel": "rbf", "gamma": 0.5 / 6}),
        (Setting("cauchy", 2, 0.5), {"kernel": lambda x, y: 1 / (1 + 0.5 * np.mean((x - y) ** 2))}),
        (Setting("polynomial", 0.25, 2), {"kernel": "poly", "degree": 2, "gamma": 1 / 6, "coef0": 1}),
    ],
)
def test_each_svm_is_scikit_learns_on_the_same_centres(setting, kernel):
    examples, weights = blobs(400, 0), np.random.default_rng(0).uniform(0.5, 2, 400)
    targets = np.column_stack([np.tile([1.0, 0, -1, 0], 100), np.tile([0.0, 1, -1, -1], 100)])
    scaler = standardising(examples.rows)
    svms = fit_svms(scaler, examples.rows, targets, weights, setting, most_centres=20, seed=0)
    mapped = (
        Nystroem(n_components=20, **kernel).fit(svms.centres.astype(float)).transform(scaler(examples.rows))
    )
    for decisions, target in zip(svms(examples.rows).T, targets.T, strict=True):
        oracle = LinearSVC(C=setting.c, intercept_scaling=30, tol=1e-7, max_iter=10**5, dual=False)
        oracle.fit(mapped[target != 0], target[target != 0], weights[target != 0])
        np.testing.assert_allclose(decisions, oracle.decision_function(mapped), atol=0.03)


def test_the_combined_score_is_the_chance_of_any_cancer():
    melanoma, other_cancer, nevus, keratosis = chances = softmax(
        np.random.default_rng(0).normal(size=(4, 9)), 0
    )
    odds = [melanoma / nevus, other_cancer / (nevus + keratosis), melanoma / keratosis]
    np.testing.assert_allclose(expit(combined(tuple(CONTRASTS), np.log(odds).T)), chances[:2].sum(axis=0))
    np.testing.assert_allclose(combined(("melanoma",), np.log(odds[:1]).T), np.log(odds[0]))


@pytest.mark.parametrize(
    ("classes", "contrasts"),
    [
        (["melanoma", "nevus"], ("melanoma",)),
        (["melanoma", "nevus", "other_harmless", "other"], ("melanoma",)),
        (CLASSES[:3], ("melanoma", "other_cancer")),
        (CLASSES, tuple(CONTRASTS)),
    ],
)
def test_the_data_decides_the_heads(classes, contrasts):
    assert contrasts_for(blobs(60, 0, classes)) == contrasts


@pytest.mark.parametrize("sensitivity", [0.8, 0.95])
def test_the_threshold_catches_new_cancers_of_both_kinds(sensitivity):
    design, fresh = Design(Scaling(), sensitivity=sensitivity, most_centres=100), blobs(8000, 1)
    classifier = fit_classifier(design, tuple(CONTRASTS), blobs(2400, 0))
    scores, heads = classifier.score_with_heads(fresh.rows)
    caught = [(scores[fresh.labels == cancer] >= classifier.threshold).mean() for cancer in CLASSES[:2]]
    assert min(caught) == pytest.approx(sensitivity, abs=0.03)
    assert roc_auc_score([1] * 2000 + [0] * 2000, [*heads[1::4, 1], *heads[3::4, 1]]) > 0.9


def test_the_hardest_source_sets_the_threshold():
    scores, labels = np.r_[np.linspace(0.5, 1, 2000), np.linspace(0.1, 0.5, 39)], np.full(2039, "melanoma")
    sources = np.repeat(["obvious", "early"], [2000, 39])
    assert screening_threshold(0.95, scores, labels, np.arange(2039), sources) == scores[2001]
    assert screening_threshold(0.95, scores, labels, np.arange(2039), np.full(2039, "pooled")) > 0.5


def test_weights_go_by_roots_and_mistrust_a_source_of_one_class():
    labels = np.repeat(["melanoma", "nevus", "melanoma"], [4, 16, 4])
    weights = Examples(
        np.zeros((1, 24, 1)), labels, *[np.arange(24)] * 2, np.repeat(["a", "b"], [20, 4])
    ).weights
    assert np.array([weights[4:20].sum(), weights[20:].sum()]) / weights[:4].sum() == pytest.approx([2, 0.2])


def test_whitening_mutes_what_copies_disagree_on():
    random = np.random.default_rng(0)
    rows, targets = random.normal(size=(500, 12)), np.tile([[1.0], [-1.0]], (250, 1))
    copies = rows + random.normal(size=(500, 1)) * np.eye(12)[0]
    scaler = whitened_pca(Scaling(axes=12), rows, targets, np.ones(500), [(99, rows, copies)])
    lengths = np.linalg.norm(scaler.projection, axis=1)
    assert lengths[0] / lengths[1:].mean() == pytest.approx(1 / np.sqrt(1 + 99), rel=0.1)


def test_whitening_keeps_a_faint_direction_that_tells_the_classes_apart():
    random, targets = np.random.default_rng(0), np.tile([[1.0], [-1.0]], (250, 1))
    rows = random.normal(size=(500, 2)).repeat(6, axis=1) + 0.05 * random.normal(size=(500, 12))
    rows[:, :1] += 0.15 * targets
    scaled = whitened_pca(Scaling(axes=3), rows, targets, np.ones(500), [(1, rows, rows)])(rows)
    assert abs(roc_auc_score(targets, scaled[:, -1]) - 0.5) > 0.49


def test_sources_differ_only_within_a_class():
    rows, sources = np.repeat([[0.0, 0], [2, 0], [9, 9]], 100, axis=0), np.repeat(["a", "b", "c"], 100)
    own, common = source_differences(rows, sources, [sources != "c", sources == "c"])
    assert (own - common).tolist() == [[-1, 0], [1, 0], [0, 0]]
