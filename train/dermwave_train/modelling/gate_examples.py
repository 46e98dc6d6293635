"""What the gate learns from: dermoscopy, close-ups, other pictures, bare skin, blur, reversed channels."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dermwave.errors import PhotoError, UnusablePhotoError
from dermwave.features.lesion.recipe import Version2
from dermwave.imaging.frame import Photo, read_frame
from dermwave.model.examination import examine_frame
from dermwave.model.gate import FEATURES
from dermwave.synthetic import draw_lesion
from dermwave.wavelets import FilterBank
from dermwave_train.arrays import Bools, Ints
from dermwave_train.execution.runner import TaskRunner
from dermwave_train.modelling.gate_views import as_a_camera_might, bare_skin, out_of_focus
from dermwave_train.modelling.measuring import Measured

DERMOSCOPY = "dermoscopy"
_SYNTHETIC_MOLES = 100  # Users try dermwave on these, so they must pass.
_VIEWS_OF_ANOTHER_PICTURE = 10  # They are few, and far more varied than skin.
_SHARE_BLURRED = 0.3


class GateExamples(NamedTuple):
    rows: NDArray[np.float32]
    """NaN for a view that one of the plain rules refuses."""
    originals: NDArray[np.float32]
    """For each row, that of the picture as it came."""
    kinds: NDArray[np.str_]
    groups: Ints
    sources: NDArray[np.str_]
    is_original: Bools

    def where(self, chosen: Bools) -> "GateExamples":
        return GateExamples._make(field[chosen] for field in self)


class _Picture(NamedTuple):
    photo: Path | int
    """A file, or the seed of a synthetic mole."""
    kind: str
    group: int
    source: str


def collect_gate_examples(
    runner: TaskRunner, measured: Measured, other_pictures: Sequence[Path], bank: FilterBank, seed: int
) -> GateExamples:
    """`measured` has the gate's own features. Its photos with augmented copies get further views."""
    examples, samples = measured.examples, measured.dataset.samples
    is_augmented = examples.is_augmented
    pictures = [
        *(
            _Picture(s.path, DERMOSCOPY, s.group, s.source)
            for s in measured.dataset.where(is_augmented).samples
        ),
        *(_Picture(s.path, "close_up", s.group, s.source) for s in measured.dataset.close_ups),
        *(_Picture(path, "other_picture", -1 - n, "") for n, path in enumerate(other_pictures)),
        *(_Picture(n, DERMOSCOPY, -1 - len(other_pictures) - n, "") for n in range(_SYNTHETIC_MOLES)),
    ]
    tasks = [(picture, bank, [seed, number]) for number, picture in enumerate(pictures)]
    results = dict(runner.map("the gate's examples", _examples_of, tasks, tuple, reads_photos=True))
    parts = [result for _, result in sorted(results.items())]
    for view, rows in enumerate(examples.views):
        # The augmented photos' own rows are among the results already.
        chosen = is_augmented if view else ~is_augmented
        kinds, is_original = np.full(len(samples), DERMOSCOPY), np.full(len(samples), view == 0)
        everything = GateExamples(
            rows, examples.views[0], kinds, examples.groups, examples.sources, is_original
        )
        parts.append(everything.where(chosen))
    return GateExamples._make(map(np.concatenate, zip(*parts, strict=True)))


def _examples_of(picture: _Picture, bank: FilterBank, seed: list[int]) -> GateExamples:
    random = np.random.default_rng(seed)
    photo = (
        picture.photo
        if isinstance(picture.photo, Path)
        else draw_lesion(1000 + picture.photo, random.random())
    )
    kinds, views = zip((picture.kind, photo), *_views_of(photo, picture.kind, random), strict=True)
    rows, count = np.array([_row(view, bank) for view in views]), len(views)
    group, source = np.full(count, picture.group), np.full(count, picture.source)
    return GateExamples(rows, rows[[0] * count], np.array(kinds), group, source, np.arange(count) == 0)


def _views_of(photo: Photo, kind: str, random: np.random.Generator) -> Iterator[tuple[str, Photo]]:
    try:
        frame = read_frame(photo)
    except PhotoError:
        return
    if kind == "other_picture":
        for _ in range(_VIEWS_OF_ANOTHER_PICTURE):
            yield kind, as_a_camera_might(frame.rgb, random, least_zoom=0.4)
        return
    yield kind, as_a_camera_might(frame.rgb, random)
    if kind == DERMOSCOPY:
        yield "reversed", frame.rgb[..., ::-1]
        if random.random() < _SHARE_BLURRED:
            yield "blurred", as_a_camera_might(out_of_focus(frame.rgb, random), random, least_zoom=0.9)
        if (skin := bare_skin(frame.rgb, Version2(frame), random)) is not None:
            yield "bare_skin", as_a_camera_might(skin, random)


def _row(photo: Photo, bank: FilterBank) -> NDArray[np.float32]:
    try:
        return examine_frame(FEATURES.read(photo), FEATURES, bank, bank).gate_row.astype(np.float32)
    except (PhotoError, UnusablePhotoError):
        return np.full(len(FEATURES.names), np.nan, np.float32)
