"""Builds stable-ABI wheels from a checkout. `python -m dermwave_bench.emulation.wheels` fills `dist/`."""

import hashlib
import platform
import shutil
import sys
import tempfile
from pathlib import Path

import dermwave
from dermwave.cli import tell
from dermwave.errors import DermwaveError
from dermwave_bench.emulation import guest
from dermwave_bench.emulation.tools import building, cache_folder, checked, require, run

_SOURCE_FOLDERS = ("edge", "train", "export", "benchmarks")
_SOURCE_FILES = ("pyproject.toml", "setup.py", "README.md", "LICENSE")


def checkout() -> Path:
    for folder in (Path(dermwave.__file__).parents[2], Path.cwd()):
        if (folder / "edge/dermwave/_native/kernel.py").exists():
            return folder
    raise DermwaveError("run this in a checkout of dermwave, or give an aarch64 wheel with --wheel")


def wheel(architecture: str) -> Path:
    """A cached wheel of the checkout as it is now, built in a clean copy so that nothing stale gets in."""
    source = checkout()
    files = [source / name for name in _SOURCE_FILES]
    files += sorted(
        path
        for folder in _SOURCE_FOLDERS
        for path in (source / folder).glob("dermwave*/**/*")
        if path.is_file() and path.suffix not in (".so", ".pyc") and ".egg-info" not in str(path)
    )
    digest = hashlib.sha256(b"".join(bytes(path.relative_to(source)) + path.read_bytes() for path in files))
    folder = cache_folder() / f"wheel-{architecture}-{digest.hexdigest()[:12]}"
    if not folder.exists():
        environment = {} if architecture == platform.machine() else _cross_environment()
        tell(f"building the {architecture} wheel")
        with tempfile.TemporaryDirectory() as clean, building(folder) as partial:
            for path in files:
                copy = Path(clean, path.relative_to(source))
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
            run(
                [sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", partial, clean],
                env=environment,
            )
    return next(folder.glob("*.whl"))


def _cross_environment() -> dict[str, str]:
    compiler = require("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu")
    headers = guest.sysroot() / "usr/include"
    return {
        "CC": compiler,
        "LDSHARED": f"{compiler} -shared",
        "CFLAGS": f"-DNDEBUG -I'{headers}/python3.11' -idirafter '{headers}'",
        "_PYTHON_HOST_PLATFORM": "linux-aarch64",
    }


def arm_site(given: Path | None = None) -> list[Path]:
    """The guest's search path for dermwave, from the given wheel or the checkout, and what it needs."""
    if given and not (given.is_file() and given.name.endswith("aarch64.whl")):
        raise DermwaveError(f"{given} is not an aarch64 wheel; `make wheels` builds one")
    return [guest.site([given or wheel("aarch64")], dependencies=False), guest.site(guest.EDGE_PACKAGES)]


def main() -> None:
    """Each wheel must load its kernel on its own architecture before it goes into `dist/`."""
    check = ["-c", "import dermwave; dermwave.Model.load()"]
    native, arm = wheel(platform.machine()), wheel("aarch64")
    with tempfile.TemporaryDirectory() as unpacked:
        shutil.unpack_archive(native, unpacked, "zip")
        run([sys.executable, *check], cwd=Path(unpacked))
    checked(guest.Guest("cortex-a53", arm_site(arm)).python(check))
    (checkout() / "dist").mkdir(exist_ok=True)
    for built in {native, arm}:
        print(shutil.copy(built, checkout() / "dist"))


if __name__ == "__main__":
    try:
        main()
    except DermwaveError as error:
        sys.exit(f"dermwave: {error}")
