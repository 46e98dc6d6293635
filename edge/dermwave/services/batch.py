"""Many photos on all cores, in order, in bounded memory."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

from dermwave.errors import DermwaveError
from dermwave.model import Prediction

Judge: TypeAlias = Callable[[Path], Prediction]

_PHOTOS_PER_TASK = 8
_worker_judge: Judge


def predict_all(judge: Judge, photos: Sequence[Path], jobs: int | None = None) -> Iterator[Prediction]:
    """Yields `judge(photo)` for each photo, where `judge` is `model.predict` or wraps it."""
    jobs = min(jobs or _usable_cores(), len(photos) // _PHOTOS_PER_TASK)
    if jobs < 2 or not hasattr(os, "fork"):
        yield from map(judge, photos)
        return

    # Imported here, so that judging one photo does not pay for it.
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
    from multiprocessing import get_context

    # Forked workers share the libraries and the model, which a Pi has no memory to load four times.
    with ProcessPoolExecutor(jobs, get_context("fork"), _start_worker, (judge,)) as pool:
        pending: deque[Future[list[Prediction]]] = deque()
        try:
            for start in range(0, len(photos), _PHOTOS_PER_TASK):
                pending.append(pool.submit(_judge_in_worker, photos[start : start + _PHOTOS_PER_TASK]))
                if len(pending) > 4 * jobs:
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        except BrokenExecutor as error:
            raise DermwaveError("a worker was killed, probably for lack of memory; try --jobs 1") from error
        finally:
            pool.shutdown(cancel_futures=True)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker(judge: Judge) -> None:
    global _worker_judge
    _worker_judge = judge
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A parent that is killed cannot stop its workers, which would wait for its next task for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _judge_in_worker(photos: Sequence[Path]) -> list[Prediction]:
    return [_worker_judge(photo) for photo in photos]
