"""Finds the photos in a folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from dermwave.errors import DermwaveError
from dermwave.imaging.formats import format_of

_PHOTO_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".mpo", ".png", ".bmp", ".tif", ".tiff", ".webp", ".gif", ".heic", ".heif", ".avif"}
)
# Where systems, network drives and photo programs keep deleted files, thumbnails and old versions.
_HOUSEKEEPING = (
    r"(?is)\..*|__MACOSX|\$RECYCLE\.BIN|RECYCLE[DR]|System Volume Information|FOUND\.\d{3}|lost\+found"
    r"|@eaDir|@tmp|@sharesnap|@Recycle|@Recently-Snapshot|@__thumb|[#~]snapshot|#recycle"
    r"|Network Trash Folder|Temporary Items|.*\.lrdata"
)
# Narrow on purpose: a user's "arm_lesion.jpg" is a photo, and skipping it could miss a melanoma.
_MASK_NAME = (
    r"(?i).*(_segmentation|_superpixels|_mask|_attribute_\w+|\.explained)\.png"
    r"|IMD\d+_(lesion|R\d+_Label\w*)\.\w+"
)


def photos_in(folder: Path) -> Iterator[Path]:
    """The photos in a folder and below it, by name. Hidden files, masks and explanations are left out."""
    return (path for path in files_in(folder) if is_photo(path))


def files_in(folder: Path) -> Iterator[Path]:
    """The files that are not hidden or a system's own, by name. Linked folders are followed, once each."""

    def refuse(error: OSError) -> None:
        raise DermwaveError(f"cannot read the folder {error.filename}: {error.strerror}")

    visited = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not is_housekeeping(name))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def is_housekeeping(folder_name: str) -> bool:
    return bool(re.fullmatch(_HOUSEKEEPING, folder_name))


def is_photo(path: Path) -> bool:
    """True if either the name or the content says so. A damaged photo must be reported, not skipped."""
    if re.fullmatch(_MASK_NAME, path.name):
        return False
    if path.suffix.lower() in _PHOTO_SUFFIXES:
        return True
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return format_of(file) is not None
