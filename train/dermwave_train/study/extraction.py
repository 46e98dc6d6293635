"""Features for a whole data set: each photo decoded once, for every wavelet and resolution."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dermwave.errors import PhotoError
from dermwave.features import FeatureSet
from dermwave.imaging.frame import Size, read_frames
from dermwave.wavelets import FilterBank
from dermwave_train.data import DataSet
from dermwave_train.execution.cache import Arrays
from dermwave_train.execution.runner import TaskRunner
from dermwave_train.modelling.measuring import augmented_copies, random_for


def extract_grid(
    runner: TaskRunner,
    dataset: DataSet,
    feature_set: FeatureSet,
    banks: Sequence[FilterBank],
    sizes: list[Size],
    seed: int = 0,
) -> tuple[DataSet, NDArray[np.float32]]:
    """The photos that could be read, and `features[bank, size, view, photo, feature]`."""
    recipe = repr((feature_set.name, feature_set.version, tuple(banks), sizes, seed))
    views = 1 + len(feature_set.scaling.muting)
    features = np.empty((len(banks), len(sizes), views, len(dataset), len(feature_set.names)), np.float32)
    failures = {}
    for index, result in runner.map(
        "features",
        _photo_features,
        dataset.samples,
        arguments=lambda sample: (sample.path, feature_set, banks, sizes, random_for(sample, seed)),
        identity=lambda sample: sample.digest + recipe,
        reads_photos=True,
    ):
        if "failure" in result:
            failures[index] = str(result["failure"])
        else:
            features[..., index, :] = result["rows"]
    return dataset.without(failures), np.delete(features, list(failures), axis=-2) if failures else features


def _photo_features(
    path: Path,
    feature_set: FeatureSet,
    banks: Sequence[FilterBank],
    sizes: list[Size],
    random: np.random.Generator,
) -> Arrays:
    try:
        photos = [path, *augmented_copies(path, feature_set, random, max(sizes, key=math.prod))]
        views = [read_frames(photo, sizes, feature_set.is_halved) for photo in photos]
    except PhotoError as error:
        return {"failure": np.array(str(error))}
    rows = [
        [[prepared.measure(bank) for bank in banks] for prepared in map(feature_set.prepare, frames)]
        for frames in views
    ]
    return {"rows": np.array(rows, np.float32).swapaxes(0, 2)}
