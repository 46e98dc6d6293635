"""Prints a systemd unit that runs a command as it was just given."""

import argparse
import sys
from pathlib import Path

from dermwave.errors import DermwaveError

_UNIT = """\
[Unit]
Description=dermwave {name}
StartLimitIntervalSec=0

[Service]
WorkingDirectory={folder}
ExecStart={command}
Restart=always
RestartSec=5
NoNewPrivileges=yes

[Install]
WantedBy=default.target"""


def add_unit(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False  # Or a shortened --unit would stay in the unit's command.
    parser.add_argument(
        "--unit", action="store_true", help="print a systemd user unit for this command, and exit"
    )


def print_unit(argv: list[str]) -> int:
    words = [sys.executable, "-m", "dermwave", *(word for word in argv if word != "--unit")]
    folder = str(Path.cwd())
    if not "".join([*words, folder]).isprintable() or folder.endswith("\\"):
        raise DermwaveError("a unit cannot hold a name with control characters")
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$"})
    command = " ".join(f'"{word.translate(escapes)}"' for word in words)
    print(_UNIT.format(name=argv[0], folder=folder.replace("%", "%%"), command=command))
    return 0
