"""What a feature set is: a named, versioned way to measure a frame, and how its rows are best scaled."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from dermwave._native.energies import cell_energies
from dermwave.imaging.frame import Frame, Photo, read_frame
from dermwave.wavelets import FilterBank, packet_energies, packet_magnitudes, undecimated_bands


class Transform(NamedTuple):
    """The wavelet arithmetic. The benchmark passes in a floating-point one, to check this one against."""

    packet_energies: Callable[..., NDArray[np.float64]] = packet_energies
    undecimated_bands: Callable[..., NDArray[Any]] = undecimated_bands
    packet_magnitudes: Callable[..., NDArray[np.float32]] = packet_magnitudes
    cell_energies: Callable[..., NDArray[np.float32]] = cell_energies


FIXED_POINT = Transform()


class PreparedFrame(Protocol):
    """A frame, with all the work done that is the same for every wavelet."""

    def measure(self, bank: FilterBank, transform: Transform = FIXED_POINT) -> NDArray[np.float64]:
        """A value for each of the feature set's names."""


class Scaling(NamedTuple):
    """Settings of the scaler that training fits. With nothing to mute, it only standardises."""

    muting: Mapping[str, float] = {}
    """The augmentations whose effects are nuisance, and how strongly each is muted."""
    axes: int = 0
    emphasis: tuple[float, ...] = ()
    """A weight for each standardised feature."""
    source_muting: float = 0
    """How strongly to mute the directions in which the sources differ."""


class FeatureSet(NamedTuple):
    name: str
    version: int
    """Covers the making of the frame too. Stored models name it, so a released one never changes."""
    names: tuple[str, ...]
    prepare: Callable[[Frame], PreparedFrame]
    default_wavelet: str
    filtered_samples: int
    """How many outputs the wavelet filters compute for one frame: its cost, per tap."""
    shows_novelty: Callable[[str], bool]
    """Whether a photo is judged by this feature to be like a model's training photos or not."""
    make_scaling: Callable[[], Scaling] = Scaling
    """Only training calls it, so a device does not pay for it as it starts."""
    is_halved: bool = False
    """Whether it needs only the frame's first approximation, which a JPEG can be decoded straight to."""
    trait_of: Callable[[str], str] | None = None
    """Names the group that a feature is in, in a clinician's word. Without it there is no explanation."""

    @property
    def scaling(self) -> Scaling:
        return self.make_scaling()

    def read(self, photo: Photo) -> Frame:
        return read_frame(photo, halved=self.is_halved)

    def extract(self, frame: Frame, bank: FilterBank) -> NDArray[np.float64]:
        return self.prepare(frame).measure(bank)
