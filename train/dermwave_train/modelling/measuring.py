"""The features of each labelled photo, by the device's own code, and of its augmented copies."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dermwave.errors import PhotoError, UnusablePhotoError
from dermwave.features import FeatureSet
from dermwave.imaging.frame import FRAME_SIZE, Photo, Size, read_frame
from dermwave.model import Prediction
from dermwave.model.examination import examine_frame
from dermwave.wavelets import FilterBank
from dermwave_train.data import DataSet, Sample
from dermwave_train.execution.runner import TaskRunner
from dermwave_train.modelling.augmentation import AUGMENTATIONS
from dermwave_train.modelling.examples import Examples

_MOST_AUGMENTED = 6000  # Fifteen for each feature are plenty for the covariance of the nuisance.


class Measured(NamedTuple):
    dataset: DataSet
    """The photos that passed the plain rules."""
    examples: Examples
    gate_rows: NDArray[np.float32]
    refused: list[Prediction]


def measure_all(
    runner: TaskRunner,
    dataset: DataSet,
    feature_set: FeatureSet,
    bank: FilterBank,
    gate_bank: FilterBank | None,
    seed: int,
    most_augmented: int = _MOST_AUGMENTED,
) -> Measured:
    def arguments(sample: Sample) -> tuple[object, ...]:
        random = random_for(sample, seed)
        is_augmented = random.random() * len(dataset) < most_augmented
        return sample.path, feature_set, bank, gate_bank, random if is_augmented else None

    results = dict(runner.map("features", _measure, dataset.samples, arguments, reads_photos=True))
    refused = {index: result for index, result in results.items() if isinstance(result, Prediction)}
    kept = [result for _, result in sorted(results.items()) if not isinstance(result, Prediction)]
    dataset = dataset.without({index: str(why.reason).partition(";")[0] for index, why in refused.items()})
    shape = (len(kept), 1 + len(feature_set.scaling.muting), len(feature_set.names))
    views = np.array([views for views, _ in kept], np.float32).reshape(shape).swapaxes(0, 1)
    gate_rows = np.array([row for _, row in kept], np.float32)
    return Measured(dataset, Examples.of(views, dataset), gate_rows, list(refused.values()))


def random_for(sample: Sample, seed: int) -> np.random.Generator:
    """The same for a photo whatever its name, and whatever else is in the data."""
    return np.random.default_rng([seed, int(sample.digest, 16)])


def augmented_copies(
    photo: Photo, feature_set: FeatureSet, random: np.random.Generator, size: Size = FRAME_SIZE
) -> list[Photo]:
    """One for each kind of nuisance that the feature set's scaler mutes."""
    if not feature_set.scaling.muting:
        return []
    frame = read_frame(photo, size)
    return [AUGMENTATIONS[name](photo, frame, random) for name in feature_set.scaling.muting]


def _measure(
    path: Path,
    feature_set: FeatureSet,
    bank: FilterBank,
    gate_bank: FilterBank | None,
    random: np.random.Generator | None,
) -> Prediction | tuple[NDArray[np.float32], NDArray[np.float32]]:
    try:
        _, row, gate_row = examine_frame(feature_set.read(path), feature_set, bank, gate_bank)
    except (PhotoError, UnusablePhotoError) as error:
        return Prediction.of_refusal(str(path), error)
    views = np.full((1 + len(feature_set.scaling.muting), len(row)), np.nan, np.float32)
    views[0] = row
    for view, copy in enumerate(augmented_copies(path, feature_set, random) if random else (), start=1):
        views[view] = feature_set.extract(feature_set.read(copy), bank)
    return views, gate_row.astype(np.float32)
