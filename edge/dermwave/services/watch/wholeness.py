"""Signs that a file is still being written. One that is merely cut short fails to decode."""

import contextlib
import fcntl
import os
import signal
import stat
from pathlib import Path
from typing import BinaryIO

from dermwave.imaging.formats import JPEG, format_of

_GAP = bytes(4096)
_JPEG_SCAN, _JPEG_END = 0xDA, b"\xff\xd9"


def is_surely_closed(path: Path) -> bool:
    """Linux grants a read lease only if nobody is writing.

    A refusal proves nothing: it also comes for another user's file, and on NFS and SMB.
    """
    with contextlib.suppress(AttributeError, OSError), path.open("rb") as file:
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # The default signal for a broken lease kills.
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        return True
    return False


def has_visible_writer(path: Path) -> bool:
    """Among this user's programs on this machine."""
    target = os.path.realpath(path)
    for descriptors in Path("/proc").glob("[0-9]*/fd"):
        with contextlib.suppress(OSError):  # Another user's process, or one that has ended.
            for link in descriptors.iterdir():
                with contextlib.suppress(FileNotFoundError):
                    if str(link.readlink()) == target and link.lstat().st_mode & stat.S_IWUSR:
                        return True
    return False


def has_gaps(path: Path) -> bool:
    """Windows and Samba give a file its full size first and fill it in any order. The gaps read as zeros.

    So do the black margins of an uncompressed photo, so a gap is only a reason to wait.
    """
    with contextlib.suppress(PermissionError), path.open("rb") as file:
        if is_jpeg := format_of(file) is JPEG:  # Cameras pad what comes before and after its picture.
            _skip_jpeg_header(file)
        while block := file.read(len(_GAP)):
            if block == _GAP:
                return True
            if is_jpeg and _JPEG_END in block:
                break
    return False


def _skip_jpeg_header(file: BinaryIO) -> None:
    file.seek(2)
    while len(segment := file.read(4)) == 4 and segment[0] == 0xFF and segment[1] != _JPEG_SCAN:
        file.seek(max(0, int.from_bytes(segment[2:]) - 2), os.SEEK_CUR)
