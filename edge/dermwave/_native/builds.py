"""Loads the build of the kernel that has the widest vectors this processor can run."""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any


def usable_builds() -> list[str]:
    """The kernel's modules, best first. All come from one source and give the same bits."""
    builds = ["dermwave._native.kernel"]
    if sys.platform == "linux" and find_spec("dermwave._native.kernel_avx2"):
        with Path("/proc/cpuinfo").open() as cpuinfo:
            flags = next((line.split() for line in cpuinfo if line.startswith("flags")), [])
        builds[:0] = [
            f"dermwave._native.kernel_{vectors}" for vectors in ("avx512bw", "avx2") if vectors in flags
        ]
    return builds


kernel: Any = import_module(usable_builds()[0])
