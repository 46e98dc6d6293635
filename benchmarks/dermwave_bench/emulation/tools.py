"""The host's programs, and the cache that holds what is fetched or built with them."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from dermwave.cli import tell
from dermwave.errors import DermwaveError


class MissingToolError(DermwaveError):
    """The host lacks a program. The message says what to install."""


def require(program: str, package: str) -> str:
    if not (path := shutil.which(program)):
        raise MissingToolError(f"{program} is missing; install {package}")
    return path


def run(command: Sequence[str | Path], cwd: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    """The command's output. Its messages are shown only if it fails."""
    done = subprocess.run(command, cwd=cwd, env={**os.environ, **(env or {})}, capture_output=True, text=True)
    return checked(done).stdout


def checked(done: subprocess.CompletedProcess[str]) -> subprocess.CompletedProcess[str]:
    if done.returncode:
        for line in (done.stdout + done.stderr).splitlines()[-20:]:
            tell(line)
        raise DermwaveError(f"{Path(done.args[0]).name} failed with status {done.returncode}")
    return done


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dermwave"


@contextlib.contextmanager
def building(folder: Path) -> Iterator[Path]:
    """A folder to fill, which gets its real name only once it is complete."""
    partial = folder.with_name(f"{folder.name}.{os.getpid()}.partial")
    partial.mkdir(parents=True)
    try:
        yield partial
        if not folder.exists():
            partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
