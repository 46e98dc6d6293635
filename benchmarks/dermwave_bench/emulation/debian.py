"""Unpacks Debian packages of any release and architecture into a folder, without root."""

import hashlib
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from dermwave.cli import tell
from dermwave_bench.emulation.tools import MissingToolError, building, cache_folder, require, run

_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
_MIRROR_VARIABLE = "DERMWAVE_DEBIAN_MIRROR"


def unpacked(suite: str, architecture: str, packages: Sequence[str]) -> Path:
    """A cached folder that holds these packages and all that they depend on."""
    root = (
        cache_folder() / f"{suite}-{architecture}-{hashlib.sha256(repr(packages).encode()).hexdigest()[:8]}"
    )
    if root.exists():
        return root
    apt = require("apt-get", "apt, or use a Debian or Ubuntu host")
    if not _KEYRING.exists():
        raise MissingToolError("Debian's archive keys are missing; install debian-archive-keyring")
    source = f"deb [signed-by={_KEYRING}] {_mirror(apt)} {suite} main\n"
    tell(f"fetching {', '.join(packages)} for {architecture} from Debian {suite}")
    with tempfile.TemporaryDirectory() as name, building(root) as partial:
        state = Path(name)
        for folder in ("lists/partial", "archives/partial", "parts"):
            (state / folder).mkdir(parents=True)
        (state / "status").touch()
        (state / "sources.list").write_text(source)
        settings = {
            "APT::Architecture": architecture,
            "APT::Architectures::": architecture,
            "APT::Install-Recommends": "false",
            "Debug::NoLocking": "true",
            "Dir::Cache": state,
            "Dir::State": state,
            "Dir::State::status": state / "status",
            "Dir::Etc::sourcelist": state / "sources.list",
            "Dir::Etc::sourceparts": state / "parts",
        }
        private_apt = [apt, "--yes", *(f"--option={key}={value}" for key, value in settings.items())]
        run([*private_apt, "--error-on=any", "update"])
        run([*private_apt, "--download-only", "install", *packages])
        for folder in ("bin", "sbin", "lib"):  # Debian expects these links, but no package makes them.
            (partial / "usr" / folder).mkdir(parents=True)
            (partial / folder).symlink_to(f"usr/{folder}")
        for archive in sorted((state / "archives").glob("*.deb")):
            tarball = archive.with_suffix(".tar")
            with tarball.open("wb") as file:
                subprocess.run(["dpkg-deb", "--fsys-tarfile", archive], stdout=file, check=True)
            run(
                ["tar", "--extract", "--keep-directory-symlink", "--no-same-owner", "--file", tarball],
                cwd=partial,
            )
            tarball.unlink()
    return root


def _mirror(apt: str) -> str:
    """The mirror that the host itself uses."""
    if mirror := os.environ.get(_MIRROR_VARIABLE):
        return mirror
    known = run([apt, "indextargets", "--no-release-info", "--format", "$(REPO_URI) $(COMPONENT)"])
    for line in known.splitlines():
        if line.endswith("/debian/ main") and "raspberrypi" not in line:
            return line.split()[0]
    raise MissingToolError(
        f"this host's apt knows no Debian mirror; set {_MIRROR_VARIABLE} to the address of one"
    )
