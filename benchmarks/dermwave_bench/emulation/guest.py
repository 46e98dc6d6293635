"""Debian's arm64 Python under qemu-aarch64, set up without root and cached."""

import hashlib
import platform
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dermwave.cli import tell
from dermwave_bench.emulation import debian
from dermwave_bench.emulation.tools import MissingToolError, building, cache_folder, require, run

# Each with the part number and the features that Linux shows for it on a Pi 3, 4 and 5.
CPUS = {
    "cortex-a53": ("0xd03", "fp asimd evtstrm crc32 cpuid"),
    "cortex-a72": ("0xd08", "fp asimd evtstrm crc32 cpuid"),
    "cortex-a76": (
        "0xd0b",
        "fp asimd evtstrm aes pmull sha1 sha2 crc32 atomics fphp asimdhp cpuid asimdrdm asimddp",
    ),
}
# Pinned, so that instruction counts change only when dermwave does.
EDGE_PACKAGES = ("numpy==2.4.6", "pillow==13.0.0", "onnxruntime==1.32.0", "tqdm==4.70.2")

ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "ORT_DISABLE_TELEMETRY": "1"}
HOSTS = {"x86_64": "amd64", "aarch64": "arm64"}
_PLATFORMS = ("manylinux_2_28_aarch64", "manylinux_2_27_aarch64", "manylinux2014_aarch64", "linux_aarch64")


def sysroot() -> Path:
    """The system of 64-bit Raspberry Pi OS Bookworm, with the headers to compile against."""
    return debian.unpacked("bookworm", "arm64", ("python3", "libpython3.11-dev", "libstdc++6"))


def site(requirements: Sequence[str | Path], dependencies: bool = True) -> Path:
    """A cached folder with these packages, or wheel files, installed for arm64."""
    key = repr([item.read_bytes() if isinstance(item, Path) else item for item in requirements])
    folder = cache_folder() / f"site-{hashlib.sha256(key.encode()).hexdigest()[:12]}"
    if not folder.exists():
        tell(f"installing {', '.join(Path(item).name for item in requirements)} for arm64")
        with building(folder) as partial:
            options = [
                "--only-binary=:all:",
                "--python-version=3.11",
                *(f"--platform={name}" for name in _PLATFORMS),
            ]
            options += [] if dependencies else ["--no-deps"]
            run([sys.executable, "-m", "pip", "install", "--target", partial, *options, *requirements])
    return folder


def emulator() -> list[str]:
    """The command for Bookworm's QEMU, the last that Debian built with plug-ins, on its own libraries."""
    if sys.platform != "linux" or platform.machine() not in HOSTS:
        raise MissingToolError("emulation needs a 64-bit Linux host")
    root = debian.unpacked("bookworm", HOSTS[platform.machine()], ("qemu-user",))
    folders = [root / parent / f"{platform.machine()}-linux-gnu" for parent in ("lib", "usr/lib")]
    loader = next(folders[0].glob("ld-linux-*"))
    return [
        str(loader),
        "--library-path",
        ":".join(map(str, folders)),
        str(root / "usr/bin/qemu-aarch64"),
    ]


@dataclass(frozen=True)
class Guest:
    cpu: str
    python_path: Sequence[Path]

    def python(
        self,
        arguments: Sequence[str | Path],
        count: Literal["instructions", "memory"] | None = None,
        env: Mapping[str, str] | None = None,
        capture: bool = True,
    ) -> subprocess.CompletedProcess[str]:
        """With `count`, standard error ends in that figure for the whole run."""
        root = sysroot()
        options = ["-L", str(root_for_cpu(root, self.cpu)), "-cpu", self.cpu, "-seed", "1"]
        if count == "instructions":
            options += ["-plugin", str(_counter())]
        elif count == "memory":
            options += ["-plugin", f"{_counter()},memory=on", "-B", "0x2000000000", "-R", "8G"]
        # Nothing of the host's environment: its settings for x86 libraries would mislead ARM's.
        environment = {
            "LANG": "C.UTF-8",
            "PYTHONHOME": str(root / "usr"),
            "PYTHONHASHSEED": "0",
            "PYTHONNOUSERSITE": "1",
            "PYTHONSAFEPATH": "1",
            "PYTHONPATH": ":".join(map(str, self.python_path)),
            # QEMU gives every processor the SHA instructions, which only a Pi 5 has.
            **({} if "sha2" in CPUS[self.cpu][1] else {"OPENSSL_armcap": "1"}),
            **ONE_THREAD,
            **(env or {}),
        }
        command = [*emulator(), *options, root / "usr/bin/python3.11", *arguments]
        return subprocess.run(command, env=environment, capture_output=capture, text=True)


def root_for_cpu(system: Path, cpu: str) -> Path:
    """The system's libraries beside an ARM /proc/cpuinfo. onnxruntime crashes on the host's."""
    root = system.with_name(f"{system.name}-{cpu}")
    if not root.exists():
        part, features = CPUS[cpu]
        core = f"Features\t: {features}\nCPU implementer\t: 0x41\nCPU architecture: 8\n"
        core += f"CPU variant\t: 0x0\nCPU part\t: {part}\nCPU revision\t: 3\n"
        with building(root) as partial:
            (partial / "proc").mkdir()
            (partial / "proc/cpuinfo").write_text("".join(f"processor\t: {n}\n{core}\n" for n in range(4)))
            (partial / "usr").symlink_to(system / "usr")
            (partial / "lib").symlink_to(system / "lib")
    return root


def _counter() -> Path:
    source = Path(__file__).with_name("counter.c")
    folder = cache_folder() / f"counter-{hashlib.sha256(source.read_bytes()).hexdigest()[:8]}"
    if not folder.exists():
        with building(folder) as partial:
            run([require("gcc", "gcc"), "-O2", "-shared", "-fPIC", source, "-o", partial / "counter.so"])
    return folder / "counter.so"
