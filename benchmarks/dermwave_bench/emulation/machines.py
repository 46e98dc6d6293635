"""The two places where work is measured: an emulated ARM processor, or the machine at hand."""

import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from dermwave_bench.emulation.guest import ONE_THREAD, Guest
from dermwave_bench.emulation.tools import checked

_RUNTIME = ("dermwave", "numpy", "pillow", "onnxruntime", "tqdm")
# A child's ru_maxrss starts from its parent's size, so the child has to read its own high-water mark.
_PRINT_PEAK = """import atexit, sys
def peak():
    status = open("/proc/self/status").read().split()
    print("counter:", int(status[status.index("VmHWM:") + 1]) * 1024, file=sys.stderr)
atexit.register(peak)
"""


@dataclass(frozen=True)
class Machine:
    guest: Guest | None = None

    @property
    def name(self) -> str:
        return f"{self.guest.cpu} under QEMU" if self.guest else f"this {platform.machine()} machine"

    def probe(self, task: str, **job: Any) -> Any:
        with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
            json.dump({"task": task, **job}, file, default=str)
            file.flush()
            return json.loads(self.python(["-m", "dermwave_bench.latency.probe", file.name]).stdout)

    def python(self, arguments: Sequence[str | Path]) -> subprocess.CompletedProcess[str]:
        if self.guest:
            return checked(self.guest.python(arguments, count="instructions"))
        command = [sys.executable, *arguments]
        return checked(
            subprocess.run(command, env={**os.environ, **ONE_THREAD}, capture_output=True, text=True)
        )

    def cold_start(self, script: str, repeats: int) -> dict[str, Any]:
        """A whole process, after one run that lets Python compile what it imports."""
        seconds = []
        for _ in range(1 + repeats):
            started = time.perf_counter()
            done = self.python(["-c", script])
            seconds.append(time.perf_counter() - started)
        return {"instructions": int(done.stderr.split()[-1]) if self.guest else None, "seconds": seconds[1:]}

    def peak_bytes(self, script: str) -> int:
        if self.guest:
            return int(checked(self.guest.python(["-c", script], count="memory")).stderr.split()[-1])
        return int(self.python(["-c", _PRINT_PEAK + script]).stderr.split()[-1])

    def installed_bytes(self) -> dict[str, int]:
        """The files of dermwave and its own dependencies, without Python's compiled caches."""
        search = [str(folder) for folder in self.guest.python_path] if self.guest else sys.path
        sizes = {}
        for name in _RUNTIME:
            found = next(iter(metadata.distributions(name=name, path=search)), None)
            paths = [
                Path(str(file.locate())) for file in (found and found.files) or () if file.suffix != ".pyc"
            ]
            sizes[f"{name} {found.version if found else ''}"] = sum(
                path.stat().st_size for path in paths if path.is_file()
            )
        return sizes
