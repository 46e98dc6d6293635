"""The half of a method that looks at one photo and learns nothing: preparation, segmentation, features."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from dermwave.errors import PhotoError
from dermwave.imaging.frame import Frame, Photo, read_frame
from dermwave.synthetic import draw_lesion
from dermwave_train.arrays import Floats
from dermwave_train.compare.images import Features, Preparation, Segmenter
from dermwave_train.modelling.augmentation import Augmentation

_LEAST_SIDE = 128


@dataclass(eq=False, repr=False)
class Extractor(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A transformer from photos to rows of features."""

    features: Features
    preparation: tuple[Preparation, ...] = ()
    segmentation: Segmenter | None = None
    """Without one, the mask is the whole photo."""
    augmentations: tuple[Augmentation, ...] = ()
    """In training alone, a row goes on with the features of a copy altered by each of these."""

    def fit(self, photos: Iterable[Photo], is_melanoma: object = None) -> Self:
        return self

    def transform(self, photos: Iterable[Photo]) -> Floats:
        return np.array([self.row(frame_of(photo)) for photo in photos])

    def fit_transform(self, photos: Iterable[Photo], is_melanoma: object = None) -> Floats:
        return np.array([[*self.row(frame), *self.altered_rows(frame)] for frame in map(frame_of, photos)])

    def get_feature_names_out(self, input_features: None = None) -> NDArray[np.str_]:
        return np.array(list(self.example()))

    def example(self) -> dict[str, float]:
        """The features of one fixed, synthetic lesion."""
        return self._measure(read_frame(draw_lesion(irregularity=0.5)))

    def row(self, frame: Frame) -> list[float]:
        return list(self._measure(frame).values())

    def altered_rows(self, frame: Frame) -> list[float]:
        random = np.random.default_rng(zlib.crc32(frame.rgb.tobytes()))
        return [
            value
            for alter in self.augmentations
            for value in self.row(read_frame(alter(frame.rgb, frame, random)))
        ]

    def _measure(self, frame: Frame) -> dict[str, float]:
        rgb = frame.rgb
        for prepare in self.preparation:
            rgb = prepare(rgb)
        mask = self.segmentation(rgb) if self.segmentation else np.ones(rgb.shape[:2], bool)
        return self.features(rgb, mask)

    def __sklearn_is_fitted__(self) -> bool:
        return True


def frame_of(photo: Photo) -> Frame:
    frame = read_frame(photo)
    if len(frame.rgb) < _LEAST_SIDE:
        raise PhotoError("too narrow")
    return frame
