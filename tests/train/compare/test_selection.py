import numpy as np
import pytest
from scipy import optimize, stats

from dermwave_bench.experiments import optimisers
from dermwave_train.compare.selection.intervals import ChiMerge, chi_squares, promise
from dermwave_train.compare.selection.optimiser import levy_flights, logistic_map, minimise
from dermwave_train.compare.selection.ridge import RidgeSelection


def test_ridge_keeps_the_features_that_the_label_was_made_from():
    rows = np.random.default_rng(0).normal(size=(400, 60))
    selection = RidgeSelection(3).fit(rows, rows[:, [4, 17, 41]] @ [1, -1, 0.7] > 0.5, np.arange(400) // 2)
    assert selection.get_support(indices=True).tolist() == [4, 17, 41]


def test_chi_squares_match_scipy():
    counts = np.array([[9.0, 1], [4, 6], [3, 8]])
    expected = [stats.chi2_contingency(counts[i : i + 2], correction=False).statistic for i in (0, 1)]
    assert chi_squares(counts) == pytest.approx(expected)


def test_chimerge_cuts_where_the_class_changes_and_nowhere_else():
    values = np.arange(30.0).repeat(4)
    rows = np.column_stack([values, np.tile([0, 1], 60)])
    cut = ChiMerge().fit(rows, (values >= 10) & (values < 18))
    assert [starts.tolist() for starts in cut.starts_] == [[0, 10, 18], [0]]
    assert cut.transform(np.array([[-5, 0], [9.9, 1], [10, 1], [99, 7]])).T.tolist() == [
        [0, 0, 10, 18],
        [0] * 4,
    ]
    assert len(ChiMerge().fit(rows, values % 6 < 3).starts_[0]) == 5


def test_promise_is_the_mean_purity_with_both_classes_weighing_the_same():
    is_melanoma = np.array([True, True, False, False, False, False])
    rows = np.array([[1, 1, 0, 0, 0, 0], [1, 0, 1, 1, 0, 0], [1, 1, 1, 1, 0, 0]]).T
    assert promise(rows, is_melanoma) == pytest.approx([1, 0.5, (2 / 3 + 1) / 2])


def test_the_logistic_map_has_its_closed_form():
    expected = np.sin(2.0 ** np.arange(1, 9) * 0.3) ** 2
    assert logistic_map(np.array([np.sin(0.3) ** 2]), 8).ravel() == pytest.approx(expected)


def test_levy_flights_have_the_tails_of_a_stable_law():
    steps = np.abs(levy_flights(np.random.default_rng(0), (1_000_000,)))
    for length in (10, 30):
        assert (steps > length).mean() == pytest.approx(2 * stats.levy_stable.sf(length, 1.5, 0), rel=0.08)


@pytest.mark.parametrize("improved", [True, False])
def test_the_search_finds_a_minimum_off_centre_within_its_budget_and_bounds(improved):
    seen = []

    def cost(point):
        seen.append((((point - [0.6, -0.3, 2]) ** 2).sum(), *point))
        return seen[-1][0]

    best = minimise(cost, 3, population=20, iterations=60, seed=0, improved=improved)
    assert best == pytest.approx([0.6, -0.3, 1], abs=0.02)
    assert best.tolist() == list(min(seen)[1:])
    assert len(seen) == 1200
    assert np.abs(np.array(seen)[:, 1:]).max() <= 1


def test_the_six_functions_have_their_known_values():
    point = np.array([1.0, -2, 3])
    values = [formula(point) for formula, _ in optimisers.FUNCTIONS.values()]
    assert values == [optimize.rosen(point), 1 + 8 + 27, 14, 6 + 6, 1 + 1 + 4, 14**2]


@pytest.mark.parametrize("function", optimisers.FUNCTIONS)
def test_both_forms_beat_random_search_on_the_papers_functions(function):
    improved, plain, chance = (
        optimisers.least_found(s, function, False, seed=0) for s in optimisers.SEARCHES
    )
    assert max(improved, plain) < chance / 20
