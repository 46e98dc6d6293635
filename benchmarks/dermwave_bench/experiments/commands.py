"""Runs dermwave's commands on this machine, for the experiments that measure them."""

import contextlib
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.request import Request, urlopen

_DERMWAVE = (sys.executable, "-m", "dermwave")


def seconds_and_bytes(arguments: Sequence[str], folder: Path | None = None) -> tuple[float, int]:
    """The peak is sampled. A page that the workers share with their parent is counted once."""
    peak, started = 0, time.perf_counter()
    with subprocess.Popen([*_DERMWAVE, *arguments], cwd=folder, stdout=subprocess.DEVNULL) as process:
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


@contextlib.contextmanager
def serving(*options: str) -> Iterator[tuple[str, int]]:
    """The link of a running `serve`, which ends in a slash, and its process id."""
    command = [*_DERMWAVE, "serve", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            yield server.stdout.readline().strip(), server.pid
        finally:
            server.terminate()


def ask(url: str, body: bytes | None = None, method: str | None = None) -> bytes:
    with urlopen(Request(url, body, method=method)) as response:
        return bytes(response.read())


def _memory(pid: str) -> dict[str, int]:
    summary = Path(f"/proc/{pid}/smaps_rollup").read_text()
    return {name: 1024 * int(size) for name, size in re.findall(r"(\w+): +(\d+) kB", summary)}
