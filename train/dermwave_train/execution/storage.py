"""The plain files that runs, studies and comparisons are made of."""

import csv
import errno
import io
import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, TypeAlias

from dermwave.errors import DermwaveError
from dermwave.services.files import spreadsheet_cell, write_atomically

Kind: TypeAlias = Literal["run", "study", "comparison", "evaluation"]

_STAGE = ".publishing"
_SHOWN = Path(_STAGE, "shown")
_NO_LINKS = (errno.EPERM, errno.ENOTSUP, errno.ENOSYS, errno.EINVAL, errno.EXDEV)


def claim_folder(folder: Path, own: Kind) -> None:
    """Makes an output folder before the work starts. Each kind has a report to lose."""
    for kind in {"run", "study", "comparison"} - {own}:
        if (folder / f"{kind}.json").exists():
            raise DermwaveError(f"{folder} holds a {kind}, whose files would be lost; name another folder")
    folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def publishing(folder: Path, kind: Kind) -> Iterator[Path]:
    """Gives an empty folder to write in. Its files then replace their namesakes in `folder` all at once.

    Whenever the process fails or is killed, `folder` shows all the earlier files or all the new ones.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with _alone_in(folder):
        claim_folder(folder, kind)
        _clear_stage(folder)
        draft = folder / _STAGE / "new"
        try:
            draft.mkdir(parents=True)
            yield draft
            _switch(folder, draft)
        finally:
            _clear_stage(folder)


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Waits for any other process that is publishing there, where the system has locks."""
    with ExitStack() as held:
        if sys.platform != "win32":
            import fcntl

            descriptor = os.open(folder, os.O_RDONLY)
            held.callback(os.close, descriptor)
            with suppress(OSError):
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def _switch(folder: Path, draft: Path) -> None:
    """No call renames several files, so each name becomes a link through one link, which is then turned."""
    stage, names = folder / _STAGE, sorted(path.name for path in draft.iterdir())
    if taken := [name for name in names if (folder / name).is_dir()]:
        raise DermwaveError(f"cannot write {folder / taken[0]}: it is a folder")
    (stage / "old").mkdir()
    try:
        (folder / _SHOWN).symlink_to("old", target_is_directory=True)
        for name in names:
            if (folder / name).exists():
                (stage / "old" / name).hardlink_to((folder / name).resolve())
    except OSError as error:
        if error.errno not in _NO_LINKS:
            raise
        for name in names:  # On a disk without links, such as FAT, quick renames are the best there is.
            (draft / name).replace(folder / name)
        return
    for name in names:
        _link(folder / name, _SHOWN / name, stage)
    _link(folder / _SHOWN, Path(draft.name), stage)


def _link(path: Path, target: Path, stage: Path) -> None:
    (stage / "link").symlink_to(target)
    (stage / "link").replace(path)


def _clear_stage(folder: Path) -> None:
    """Puts in each link's place the file that it shows."""
    for path in list(folder.iterdir()):
        if path.is_symlink() and path.readlink() == _SHOWN / path.name:
            if path.exists():
                path.resolve().replace(path)
            else:
                path.unlink()
    shutil.rmtree(folder / _STAGE, ignore_errors=True)


def write_csv(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows[0])
    for row in rows:
        writer.writerow(
            f"{value:.6g}" if isinstance(value, float) else spreadsheet_cell(value) for value in row.values()
        )
    write_atomically(path, text.getvalue())


def write_json(path: Path, format_version: int, content: Mapping[str, Any]) -> None:
    write_atomically(path, json.dumps({"format_version": format_version, **content}, indent=2) + "\n")


def read_json(path: Path, kind: str, format_version: int) -> dict[str, Any]:
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
        is_newer = content["format_version"] > format_version
    except (FileNotFoundError, NotADirectoryError) as error:
        raise DermwaveError(f"{path.parent} is not a finished {kind}: it has no {path.name}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise DermwaveError(f"{path} is damaged: {error}") from error
    if is_newer:
        raise DermwaveError(f"the {kind} in {path.parent} is from a newer dermwave; upgrade dermwave")
    return content
