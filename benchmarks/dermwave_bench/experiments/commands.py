"""Runs a dermwave command on this machine, and measures it with all its workers."""

import contextlib
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path


def seconds_and_bytes(arguments: Sequence[str], folder: Path | None = None) -> tuple[float, int]:
    """The peak is sampled. A page that the workers share with their parent is counted once."""
    peak, started = 0, time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "dermwave", *arguments], cwd=folder, stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            with contextlib.suppress(OSError, KeyError):  # One of them has just ended.
                lists = Path(f"/proc/{process.pid}").glob("task/*/children")
                workers = [
                    _memory(pid)["Private_Dirty"] for pids in lists for pid in pids.read_text().split()
                ]
                peak = max(peak, _memory(str(process.pid))["Rss"] + sum(workers))
            time.sleep(0.01 if time.perf_counter() - started < 3 else 0.2)
    if process.returncode > 1:  # 1 says that a photo was refused.
        sys.exit(f"dermwave {arguments[0]} failed")
    return time.perf_counter() - started, peak


def _memory(pid: str) -> dict[str, int]:
    summary = Path(f"/proc/{pid}/smaps_rollup").read_text()
    return {name: 1024 * int(size) for name, size in re.findall(r"(\w+): +(\d+) kB", summary)}
