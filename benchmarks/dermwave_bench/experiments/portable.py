"""The portable graph against `predict`: python -m dermwave_bench.experiments.portable BUILD FOLDER...

BUILD is what `make browser` made of the built-in model. Photos are drawn evenly from the folders. Two in five
stay as they are, two are resized and perhaps turned, and one gets a border. Each is judged from its decoded
pixels and from its file, by onnxruntime here and in Chromium. Then the graph's time and memory are measured.
"""

import io
import shutil
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from playwright.sync_api import Page, sync_playwright

from dermwave import Model, Prediction
from dermwave_bench.emulation.machines import Machine
from dermwave_bench.experiments.borders import BORDERS
from dermwave_export.portable.reasons import REASON_TEXTS
from dermwave_export.portable.running import PortableModel
from dermwave_train.modelling.augmentation import as_jpeg

PHOTOS = 1000
TIMED_PHOTOS = 40
SIZES = ((600, 450), (1600, 1200), (4000, 3000))

_IN_BROWSER = """async ([width, height, runs]) => {
  const { decode, judge, load } = await import("./build/judge.js");
  globalThis.session ??= await load("build/portable.onnx");
  const fresh = (name) => fetch(name, { cache: "no-store" });
  const [pixels, file] = [await fresh("pixels"), await fresh("file")];
  const given = { rgb: new Uint8Array(await pixels.arrayBuffer()), width, height };
  let least = Infinity, fromPixels;
  while (runs--) {
    const start = performance.now();
    fromPixels = await judge(session, given);
    least = Math.min(least, performance.now() - start);
  }
  return [fromPixels, await judge(session, await decode(await file.blob())), least];
}"""
# A process of its own, which holds only what an app would.
_IMPORTS = "import numpy, onnxruntime"
_APP = """
options = onnxruntime.SessionOptions(); options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession({file!r}, options)
for _ in range(3): session.run(None, dict(image=numpy.load({pixels!r})))"""


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


class Browser:
    def __init__(self, page: Page, served: Path) -> None:
        self._page, self._served = page, served

    def judge(
        self, pixels: NDArray[np.uint8], file: bytes, runs: int = 1
    ) -> tuple[Prediction, Prediction, float]:
        """From the pixels and from the file, and the least time in ms for the first."""
        (self._served / "pixels").write_bytes(pixels.tobytes())
        (self._served / "file").write_bytes(file)
        *answers, least = self._page.evaluate(_IN_BROWSER, [pixels.shape[1], pixels.shape[0], runs])
        from_pixels, from_file = (
            Prediction(
                None, a["verdict"], None if a["reason"] else a["score"], REASON_TEXTS[a["reason"]] or None
            )
            for a in answers
        )
        return from_pixels, from_file, least


@contextmanager
def _browser(build: Path) -> Iterator[Browser]:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        Path(folder, "build").symlink_to(build.resolve())
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=folder)) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(f"http://127.0.0.1:{server.server_port}")
            yield Browser(page, Path(folder))
            server.shutdown()


def _decoded(file: bytes) -> NDArray[np.uint8]:
    return np.asarray(Image.open(io.BytesIO(file)).convert("RGB"))


def _varied(path: Path, random: np.random.Generator) -> tuple[str, bytes]:
    kind = str(random.choice(["as it is", "resized", "framed"], p=[0.4, 0.4, 0.2]))
    if kind == "as it is":
        return kind, path.read_bytes()
    photo = Image.fromarray(_decoded(path.read_bytes()))
    if kind == "framed":
        page = BORDERS[random.choice(list(BORDERS))](photo)
        return kind, page if isinstance(page, bytes) else as_jpeg(np.asarray(page), 92)
    width = round(np.exp(random.uniform(np.log(320), np.log(4000))))
    resized = photo.resize((width, round(width * photo.height / photo.width)))
    return kind, as_jpeg(np.rot90(np.asarray(resized), int(random.integers(2))), 92)


