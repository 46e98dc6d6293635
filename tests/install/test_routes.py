"""Runs the install commands of docs/raspberry-pi.md, as written, in emulated Debian systems.

`make test-install` runs this folder. Compiling under QEMU takes minutes, so CI leaves it out. Each
system is a chroot in private namespaces, which needs Linux 6.7 or later and no root.
"""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pillow_heif
import pytest

from dermwave_bench.emulation import debian, guest
from dermwave_bench.emulation.wheels import wheel

ROOT = Path(__file__).parents[2]
ROUTES = dict(
    re.findall(r"<!-- route: (\S+) -->\n```sh\n(.*?)```", (ROOT / "docs/raspberry-pi.md").read_text(), re.S)
)
# The guide's system packages, but for picamera2, which Debian lacks.
BASE = ("bash", "dash", "coreutils", "sed", "python3-venv", "python3-numpy", "python3-pil")
COMPILER = ("git", "gcc", "libc6-dev", "python3-dev")
ELF = r"\x7fELF\x0{}\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\x{}\x00"
ELF_MASK = r"\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff"
ARCHITECTURES = {
    "arm64": ("aarch64", ELF.format(2, "b7"), "cortex-a72", "aarch64-linux-gnu"),
    "armhf": ("arm", ELF.format(1, "28"), "cortex-a7", "arm-linux-gnueabihf"),
}
ENTER = """
set -e
mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
printf %s "$BINFMT" > /proc/sys/fs/binfmt_misc/register
mkdir -p "$ROOT"/{dev,proc,sys,tmp,home/pi,etc/ssl/certs}
touch "$ROOT"/etc/{hosts,resolv.conf}
for shared in dev proc sys etc/ssl/certs etc/hosts etc/resolv.conf; do
  mount --rbind "/$shared" "$ROOT/$shared"
done
mount --bind "$HOME" "$ROOT/home/pi"
HOME=/home/pi exec chroot "$ROOT" /bin/bash -ec "cd; $SCRIPT"
"""
CHECK = """
~/dermwave/bin/dermwave doctor >&2
~/dermwave/bin/dermwave serve --help >&2
~/dermwave/bin/dermwave watch --help >&2
~/dermwave/bin/dermwave predict mole.jpg --format jsonl > verdict.json 2> messages.txt
ls ~/dermwave/lib/python3*/site-packages > installed.txt
"""


def install(suite, architecture, packages, script, home, model, mole, offline=False):
    name, magic, cpu, triplet = ARCHITECTURES[architecture]
    qemu = debian.unpacked("trixie", guest.HOSTS[platform.machine()], ("qemu-user",)) / f"usr/bin/qemu-{name}"
    mole.save(home / "mole.jpg")
    environment = {
        **{
            key: value
            for key, value in os.environ.items()
            if key in ("PIP_CERT", "PIP_INDEX_URL", "PIP_DEFAULT_TIMEOUT")
        },
        "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
        "HOME": str(home),
        "ROOT": str(debian.unpacked(suite, architecture, packages)),
        "BINFMT": f":guest:M::{magic}:{ELF_MASK}:{qemu}:F",
        "SCRIPT": script + CHECK,
        "QEMU_CPU": cpu,
        "ORT_DISABLE_TELEMETRY": "1",
        # Unpacking sets up none of Debian's alternatives.
        "LD_LIBRARY_PATH": f"/usr/lib/{triplet}/blas:/usr/lib/{triplet}/lapack",
    }
    private = ["unshare", "--map-root-user", "--mount", *["--net"] * offline]
    subprocess.run([*private, "bash", "-c", ENTER], env=environment, check=True)

    assert json.loads((home / "verdict.json").read_text())["score"] == pytest.approx(
        model.predict(home / "mole.jpg").score, abs=2e-3
    )
    messages = filter(None, (home / "messages.txt").read_text().splitlines())
    assert all(architecture == "armhf" and line.startswith("Schema error") for line in messages)
    assert not {"numpy", "PIL", "sklearn", "pywt", "scipy", "onnx"} & set(
        (home / "installed.txt").read_text().split()
    )


def from_git(home):
    subprocess.run(["git", "clone", "--quiet", ROOT, home / "repository"], check=True)
    return "FROM=git+file://localhost/home/pi/repository\n"


@pytest.mark.parametrize("suite", ["bookworm", "trixie"])
def test_from_the_wheel(suite, tmp_path, model, mole):
    script = f"FROM=file:///home/pi/{Path(shutil.copy(wheel('aarch64'), tmp_path)).name}\n" + ROUTES["online"]
    script += ROUTES["heic"] + "~/dermwave/bin/dermwave predict phone.heic --format jsonl > phone.json\n"
    pillow_heif.from_pillow(mole).save(tmp_path / "phone.heic", quality=90)
    install(suite, "arm64", BASE, script, tmp_path, model, mole)
    assert json.loads((tmp_path / "phone.json").read_text())["score"] == pytest.approx(
        model.predict(tmp_path / "phone.heic").score, abs=0.02
    )


@pytest.mark.parametrize(("suite", "version"), [("bookworm", "3.11"), ("trixie", "3.13")])
def test_with_no_network(suite, version, tmp_path, model, mole):
    desktop = {
        "FROM": wheel("aarch64").as_uri(),
        "PYTHON_VERSION": version,
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
    }
    subprocess.run(["bash", "-ec", ROUTES["gather"]], cwd=tmp_path, env=os.environ | desktop, check=True)
    install(suite, "arm64", BASE, ROUTES["offline"] + ROUTES["online"], tmp_path, model, mole, offline=True)


@pytest.mark.parametrize("suite", ["bookworm", "trixie"])
def test_from_a_git_url(suite, tmp_path, model, mole):
    install(suite, "arm64", BASE + COMPILER, from_git(tmp_path) + ROUTES["online"], tmp_path, model, mole)


def test_32_bit_trixie(tmp_path, model, mole):
    packages = (*BASE, "libc6-dev", *ROUTES["packages"].replace("\\", "").split()[3:])
    install("trixie", "armhf", packages, from_git(tmp_path) + ROUTES["32-bit"], tmp_path, model, mole)
