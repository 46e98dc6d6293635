"""Each way to a verdict on real photos, beside int8 MobileNet or its own floor.

python -m dermwave_bench.experiments.interfaces DATA...
"""

import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from PIL import Image
from pillow_heif import register_heif_opener

from dermwave import Model
from dermwave.model.explanation import explain
from dermwave_bench.emulation.guest import Guest
from dermwave_bench.emulation.wheels import arm_site
from dermwave_bench.experiments.commands import ask, seconds_and_bytes, serving
from dermwave_bench.latency import photos
from dermwave_bench.latency.probe import CLOCK_OFFSET
from dermwave_bench.mobilenet import mobilenet_files
from dermwave_bench.rivals import contenders
from dermwave_train.data import load_dataset
from dermwave_train.reports.columns import in_columns

FOLDER_SIZES = (40, 400)
_REPEATS = 11
_LEAST_DECODE = (284, 213)
# A forked worker's count starts from its parent's, so each says where that stood.
_PREDICT = f"""
import os, sys, tempfile
from dermwave.cli import main
def tell_count():
    with tempfile.TemporaryFile() as file:
        count = int.from_bytes(os.pread(file.fileno(), 8, {CLOCK_OFFSET}), "little")
    print("forked:", count, file=sys.stderr)
os.register_at_fork(after_in_child=tell_count)
main(["predict", *sys.argv[1:]])
"""


def _milliseconds(calls: Sequence[Callable[[Path], object]], photo: Path) -> list[str]:
    """Each call's median. They take turns, so that a busy spell of the machine falls on all alike."""

    def timed(call: Callable[[Path], object]) -> float:
        call(photo)  # Warms the caches that the last one took over.
        started = time.perf_counter()
        call(photo)
        return time.perf_counter() - started

    turns = [list(map(timed, calls)) for _ in range(_REPEATS)]
    return [f"{1000 * median(seconds):.1f}" for seconds in zip(*turns, strict=True)]


def time_formats(model: Model, jpegs: dict[str, Path]) -> Iterator[list[str]]:
    register_heif_opener()
    _, int8 = mobilenet_files()
    rival = contenders.image_model(str(int8))
    calls: list[Callable[[Path], object]] = [
        model.predict,
        lambda path: rival(str(path)),
        lambda path: contenders.scaled_decode(str(path), _LEAST_DECODE),
    ]
    yield ["ms", "", "predict", "int8 MobileNet", "decode alone"]
    for size, jpeg in jpegs.items():
        with tempfile.TemporaryDirectory() as folder, Image.open(jpeg) as photo:
            for kind, path in {"JPEG": jpeg, **photos.write_other_formats(photo, Path(folder))}.items():
                yield [size, kind, *_milliseconds(calls, path)]


def _post(url: str, photo: Path) -> None:
    ask(url, photo.read_bytes())


def time_pictures(model: Model, jpegs: dict[str, Path]) -> Iterator[list[str]]:
    yield ["ms", "predict", "POST /predict", "explain", "POST /predict?explain"]
    with serving() as (link, _):
        post, with_picture = (partial(_post, f"{link}predict{query}") for query in ("", "?explain"))
        for size, jpeg in jpegs.items():
            yield [size, *_milliseconds([model.predict, post, partial(explain, model), with_picture], jpeg)]


def _instructions(guest: Guest, arguments: Sequence[str]) -> int:
    """Of all its processes."""
    said = guest.python(["-c", _PREDICT, *arguments], count="instructions").stderr
    ended, inherited = (sum(map(int, re.findall(rf"{word}: (\d+)", said))) for word in ("counter", "forked"))
    return ended - inherited


def measure_folders(paths: list[Path]) -> Iterator[list[str]]:
    guest = Guest("cortex-a72", arm_site())
    _instructions(guest, [str(paths[0])])  # Python compiles what it imports.
    yield ["photos", "jobs", "M instructions", "MB"]
    for count in FOLDER_SIZES:
        for jobs in ("1", "4"):
            arguments = ["--jobs", jobs, *map(str, paths[:count])]
            figures = _instructions(guest, arguments), seconds_and_bytes(["predict", *arguments])[1]
            yield [str(count), jobs, *(f"{figure / 1e6:,.0f}" for figure in figures)]


def main(data: list[Path]) -> None:
    model, dataset = Model.load(), load_dataset(data)
    jpegs = photos.real_jpegs(dataset, model)
    print(in_columns(time_formats(model, jpegs)), end="\n\n")
    print(in_columns(time_pictures(model, jpegs)), end="\n\n")
    print(in_columns(measure_folders([sample.path.resolve() for sample in dataset.samples])))


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
