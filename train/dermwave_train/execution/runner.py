"""Runs tasks on all cores or a Dask cluster, shows progress, and never does a task twice."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

import joblib
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from dermwave.cli import missing_extra
from dermwave.errors import DermwaveError
from dermwave_train.execution.cache import Cache

Task = TypeVar("Task")
Result = TypeVar("Result")


class TaskRunner:
    """Use it in a `with` block. With a `cache`, results must be Arrays, and are kept as they arrive."""

    def __init__(
        self, cache: Path | None = None, jobs: int | None = None, scheduler: str | None = None
    ) -> None:
        self._cache_path, self.jobs, self._scheduler = cache, jobs, scheduler
        self._resources = contextlib.ExitStack()
        self._cache: Cache | None = None

    def __enter__(self) -> "TaskRunner":
        if self._scheduler:
            self._resources.enter_context(_connect(self._scheduler))
        if self._cache_path:
            self._cache = self._resources.enter_context(contextlib.closing(Cache(self._cache_path)))
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def map(
        self,
        title: str,
        function: Callable[..., Result],
        tasks: Sequence[Task],
        arguments: Callable[[Task], tuple[Any, ...]],
        identity: Callable[[Task], object] | None = None,
        reads_photos: bool = False,
    ) -> Iterator[tuple[int, Result]]:
        """Yields `function(*arguments(task))` with the task's index, in any order.

        Arguments are made only as they are needed. A result is known by the content of
        `identity(task)`, by default the arguments. Tasks that read photos stay on this machine.
        """
        keys, missing = {}, []
        for index, task in enumerate(tasks):
            if self._cache:
                keys[index] = self._cache.key(function, (identity or arguments)(task))
            if self._cache and (stored := self._cache.get(keys[index])):
                yield index, cast(Result, stored)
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
            parallel = joblib.Parallel(-1 if on_cluster else self.jobs or -1, return_as="generator_unordered")
            calls = (joblib.delayed(_numbered)(index, function, arguments(tasks[index])) for index in missing)
            for index, result in parallel(calls) if missing else ():
                if self._cache:
                    self._cache.put(keys[index], result)
                bar.update()
                yield index, result


def progress(title: str, total: int, done: int = 0) -> "tqdm[Any]":
    """A bar with the time left. In a log file it writes a line every half minute."""
    interval = 0.2 if sys.stderr.isatty() else 30
    return tqdm(
        desc=title, total=total, initial=done, smoothing=0, mininterval=interval, maxinterval=60, unit=""
    )


def _numbered(index: int, function: Callable[..., Result], arguments: tuple[Any, ...]) -> tuple[int, Result]:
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
