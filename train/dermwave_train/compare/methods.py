"""Every method, as a recipe."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from sklearn.feature_selection import SelectKBest
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from dermwave.features import find_feature_set
from dermwave_train.compare.extractor import Extractor
from dermwave_train.compare.features.abcd import abcd_grades
from dermwave_train.compare.features.embedding import embedding
from dermwave_train.compare.features.geometry import geometry_and_colour
from dermwave_train.compare.features.packets import (
    MOST_BLOCKS,
    db3_block_features,
    db3_features,
    device_features,
)
from dermwave_train.compare.features.region import region_features
from dermwave_train.compare.learners.adwat import AdaptiveWaveletTree
from dermwave_train.compare.learners.blocks import ByBlocks
from dermwave_train.compare.learners.chain import Chain
from dermwave_train.compare.learners.checklists import Menzies, Points
from dermwave_train.compare.learners.ensemble import OutOfTrainEnsemble
from dermwave_train.compare.learners.machines import ScreeningSvm, SearchedSvm
from dermwave_train.compare.learners.networks import Mlp, RadialBasisNetwork
from dermwave_train.compare.learners.rules import Rules
from dermwave_train.compare.learners.tuning import Tuned
from dermwave_train.compare.preparation import equalise, median_filter, stretch_contrast
from dermwave_train.compare.segmentation import by_superpixels, by_threshold
from dermwave_train.compare.selection.intervals import ChiMerge, promise
from dermwave_train.compare.selection.ridge import RidgeSelection
from dermwave_train.data import findings
from dermwave_train.modelling.augmentation import AUGMENTATIONS
from dermwave_train.modelling.svm import KERNELS

REFERENCE = "lesion"


class Findings(NamedTuple):
    """In place of an extractor: rows come from these columns of the label table."""

    columns: tuple[str, ...]


class Method(NamedTuple):
    recipe: str
    """In words."""
    extractor: Extractor | Findings
    steps: tuple[Any, ...]
    """Scaling, selection and the learner."""

    def learner(self, seed: int = 0) -> Chain:
        return Chain(self.steps, seed)


def on_embedding(file: Path) -> Method:
    return Method(
        f"the embedding of {file.name}; our SVM", Extractor(partial(embedding, file)), (ScreeningSvm(),)
    )


def _ours(name: str, recipe: str) -> Method:
    feature_set = find_feature_set(name)
    features = partial(device_features, feature_set, feature_set.default_wavelet)
    extractor = Extractor(
        features, augmentations=tuple(AUGMENTATIONS[kind] for kind in feature_set.scaling.muting)
    )
    return Method(recipe, extractor, (ScreeningSvm(feature_set.scaling),))


def _mlp(*hidden: int) -> Tuned:
    return Tuned(Mlp(hidden), {"solver": ["lbfgs", "adam", "sgd"], "penalty": [0.1, 1, 3, 10]})


def _ridge(count: int) -> tuple[Any, ...]:
    return StandardScaler(), RidgeSelection(count)


_PAPER = _ours("paper", "252 rbio3.1 features; our SVM")
_DB3 = Extractor(db3_features)
_GEOMETRY = Extractor(geometry_and_colour, segmentation=by_threshold)
_REGION = Extractor(region_features, (median_filter, stretch_contrast), by_superpixels)

_GRID = {"C": [2.0**power for power in range(-1, 10, 2)], "gamma": [2.0**power for power in range(-12, 1, 2)]}
_SVM = (MinMaxScaler((-1, 1)), Tuned(SVC(class_weight="balanced"), _GRID))
_RADIAL = Tuned(RadialBasisNetwork(), {"units": [10, 30, 100], "width": [0.5, 1, 2]})

METHODS = {
    REFERENCE: _ours(REFERENCE, "the built-in model's features and SVM"),
    "paper": _PAPER,
    # The resolution study.
    "ensemble": Method(
        "252 rbio3.1 features; out-of-train ensemble",
        _PAPER.extractor,
        (StandardScaler(), OutOfTrainEnsemble()),
    ),
    **{
        f"network-{'-'.join(map(str, hidden))}": Method(
            f"252 rbio3.1 features; MLP of {' and '.join(map(str, hidden))} hidden units",
            _PAPER.extractor,
            (StandardScaler(), _mlp(*hidden)),
        )
        for hidden in ((10,), (20,), (10, 10), (20, 10), (20, 20))
    },
    # The book chapter.
    "db3-svm": Method("231 db3 features; RBF SVM", _DB3, _SVM),
    **{
        f"db3-{count}-{name}": Method(
            f"{count} db3 features, by ridge; {words}", _DB3, (*_ridge(count), *steps)
        )
        for count in (10, 20)
        for name, words, steps in (
            ("svm", "RBF SVM", _SVM),
            ("mlp", "MLP", (_mlp(10),)),
            ("rbf", "RBF network", (_RADIAL,)),
        )
    },
    "db3-blocks-mlp": Method(
        "10 db3 features of 64x64 blocks of the lesion, by ridge; MLP",
        Extractor(db3_block_features, segmentation=by_threshold),
        (ByBlocks(Chain((*_ridge(10), _mlp(10))), MOST_BLOCKS),),
    ),
    "adwat": Method(
        "adaptive db3 tree",
        Extractor(partial(device_features, find_feature_set("paper"), "db3")),
        (AdaptiveWaveletTree(),),
    ),
    "geometry-svm": Method("70 geometry and colour features; RBF SVM", _GEOMETRY, _SVM),
    "geometry-equalised-svm": Method(
        "70 geometry and colour features of the equalised photo; RBF SVM",
        Extractor(geometry_and_colour, (equalise,), by_threshold),
        _SVM,
    ),
    **{
        f"{name}-rules-{kind}": Method(
            f"10 {words} features, by ChiMerge and Promise; {kind} AQ rules",
            extractor,
            (ChiMerge(), SelectKBest(promise, k=10), Rules(exact=kind == "exact")),
        )
        for name, words, extractor in (("geometry", "geometry and colour", _GEOMETRY), ("db3", "db3", _DB3))
        for kind in ("exact", "approximate")
    },
    "abcd": Method(
        "total dermoscopy score of measured grades",
        Extractor(abcd_grades, segmentation=by_threshold),
        (Points((1.3, 0.1, 0.5, 0.5), suspicious_from=4.75),),
    ),
    "seven-point": Method(
        "7-point checklist of a clinician's findings",
        Findings(findings.SEVEN_POINT),
        (Points((2, 2, 2, 1, 1, 1, 1), suspicious_from=3),),
    ),
    "menzies": Method("Menzies method on a clinician's findings", Findings(findings.MENZIES), (Menzies(),)),
    # The kernel fuzzy C-means paper.
    **{
        f"inna-{kernel}": Method(
            f"19 features of the superpixels' region; {kernel} SVM, by the improved neural network algorithm",
            _REGION,
            (StandardScaler(), SearchedSvm(kernel)),
        )
        for kernel in (*KERNELS, "sigmoid")
    },
}
