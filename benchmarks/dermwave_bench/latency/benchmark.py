"""One run of the benchmark: every contender on the same work, on one machine."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from dermwave.cli import tell
from dermwave.errors import DermwaveError
from dermwave.version import __version__
from dermwave_bench.emulation.machines import Machine
from dermwave_bench.latency import photos, probe
from dermwave_bench.rivals import contenders
from dermwave_train.modelling.banks import filter_bank

FORMAT_VERSION = 1
EMULATED_REPEATS, NATIVE_REPEATS = 5, 100
PORTABLE = "portable graph"
COLD_WORK = "cold start to one verdict"
COLD_JSON_WORK = "cold start to one JSON verdict"
"""Unlike a table, it names the model by its SHA-256."""
IMPORTS_ALONE = "importing numpy, Pillow and onnxruntime"

_IMPORTS = "import numpy, PIL.Image, onnxruntime"
_PREDICT = "import sys; from dermwave.cli import main; sys.exit(main({arguments!r}))"
_RIVAL = "from dermwave_bench.rivals.contenders import set_up; set_up({kind!r}, {file!r})({photo!r})"


@dataclass(frozen=True)
class Benchmark:
    machine: Machine
    model: Path
    image_models: Sequence[Path]
    wavelets: Sequence[str]
    quick: bool = False
    """dermwave alone, and no memory figures."""
    portable: Path | None = None
    real_jpegs: dict[str, Path] | None = None
    """Timed in place of the synthetic ones. The first is the smallest."""

    def run(self) -> dict[str, Any]:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            jpegs = self.real_jpegs or photos.write_jpegs(folder)
            recipes = self._recipes(folder)
            timings = self._timings(recipes, jpegs) + self._cold_starts(recipes, next(iter(jpegs.values())))
            return {
                "dermwave": __version__,
                "machine": self.machine.name,
                "emulated": bool(self.machine.guest),
                "real_photos": bool(self.real_jpegs),
                "timings": [_summarised(timing) for timing in timings],
                "peak_bytes": [] if self.quick else self._memory(recipes, jpegs, folder),
                "photo_bytes": {size: path.stat().st_size for size, path in jpegs.items()},
                "model_bytes": {name: Path(file).stat().st_size for name, (_, file) in recipes.items()},
                "installed_bytes": self.machine.installed_bytes(),
            }

    def _recipes(self, folder: Path) -> dict[str, tuple[str, str]]:
        recipes = {"dermwave": ("dermwave", str(shutil.copy(self.model, folder / "model.onnx")))}
        if self.portable:
            recipes[PORTABLE] = ("portable", str(self.portable.resolve()))
        if not self.quick:
            recipes["paper's stack"] = ("paper_stack", str(folder / "stack"))
            self.machine.python(
                ["-c", f"import {contenders.__name__} as c; c.fit_paper_stack({str(folder / 'stack')!r})"]
            )
        return recipes | {rival.stem: ("image_model", str(rival.resolve())) for rival in self.image_models}

    def _timings(self, recipes: dict[str, tuple[str, str]], jpegs: dict[str, Path]) -> list[dict[str, Any]]:
        job = {
            "contenders": recipes,
            "photos": {size: str(path) for size, path in jpegs.items()},
            "banks": [asdict(filter_bank(name)) for name in self.wavelets],
            "rivals": not self.quick,
        }
        tell("checking every contender's answers")
        expected = self._expected(job)
        tell(f"timing on {self.machine.name}")
        repeats = 2 if self.quick else EMULATED_REPEATS if self.machine.guest else NATIVE_REPEATS
        timings: list[dict[str, Any]] = self.machine.probe(
            "measure", **job, expected=expected, repeats=repeats
        )
        return timings

    def _expected(self, job: dict[str, Any]) -> list[Any]:
        """The host's answers, once it has checked the kernel's against PyWavelets'."""
        if not self.quick:  # The host's own, as its scikit-learn may not read the guest's.
            job = {**job, "contenders": {**job["contenders"]}}
            job["contenders"]["paper's stack"] = (
                "paper_stack",
                file := job["contenders"]["paper's stack"][1] + ".host",
            )
            contenders.fit_paper_stack(file)
        answers: list[Any] = []
        for case in probe.cases(job):
            answer = np.asarray(case.call(), np.float64) if case.answers else np.empty(0)
            if not np.isfinite(answer).all():
                raise DermwaveError(f"{case.contender} has no answer for {case.work}, so it cannot be timed")
            if case.contender == "PyWavelets" and not np.allclose(answers[-1], answer, rtol=0.002, atol=0.05):
                raise DermwaveError(f"dermwave and PyWavelets disagree on {case.work}")
            answers.append(answer.tolist())
        return answers

    def _cold_starts(self, recipes: dict[str, tuple[str, str]], photo: Path) -> list[dict[str, Any]]:
        tell("timing cold starts")
        scripts = {name: _script(*recipe, photo) for name, recipe in recipes.items()}
        scripts[IMPORTS_ALONE] = _IMPORTS
        repeats = 1 if self.machine.guest else NATIVE_REPEATS // 10 + 1
        timings = [
            {"work": COLD_WORK, "contender": name, **self.machine.cold_start(script, repeats)}
            for name, script in scripts.items()
        ]
        with_id = self.machine.cold_start(_script(*recipes["dermwave"], photo, "jsonl"), repeats)
        return [*timings, {"work": COLD_JSON_WORK, "contender": "dermwave", **with_id}]

    def _memory(
        self, recipes: dict[str, tuple[str, str]], jpegs: dict[str, Path], folder: Path
    ) -> list[dict[str, Any]]:
        tell("measuring memory")
        sizes = list(jpegs)
        scripts = {
            (f"{size} JPEG", name): _script(*recipe, jpegs[size])
            for size in (sizes[0], sizes[-1])
            for name, recipe in recipes.items()
        }
        scripts[f"{sizes[0]} JPEG", IMPORTS_ALONE] = _IMPORTS
        with Image.open(jpegs[sizes[-1]]) as largest:
            for kind, path in photos.write_other_formats(largest, folder).items():
                scripts[f"{sizes[-1]} {kind}", "dermwave"] = _script(*recipes["dermwave"], path)
        return [
            {"work": work, "contender": name, "bytes": self.machine.peak_bytes(script)}
            for (work, name), script in scripts.items()
        ]


def _script(kind: str, file: str, photo: Path, form: str = "table") -> str:
    if kind == "dermwave":
        return _PREDICT.format(arguments=["predict", str(photo), "--model", file, "--format", form])
    return _RIVAL.format(kind=kind, file=file, photo=str(photo))


def _summarised(timing: dict[str, Any]) -> dict[str, Any]:
    median, slow = np.percentile(timing["seconds"], [50, 95]) * 1000
    return {
        **{key: timing[key] for key in ("work", "contender", "instructions")},
        "median_ms": median,
        "p95_ms": slow,
    }
