"""Results of finished tasks, as plain arrays in one SQLite file."""

import contextlib
import hashlib
import io
import sqlite3
from collections.abc import Callable, Iterator
from importlib import metadata, resources
from pathlib import Path
from typing import Any, TypeAlias

import joblib
import numpy as np
from numpy.typing import NDArray

from dermwave.errors import DermwaveError

Arrays: TypeAlias = dict[str, NDArray[Any]]

_PACKAGES = ("dermwave", "dermwave_train")
_LIBRARIES = (
    *("numpy", "onnxruntime", "optuna", "pillow", "pillow-heif"),
    *("pywavelets", "scikit-image", "scikit-learn", "scipy"),
)


class Cache:
    def __init__(self, path: Path) -> None:
        self._path, self._software = path, software_digest()
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._errors():
            self._database = sqlite3.connect(path, isolation_level=None, timeout=60)
            self._database.executescript(
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
                "CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, arrays BLOB)"
            )

    def key(self, function: Callable[..., object], inputs: object) -> str:
        """Covers the function, its inputs, our code and the libraries' versions."""
        return str(joblib.hash((self._software, function.__module__, function.__qualname__, inputs)))

    def get(self, key: str) -> Arrays | None:
        with self._errors():
            row = self._database.execute("SELECT arrays FROM results WHERE key = ?", (key,)).fetchone()
        return dict(np.load(io.BytesIO(row[0]))) if row else None

    def put(self, key: str, result: Arrays) -> None:
        packed = io.BytesIO()
        np.savez(packed, allow_pickle=False, **result)
        with self._errors():
            self._database.execute("INSERT OR REPLACE INTO results VALUES (?, ?)", (key, packed.getvalue()))

    def close(self) -> None:
        self._database.close()

    @contextlib.contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise DermwaveError(f"cannot use the cache {self._path}: {error}") from error


def software_digest() -> str:
    digest = hashlib.sha256()
    for package in _PACKAGES:
        for source in sorted(Path(str(resources.files(package))).rglob("*.py")):
            digest.update(source.read_bytes())
    for library in _LIBRARIES:
        digest.update(repr([found.version for found in metadata.distributions(name=library)]).encode())
    return digest.hexdigest()
