"""Typed Python that is compiled: loops with no knowledge of skin.

On x86 the modules are also built for wider vectors, into a folder each. An import finds the widest build
that this processor can run. All come from one source, and their integers are the same.
"""

import sys
from pathlib import Path


def _usable_builds(folder: Path) -> list[str]:
    if sys.platform != "linux" or not (folder / "avx2").is_dir():
        return []
    with Path("/proc/cpuinfo").open() as cpuinfo:
        flags = next((line.split() for line in cpuinfo if line.startswith("flags")), [])
    return [str(folder / vectors) for vectors in ("avx512bw", "avx2") if vectors in flags]


__path__ = [*_usable_builds(Path(__file__).parent), *__path__]
