"""How long `camera` and `watch` keep a user waiting: python -m dermwave_bench.experiments.waiting PHOTO...

Each photo is brought to each size. Times are medians, by the wall clock.
"""

import contextlib
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import IO

import numpy as np
from PIL import Image

from dermwave import Model
from dermwave.camera.burst import SHARPEST, judge_view
from dermwave.camera.live import LiveCamera, Pixels, Shot
from dermwave.imaging.encode import encode

FRAMES_A_SECOND = 30
CAMERA_SIZES, FILE_SIZES = [(640, 480), (1600, 1200), (2304, 1296)], [(600, 450), (2272, 1704), (4000, 3000)]
OLD_PHOTOS, IDLE_SECONDS = 20_000, 120
# What a network drive takes away: its changes bring no events, and it grants no leases.
_AS_ON_A_NETWORK = """
import itertools, time, watchfiles
from dermwave.services import watch
watchfiles.watch = lambda *_, **__: (time.sleep(0.05) or set() for _ in itertools.count())
watch.is_surely_closed = lambda _: False
"""


def _milliseconds(calls: Iterable[Callable[[], object]]) -> str:
    def timed(call: Callable[[], object]) -> float:
        time.sleep(random.uniform(0, 0.3))  # Or each call would fall in step with a tick or a frame.
        started = time.perf_counter()
        call()
        return time.perf_counter() - started

    return f"{1000 * median(map(timed, calls)):.0f} ms"


def _resized(photos: Iterable[Path], size: tuple[int, int]) -> Iterator[Pixels]:
    for photo in photos:
        with Image.open(photo) as image:
            yield np.asarray(image.convert("RGB").resize(size))


def _tap(model: Model, view: Pixels) -> None:
    def next_frame() -> Shot:
        time.sleep(-time.monotonic() % (1 / FRAMES_A_SECOND))
        return Shot(view.copy())

    with contextlib.closing(LiveCamera(lambda: contextlib.nullcontext(next_frame), "")) as camera:
        judge_view(model, camera)


def time_camera(model: Model, photos: Iterable[Path]) -> None:
    for size in CAMERA_SIZES:
        views = list(_resized(photos, size))
        print(
            f"camera, {size}: {_milliseconds(partial(_tap, model, view) for view in views)};",
            f"a frame comes every {1000 / FRAMES_A_SECOND:.0f} ms, and each of {SHARPEST} is judged in",
            _milliseconds(partial(model.predict, view) for view in views),
        )


@contextlib.contextmanager
def _watching(folder: Path, prelude: str = "") -> Iterator[tuple[int, IO[bytes]]]:
    script = f"{prelude}\nfrom dermwave.cli import main; main()"
    command = [sys.executable, "-c", script, "watch", str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        try:
            yield process.pid, process.stdout
        finally:
            process.kill()


def _deliver(folder: Path, rows: IO[bytes], jpeg: bytes) -> None:
    (folder / f"{time.monotonic_ns()}.jpg").write_bytes(jpeg)
    rows.readline()


def _cpu_seconds(pid: int) -> float:
    """Of all its threads. The first field of schedstat is in nanoseconds."""
    return (
        sum(int(task.read_text().split()[0]) for task in Path(f"/proc/{pid}").glob("task/*/schedstat")) / 1e9
    )


def time_watch(model: Model, photos: Iterable[Path], folder: Path) -> None:
    """In a folder that holds many old photos."""
    jpegs = {size: [encode(rgb, "JPEG", 92) for rgb in _resized(photos, size)] for size in FILE_SIZES}
    for number in range(OLD_PHOTOS):
        (folder / f"old_{number}.jpg").write_bytes(jpegs[FILE_SIZES[0]][0])
    with _watching(folder) as (pid, rows):
        for _ in range(OLD_PHOTOS):
            rows.readline()
    for place, prelude in [("local", ""), ("network", _AS_ON_A_NETWORK)]:
        with _watching(folder, prelude) as (pid, rows):
            _deliver(folder, rows, jpegs[FILE_SIZES[0]][0])  # It has started.
            for size, files in jpegs.items():
                waited = _milliseconds(partial(_deliver, folder, rows, jpeg) for jpeg in files)
                bare = _milliseconds(partial(model.predict, jpeg) for jpeg in files)
                print(f"watch, {place}, {size}: {waited}; predict alone {bare}")
            before = _cpu_seconds(pid)
            time.sleep(IDLE_SECONDS)
            print(f"watch, {place}, idle: {(_cpu_seconds(pid) - before) / IDLE_SECONDS:.2%} of a core")


def main(*photos: Path) -> None:
    model = Model.load()
    time_camera(model, photos)
    with tempfile.TemporaryDirectory() as folder:
        time_watch(model, photos, Path(folder))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
