"""What stands behind the page: the model, the register, the camera, and the threads that they run on."""

import asyncio
import hashlib
import secrets
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from dermwave.camera import Camera, judge_view
from dermwave.errors import DermwaveError
from dermwave.imaging.encode import encode
from dermwave.model import Model, Prediction
from dermwave.model.explanation import explain
from dermwave.services.records.record import Label, Record
from dermwave.services.records.register import Register
from dermwave.services.web import pictures

T = TypeVar("T")

HELD_BYTES = 24 << 20
"""For the latest photos that are not saved, and as much again for the views of all the latest."""
_PREVIEW_WIDTH = 600


class Clinic:
    """Its plain methods, and the register's, are called through `in_turn`."""

    def __init__(self, model: Model, register: Register, camera: Camera | None = None) -> None:
        self.model, self.register, self.camera = model, register, camera
        self.run = secrets.token_hex(8)
        """Tells a page that the server has restarted, and lost what was only in memory."""
        # One photo at a time, always on the same thread, keeps memory small and flat.
        self._worker = ThreadPoolExecutor(1)
        self._camera_workers = ThreadPoolExecutor(2)  # A capture does not wait for a preview.
        self._drawing = asyncio.Lock()
        self._photos: dict[str, bytes] = {}
        self._views: dict[str, bytes] = {}

    async def in_turn(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.wrap_future(self._worker.submit(work, *arguments))

    async def drawn(self, draw: Callable[[Record], bytes], record: Record) -> bytes:
        """Pictures queue apart, so that a verdict waits for one of them at most."""
        async with self._drawing:
            return await self.in_turn(draw, record)

    async def preview(self, camera: Camera) -> bytes:
        def look() -> bytes:
            frame = camera()
            step = max(1, frame.shape[1] // _PREVIEW_WIDTH)
            return encode(frame[::step, ::step], "JPEG", quality=80)

        return await asyncio.wrap_future(self._camera_workers.submit(look))

    async def capture(self, camera: Camera, label: Label) -> Record:
        def take() -> tuple[bytes, Prediction]:
            prediction, frame = judge_view(self.model, camera)
            return encode(frame, "PNG"), prediction

        photo, prediction = await asyncio.wrap_future(self._camera_workers.submit(take))
        return await self.in_turn(self.add, label, photo, prediction)

    def add(self, label: Label, photo: bytes, prediction: Prediction | None = None) -> Record:
        """A photo that is sent again keeps its record, and gets another chance to be saved."""
        if known := self.register.records.get(label.id):
            if known.sha256 != hashlib.sha256(photo).hexdigest():
                raise DermwaveError("another photo has this id already")
            record = self.register.save(known, photo)
        else:
            record = self.register.add(
                label, photo, prediction or self.model.predict(photo), self.model.threshold
            )
        self._photos.pop(label.id, None)
        if not record.is_saved and record.prediction.verdict != "error":
            self._photos[label.id] = photo
            for old_id, old_photo in _trim(self._photos).items():
                if old_id not in self._views:
                    self._hold_view(old_id, old_photo)
        return record

    def save_again(self, record: Record) -> Record:
        if record.is_saved:
            return record
        if record.label.id not in self._photos:
            raise DermwaveError("the Pi no longer has this photo; save it from the phone that sent it")
        return self.add(record.label, self._photos[record.label.id])

    def delete(self, records: Collection[Record]) -> None:
        for record in records:
            self._photos.pop(record.label.id, None)
            self._views.pop(record.label.id, None)
        self.register.delete(records)

    def view(self, record: Record) -> bytes:
        if record.label.id not in self._views:
            self._hold_view(record.label.id, self._photo(record))
        return self._views[record.label.id]

    def outlined(self, record: Record) -> bytes:
        try:
            photo = self._photo(record)
        except DermwaveError:
            photo = self.view(record)
        return pictures.outlined(self.model, photo)

    def explanation(self, record: Record) -> bytes:
        if record.prediction.model != self.model.id:
            raise DermwaveError("another model judged this photo, so this one cannot explain its score")
        photo = self._photo(record)
        _, picture = explain(self.model, photo.read_bytes() if isinstance(photo, Path) else photo)
        if not picture:
            raise DermwaveError("this photo has no score to explain")
        return picture

    def _photo(self, record: Record) -> Path | bytes:
        photo = (
            self.register.folder().photo_of(record) if record.is_saved else self._photos.get(record.label.id)
        )
        if not photo:
            raise DermwaveError("the Pi no longer has the whole photo; take or choose it again")
        return photo

    def _hold_view(self, record_id: str, photo: Path | bytes) -> None:
        self._views[record_id] = pictures.view(photo)
        _trim(self._views)


def _trim(held: dict[str, bytes]) -> dict[str, bytes]:
    """Takes out the oldest until the rest fit, and returns them."""
    taken = {}
    while sum(map(len, held.values())) > HELD_BYTES:
        oldest = next(iter(held))
        taken[oldest] = held.pop(oldest)
    return taken
