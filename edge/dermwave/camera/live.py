"""Keeps a camera usable through stalls, faults and pulled cables."""

import contextlib
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dermwave.errors import DermwaveError

FRAME_SECONDS = 2
"""How long a driver waits for a frame."""
ANSWER_SECONDS = 6.0
"""How long a caller waits, even if the driver hangs. It leaves time to reconnect once."""
IDLE_SECONDS = 60.0
"""After this long unused, the camera is left to cool and to other programs."""

Pixels: TypeAlias = NDArray[np.uint8]
Camera: TypeAlias = Callable[[], Pixels]
"""Returns a fresh frame, as RGB."""


class Shot(NamedTuple):
    pixels: Pixels
    is_adjusting: bool = False
    """The camera is still focusing or waking, however steady the picture looks."""


Shutter: TypeAlias = Callable[[], Shot]


class LiveCamera:
    """A Camera for any number of threads. A call that fails raises DermwaveError, and the next tries anew.

    One thread of its own touches the device, as a call into a driver cannot be interrupted.
    """

    def __init__(
        self, connect: Callable[[], contextlib.AbstractContextManager[Shutter]], advice: str
    ) -> None:
        self._connect, self._advice = connect, advice
        self._connection = contextlib.ExitStack()
        self._shutter: Shutter | None = None
        self._requests: queue.SimpleQueue[Future[Shot] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="camera", daemon=True)
        self._thread.start()

    def __call__(self) -> Pixels:
        return self.shoot().pixels

    def shoot(self) -> Shot:
        if not self._thread.is_alive():
            raise DermwaveError("the camera has been closed; open it again")
        request: Future[Shot] = Future()
        self._requests.put(request)
        try:
            return request.result(ANSWER_SECONDS)
        except DermwaveError:
            raise
        except TimeoutError as error:
            request.cancel()
            raise DermwaveError(f"the camera gives no picture; {self._advice}") from error
        except Exception as error:  # The drivers' errors share no narrower base.
            raise DermwaveError(f"the camera failed ({error}); {self._advice}") from error

    def close(self) -> None:
        self._requests.put(None)
        self._thread.join(ANSWER_SECONDS)

    def _serve(self) -> None:
        while request := self._next_request():
            if request.set_running_or_notify_cancel():
                try:
                    request.set_result(self._capture())
                except Exception as error:
                    self._disconnect()
                    request.set_exception(error)
        self._disconnect()

    def _next_request(self) -> Future[Shot] | None:
        with contextlib.suppress(queue.Empty):
            return self._requests.get(timeout=IDLE_SECONDS)
        self._disconnect()
        return self._requests.get()

    def _capture(self) -> Shot:
        if self._shutter:
            with contextlib.suppress(Exception):  # It may have been unplugged and put back since.
                return self._shutter()
            self._disconnect()
        self._shutter = self._connection.enter_context(self._connect())
        return self._shutter()

    def _disconnect(self) -> None:
        self._shutter = None
        with contextlib.suppress(Exception):  # A device that has gone may not close cleanly.
            self._connection.close()