def _agreement(pairs: list[tuple[Prediction, Prediction]]) -> str:
    verdicts = np.mean([ours.verdict == theirs.verdict for ours, theirs in pairs])
    reasons = np.mean([ours.reason == theirs.reason for ours, theirs in pairs])
    gaps = np.array([abs(a.score - b.score) for a, b in pairs if a.score is not None and b.score is not None])
    return (
        f"{len(pairs):>6}  {verdicts:>7.1%}  {reasons:>7.1%}  {len(gaps):>6}  "
        f"{np.mean(gaps <= 0.005):>12.1%}  "
        f"{np.median(gaps):>7.1e}  {np.quantile(gaps, 0.99):>7.1e}  {gaps.max():>7.1e}"
    )


def _report_agreement(model: Model, portable: PortableModel, browser: Browser, paths: list[Path]) -> None:
    pairs, random = defaultdict(list), np.random.default_rng(0)
    for path in paths:
        kind, file = _varied(path, random)
        pixels = _decoded(file)
        of_pixels, of_file, here = model.predict(pixels), model.predict(file), portable.predict(pixels)
        there, there_of_file, _ = browser.judge(pixels, file)
        pairs["pixels, Python"].append((here, of_pixels))
        pairs["pixels, Chromium"].append((there, of_pixels))
        pairs["files, Python"].append((here, of_file))
        pairs["files, Chromium"].append((there_of_file, of_file))
        pairs[f"files, Chromium, {kind}"].append((there_of_file, of_file))
        pairs["predict: pixels or file"].append((of_pixels, of_file))
    print(f"{'As predict':<26}  photos  verdict   reason  scored  within 0.005   median      99%  largest")
    for name, judged in sorted(pairs.items()):
        print(f"{name:<26}  {_agreement(judged)}", flush=True)


def _least_time(judge: Callable[[NDArray[np.uint8]], object], pixels: NDArray[np.uint8]) -> float:
    """Processor time in ms, of five runs."""
    times = []
    for _ in range(5):
        start = time.process_time()
        judge(pixels)
        times.append(time.process_time() - start)
    return 1e3 * min(times)


def _report_times(model: Model, portable: PortableModel, browser: Browser, paths: list[Path]) -> None:
    print("\nms from pixels, median and slowest photo:  predict, onnxruntime, Chromium")
    for size in SIZES:
        times = []
        for path in paths:
            pixels = np.asarray(Image.fromarray(_decoded(path.read_bytes())).resize(size))
            in_browser = browser.judge(pixels, path.read_bytes(), runs=5)[2]
            times.append(
                [_least_time(model.predict, pixels), _least_time(portable.predict, pixels), in_browser]
            )
        print(size, np.median(times, axis=0).round(2), np.max(times, axis=0).round(2), flush=True)


def _report_memory(portable: Path, path: Path) -> None:
    photo = Image.fromarray(_decoded(path.read_bytes()))
    photos = {str(size): photo.resize(size) for size in SIZES}
    photos["portrait and framed, (3000, 4000)"] = ImageOps.expand(photo.resize((2800, 3800)), 100, "white")
    with TemporaryDirectory() as folder:
        for name, image in photos.items():
            np.save(pixels := Path(folder, "pixels.npy"), np.asarray(image))
            peak = Machine().peak_bytes(_IMPORTS + _APP.format(file=str(portable), pixels=str(pixels)))
            print(f"{name} {peak / 1e6:.0f} MB at the peak")
    print(f"{Machine().peak_bytes(_IMPORTS) / 1e6:.0f} MB of that are Python and its libraries")


def main(build: Path, *folders: Path) -> None:
    random, file = np.random.default_rng(0), build / "portable.onnx"
    found = [sorted(folder.rglob("*.jpg")) for folder in folders]
    shuffled = [[photos[index] for index in random.permutation(len(photos))] for photos in found]
    paths = [path for one_of_each in zip(*shuffled, strict=False) for path in one_of_each][:PHOTOS]
    model, portable = Model.load(), PortableModel(file.read_bytes())
    with _browser(build) as browser:
        _report_agreement(model, portable, browser, paths)
        _report_times(model, portable, browser, paths[:TIMED_PHOTOS])
    _report_memory(file, paths[0])
    print(f"\nThe file has {file.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
