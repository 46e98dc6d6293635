import numpy as np
import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dermwave_train.modelling import svm
from dermwave_train.modelling.svm import Setting

RANDOM = np.random.default_rng(0)
LABELS = np.arange(120) % 3 == 0
ROWS = np.column_stack(
    [(RANDOM.normal(size=(120, 6)) + LABELS[:, None] * 0.7) * [1, 10, 100, 1, 1, 1], np.full(120, 0.1)]
)
FOLDS = np.arange(120) % 5


@pytest.mark.parametrize(
    "setting",
    [
        Setting("linear", 3),
        Setting("polynomial", 2, 3),
        Setting("gaussian", 5, 0.4),
        Setting("sigmoid", 2, 0.3),
    ],
)
def test_shared_gram_matrices_give_scikit_learns_answers(setting):
    plain = make_pipeline(StandardScaler(), setting.classifier(features=7))
    (trial,) = svm.cross_validate(svm.splits(ROWS, FOLDS), LABELS, [setting])
    split = PredefinedSplit(FOLDS)
    # The solver stops at a gradient of 1e-3, and rounding can send it along another path.
    np.testing.assert_allclose(
        trial.decisions,
        cross_val_predict(plain, ROWS, LABELS, cv=split, method="decision_function"),
        atol=0.02,
    )
    assert trial.auc == pytest.approx(
        cross_val_score(plain, ROWS, LABELS, cv=split, scoring="roc_auc").mean(), abs=0.005
    )


def test_fits_that_hit_the_bound_are_counted():
    easy, hard = svm.cross_validate(
        svm.splits(ROWS, FOLDS), LABELS, [Setting("linear", 1), Setting("linear", 1e5)]
    )
    assert (easy.unconverged, hard.unconverged) == (0, 5)


def test_tuning_spends_its_budget_and_repeats_for_a_seed():
    folds = list(svm.splits(ROWS, FOLDS))
    first, again, other = (
        [t.setting for t in svm.tune(folds, LABELS, "gaussian", 12, seed)] for seed in (1, 1, 2)
    )
    assert len(set(first)) == 12
    assert first == again != other
