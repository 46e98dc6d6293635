import itertools

import numpy as np
import pytest
from sklearn.datasets import make_circles
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from dermwave import DermwaveError
from dermwave.features import paper
from dermwave.synthetic import draw_lesion
from dermwave_train.compare.learners.adwat import AdaptiveWaveletTree
from dermwave_train.compare.learners.blocks import ByBlocks
from dermwave_train.compare.learners.chain import Chain
from dermwave_train.compare.learners.checklists import Points
from dermwave_train.compare.learners.ensemble import OutOfTrainEnsemble, families
from dermwave_train.compare.learners.machines import ScreeningSvm, SearchedSvm
from dermwave_train.compare.learners.networks import Mlp, RadialBasisNetwork
from dermwave_train.compare.learners.rules import Rules, quality
from dermwave_train.compare.learners.tuning import Tuned
from dermwave_train.compare.methods import METHODS
from dermwave_train.data.findings import MENZIES, SEVEN_POINT


def two_gaussians(count, seed):
    """One in five is a melanoma, two deviations away. At best AUC is 0.921, and 84% of each are right."""
    is_melanoma = np.arange(count) % 5 == 0
    rows = np.random.default_rng(seed).normal(size=(count, 3))
    rows[:, 0] += 2 * is_melanoma
    return rows, is_melanoma


def fitted(learner, rows, is_melanoma, groups=None):
    return Chain((learner,)).fit(rows, is_melanoma, groups).pipeline_[-1]


def rings(seed):
    points, inner = make_circles(300, noise=0.08, factor=0.4, random_state=seed)
    return 2 * points, inner == 1


@pytest.mark.parametrize(
    "learner",
    [
        *(Mlp(solver=solver, penalty=0.1) for solver in ("lbfgs", "adam", "sgd")),
        RadialBasisNetwork(10),
        OutOfTrainEnsemble(3),
        SearchedSvm("linear", 8, 8),
        SearchedSvm("sigmoid", 8, 8),
        *families(0).values(),
    ],
    ids=lambda learner: type(learner).__name__,
)
def test_a_learner_nears_the_best_possible_and_does_not_favour_the_larger_class(learner):
    rows, is_melanoma = two_gaussians(4000, 1)
    flagged = fitted(learner, *two_gaussians(1000, 0)).predict(rows)
    assert [flagged[is_melanoma].mean(), 1 - flagged[~is_melanoma].mean()] == pytest.approx(
        [0.84, 0.84], abs=0.09
    )


@pytest.mark.parametrize(
    "learner",
    [
        Mlp((10, 10), penalty=0.01),
        RadialBasisNetwork(),
        OutOfTrainEnsemble(3),
        SearchedSvm("gaussian", 8, 8),
        SearchedSvm("polynomial", 8, 8),
    ],
    ids=lambda learner: type(learner).__name__,
)
def test_a_learner_that_can_bend_parts_two_rings(learner):
    assert fitted(learner, *rings(0)).score(*rings(1)) > 0.97


def test_the_ensemble_takes_no_member_from_a_family_that_cannot_bend():
    members = {family for family, _ in fitted(OutOfTrainEnsemble(5), *rings(0)).members_}
    assert not members & {"linear discriminant", "second-order perceptron"}


