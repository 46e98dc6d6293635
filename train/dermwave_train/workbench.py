"""Runs tasks on all cores or a Dask cluster, shows progress, and never does a task twice."""

import contextlib
import io
import sqlite3
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import joblib
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from dermwave.cli import missing_extra
from dermwave.errors import DermwaveError
from dermwave.version import __version__

Arrays: TypeAlias = dict[str, NDArray[Any]]
Task = TypeVar("Task")


class Workbench:
    """Use it in a `with` block. Results are kept in `cache`, as plain arrays, as soon as they arrive."""

    def __init__(
        self, cache: Path | None = None, jobs: int | None = None, scheduler: str | None = None
    ) -> None:
        self._cache_path, self._jobs, self._scheduler = cache, jobs or -1, scheduler
        self._resources = contextlib.ExitStack()
        self._cache: sqlite3.Connection | None = None

    def __enter__(self) -> "Workbench":
        if self._scheduler:
            self._resources.enter_context(_connect(self._scheduler))
        if self._cache_path:
            self._cache_path.parent.mkdir(parents=True, exist_ok=True)
            with self._cache_errors():
                self._cache = sqlite3.connect(self._cache_path, isolation_level=None, timeout=60)
                self._resources.callback(self._cache.close)
                self._cache.executescript(
                    "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
                    "CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, arrays BLOB)"
                )
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def map(
        self,
        title: str,
        function: Callable[..., Arrays],
        tasks: Sequence[Task],
        arguments: Callable[[Task], tuple[Any, ...]],
        identity: Callable[[Task], object] | None = None,
        reads_photos: bool = False,
    ) -> Iterator[tuple[int, Arrays]]:
        """Yields `function(*arguments(task))` with the task's index, in any order.

        Arguments are made only as they are needed. A result is known by the content of
        `identity(task)`, by default the arguments. Tasks that read photos stay on this machine.
        """
        keys, missing = {}, []
        for index, task in enumerate(tasks):
            if self._cache:
                keys[index] = joblib.hash((__version__, function.__qualname__, (identity or arguments)(task)))
            if self._cache and (stored := self._stored(keys[index])):
                yield index, stored
            else:
                missing.append(index)

        on_cluster = self._scheduler and not reads_photos
        with (
            # Cores are used across tasks. A library's own threads would only get in each other's way.
            joblib.parallel_config("dask")
            if on_cluster
            else joblib.parallel_config("loky", inner_max_num_threads=1),
            threadpool_limits(1),
            progress(title, len(tasks), done=len(tasks) - len(missing)) as bar,
        ):
            parallel = joblib.Parallel(-1 if on_cluster else self._jobs, return_as="generator_unordered")
            calls = (joblib.delayed(_numbered)(index, function, arguments(tasks[index])) for index in missing)
            for index, result in parallel(calls) if missing else ():
                if self._cache:
                    self._store(keys[index], result)
                bar.update()
                yield index, result

    def _stored(self, key: str) -> Arrays | None:
        assert self._cache
        with self._cache_errors():
            row = self._cache.execute("SELECT arrays FROM results WHERE key = ?", (key,)).fetchone()
        return dict(np.load(io.BytesIO(row[0]))) if row else None

    def _store(self, key: str, result: Arrays) -> None:
        assert self._cache
        packed = io.BytesIO()
        np.savez(packed, allow_pickle=False, **result)
        with self._cache_errors():
            self._cache.execute("INSERT OR REPLACE INTO results VALUES (?, ?)", (key, packed.getvalue()))

    @contextlib.contextmanager
    def _cache_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise DermwaveError(f"cannot use the cache {self._cache_path}: {error}") from error


def progress(title: str, total: int, done: int = 0) -> "tqdm[Any]":
    """A bar with the time left. In a log file it writes a line every half minute."""
    interval = 0.2 if sys.stderr.isatty() else 30
    return tqdm(
        desc=title, total=total, initial=done, smoothing=0, mininterval=interval, maxinterval=60, unit=""
    )


def _numbered(index: int, function: Callable[..., Arrays], arguments: tuple[Any, ...]) -> tuple[int, Arrays]:
    return index, function(*arguments)


def _connect(address: str) -> contextlib.AbstractContextManager[object]:
    try:
        from distributed import Client
    except ModuleNotFoundError as error:
        raise missing_extra("--scheduler", "dask", error) from error
    try:
        client = Client(address, timeout=10)
        client.wait_for_workers(1, timeout=60)
    except (OSError, ValueError) as error:
        raise DermwaveError(f"no Dask scheduler with workers at {address}: {error}") from error
    return client