def test_ctrl_c_stops_a_perceptron_instead_of_leaving_it_half_trained(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(MLPClassifier, "_backprop", interrupt)
    with pytest.raises(KeyboardInterrupt):
        Mlp(solver="adam").fit(*rings(0))


def test_our_svm_cuts_for_high_sensitivity():
    rows, is_melanoma = two_gaussians(4000, 1)
    learners = [fitted(ScreeningSvm(), *two_gaussians(1000, seed)) for seed in range(2, 7)]
    # A cut-off from 200 melanomas varies by two or three points, so this is the mean of five.
    assert np.mean([ours.predict(rows[is_melanoma]) for ours in learners]) == pytest.approx(0.95, abs=0.03)
    assert roc_auc_score(is_melanoma, learners[0].decision_function(rows)) > 0.89


def test_tuning_is_not_fooled_by_second_photos_of_a_lesion():
    rows, is_melanoma = (part.repeat(3, axis=0) for part in two_gaussians(200, 0))
    tuned = Tuned(SVC(class_weight="balanced"), {"gamma": [0.1, 1000]})
    assert fitted(tuned, rows, is_melanoma).settings_ == {"gamma": 1000}  # It learns them by heart.
    lesions = [f"lesion {photo // 3}" for photo in range(600)]
    assert fitted(tuned, rows, is_melanoma, lesions).choices(["a", "b", "c"]) == ["gamma 0.1"]


def test_the_search_keeps_the_features_that_matter():
    rows = np.random.default_rng(0).normal(size=(150, 8))
    searched = fitted(SearchedSvm("gaussian", 15, 15), rows, rows[:, 2] * rows[:, 5] > 0)
    assert searched.kept_[[2, 5]].all()
    assert searched.kept_.sum() <= 3


def test_a_photos_decision_is_the_mean_of_its_blocks():
    rows = np.array([[1, 0, 3, 0, 8, 0], [2, 1, *[np.nan] * 4]])
    learner = fitted(ByBlocks(Chain((Points((1, 10), 0),)), blocks=3), rows, np.array([True, False]))
    assert learner.decision_function(rows).tolist() == [4, 12]


def test_the_tree_follows_telling_channels_and_never_looks_below_a_dull_one():
    is_melanoma = np.arange(200) % 2 == 0
    rows = np.random.default_rng(0).random((200, 252))
    for name, shift in {"energy_h": 2, "to_others_hv": -2, "energy_hva": 2, "energy_dd": 2}.items():
        rows[is_melanoma, paper.NAMES.index(name)] += shift
    tree = AdaptiveWaveletTree().fit(rows, is_melanoma)
    tests = [choice.split()[3:] for choice in tree.choices(paper.NAMES)]
    assert [test[:2] for test in tests] == [["energy_h", ">="], ["to_others_hv", "<="], ["energy_hva", ">="]]
    assert [float(test[2]) for test in tests] == pytest.approx([1.5, -0.5, 1.5], abs=0.03)
    rows[0, paper.NAMES.index("energy_h")] = 0
    assert tree.decision_function(rows[:3]) == pytest.approx([1 / 3, -1, 1])


GRID = np.array(list(itertools.product(range(5), repeat=3)), float)
CONCEPT = (GRID[:, 0] >= 3) & (GRID[:, 1] < 2) | (GRID[:, 2] == 2)


def test_exact_rules_recover_the_concept_in_words():
    rules = Rules().fit(GRID, CONCEPT)
    assert np.array_equal(rules.predict(GRID), CONCEPT)
    assert [line for line in rules.choices("xyz") if line.startswith("melanoma")] == [
        "melanoma if z >= 2 and z < 3 (Q 0.78)",
        "melanoma if x >= 3 and y < 2 (Q 0.70)",
    ]


@pytest.mark.parametrize("seed", range(3))
def test_exact_rules_are_complete_and_consistent_even_on_noise(seed):
    labels = np.random.default_rng(seed).random(len(GRID)) < 0.3
    for _, rule in (rules := Rules().fit(GRID, labels)).rules_["melanoma"]:
        assert labels[rule.holds(GRID)].all()
    assert np.array_equal(rules.decision_function(GRID) > 0, labels)


def test_approximate_rules_pass_over_wrong_labels_that_exact_ones_learn():
    noisy = CONCEPT ^ (np.random.default_rng(0).random(len(GRID)) < 0.08)
    exact, approximate = (Rules(exact).fit(GRID, noisy) for exact in (True, False))
    assert approximate.score(GRID, CONCEPT) > exact.score(GRID, CONCEPT)
    assert len(approximate.rules_["melanoma"]) < len(exact.rules_["melanoma"]) / 2
    assert (quality(1, 0), quality(0.5, 0.5), quality(0.6, 0.2)) == pytest.approx((1, 0, 0.3**0.5))


def decision(method, row):
    return METHODS[method].steps[-1].decision_function(np.array([row], float)).item()


@pytest.mark.parametrize(("grades", "score"), [((0, 0, 1, 1), 1), ((1, 4, 3, 3), 4.7), ((2, 8, 6, 5), 8.9)])
def test_the_total_dermoscopy_score(grades, score):
    assert decision("abcd", grades) == pytest.approx(score - 4.75)


@pytest.mark.parametrize(
    ("found", "points"),
    [
        ((), 0),
        (("atypical_vessels",), 2),
        (("irregular_streaks", "irregular_dots"), 2),
        (("blue_white_veil", "regression"), 3),
        (("atypical_network", "irregular_pigmentation"), 3),
        (SEVEN_POINT, 10),
    ],
)
def test_the_seven_point_score_is_suspicious_from_three(found, points):
    assert decision("seven-point", [name in found for name in SEVEN_POINT]) == points - 3


@pytest.mark.parametrize(
    ("found", "is_suspicious"),
    [
        ((), False),
        *(((name,), True) for name in MENZIES[2:]),
        (("symmetric_pattern", "pseudopods", "blue_white_veil"), False),
        (("single_colour", "pseudopods"), False),
    ],
)
def test_menzies_wants_no_negative_feature_and_one_positive(found, is_suspicious):
    assert (decision("menzies", [name in found for name in MENZIES]) >= 0) == is_suspicious


@pytest.mark.parametrize("name", ["lesion", "geometry-rules-approximate"])
def test_a_recipe_is_a_scikit_learn_pipeline_from_photos_to_verdicts(name):
    photos = [draw_lesion(seed, seed % 2, (284, 213)) for seed in range(24)]
    pipeline = make_pipeline(METHODS[name].extractor, METHODS[name].learner())
    assert cross_val_score(pipeline, photos, np.arange(24) % 2 == 1, cv=2, scoring="roc_auc").mean() > 0.8


def test_labels_may_be_ones_and_zeros_but_not_words():
    rules = Chain((Rules(),))
    assert np.array_equal(rules.fit(GRID, CONCEPT.astype(int).tolist()).predict(GRID), CONCEPT)
    with pytest.raises(DermwaveError, match="True or 1 for melanoma"):
        rules.fit(GRID, np.where(CONCEPT, "melanoma", "nevus"))


@pytest.mark.parametrize(
    "name", ["lesion", "ensemble", "db3-10-rbf", "db3-10-svm", "adwat", "db3-rules-exact", "inna-linear"]
)
def test_photos_that_are_all_alike_get_one_decision(name):
    rows, is_melanoma = np.ones((24, 389)), np.arange(24) % 2 == 0
    learner = METHODS[name].learner().fit(np.tile(rows, 4 if name == "lesion" else 1), is_melanoma)
    assert np.ptp(learner.decision_function(rows)) == pytest.approx(0)
