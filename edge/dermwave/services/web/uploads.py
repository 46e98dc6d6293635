"""Receives photos, in bounded memory and with no sender able to hold up another."""

import asyncio
import contextlib
import io
import json
import sys
import time
from typing import cast

from tornado.http1connection import HTTP1Connection
from tornado.httputil import HTTPFile, HTTPInputError, parse_body_arguments
from tornado.web import HTTPError, stream_request_body

from dermwave.services.web.handler import Handler, RefusalError

MAX_UPLOAD_BYTES = 32 << 20
ROOM_BYTES = 2 * MAX_UPLOAD_BYTES
"""For all uploads together."""
# An upload that takes longer than this for so much has stalled. That matters only if another needs its room.
_STALL_SECONDS, _STALL_BYTES = 1.0, 32 << 10
_TOO_LARGE = f"the upload is larger than the limit of {MAX_UPLOAD_BYTES >> 20} MB"


class Room:
    """The memory that uploads share. One is read only once there is room for all of it."""

    def __init__(self) -> None:
        self._taken: dict[Upload, int] = {}
        self._waiting: list[Upload] = []

    async def enter(self, upload: "Upload", size: int) -> None:
        self._waiting.append(upload)
        while sum(self._taken.values()) + size > ROOM_BYTES:
            slowest = max(self._taken, key=Upload.stalled_seconds)
            # Those who have waited longer may well have stalled too, so the room goes to the newest.
            if upload is self._waiting[-1] and slowest.stalled_seconds() > _STALL_SECONDS:
                slowest.cut_off()
            else:
                await asyncio.sleep(0.05)
        self._waiting.remove(upload)
        self._taken[upload] = size

    def leave(self, upload: "Upload") -> None:
        self._taken.pop(upload, None)


@stream_request_body
class Upload(Handler):
    """A POST of one photo, as the body or as a form's file."""

    def initialize(self) -> None:
        self._room: Room = self.settings["room"]
        self._connection = cast(HTTP1Connection, self.request.connection)
        self._body = io.BytesIO()
        self._progressed = 0.0
        self._is_whole = False

    async def judge(self, name: str, photo: bytes) -> None:
        raise NotImplementedError

    async def prepare(self) -> None:
        self._connection.set_max_body_size(sys.maxsize)  # Tornado's own refusal gives no reason.
        declared = self.request.headers.get("Content-Length", "")
        size = int(declared) if declared.isdecimal() else MAX_UPLOAD_BYTES - 1
        try:
            await super().prepare()
            if size >= MAX_UPLOAD_BYTES:
                raise RefusalError(413, _TOO_LARGE)
        except HTTPError as error:
            if "Expect" in self.request.headers:  # The sender waits to hear this first.
                raise
            return self._refuse(error)
        await self._room.enter(self, size)
        self._progressed = time.monotonic()

    def data_received(self, chunk: bytes) -> None:
        if self._body.closed:
            return
        before = self._body.tell()
        if before + len(chunk) >= MAX_UPLOAD_BYTES:
            return self._refuse(RefusalError(413, _TOO_LARGE))
        self._body.write(chunk)
        if self._body.tell() // _STALL_BYTES > before // _STALL_BYTES:
            self._progressed = time.monotonic()

    async def post(self) -> None:
        if not self._body.closed:
            self._is_whole = True
            await self.judge(*await self.clinic.in_turn(self._unpack))

    def stalled_seconds(self) -> float:
        return 0 if self._is_whole else time.monotonic() - self._progressed

    def cut_off(self) -> None:
        self._release()
        self._connection.close()

    def on_connection_close(self) -> None:
        super().on_connection_close()
        if not self._is_whole:  # Else it is still to be judged.
            self._release()

    def on_finish(self) -> None:
        self._release()

    def _release(self) -> None:
        self._body.close()
        self._room.leave(self)

    def _refuse(self, error: HTTPError) -> None:
        """Answers at once but reads on, as most senders look for an answer only when all is sent."""
        self._release()
        answer = json.dumps(self.refusal(error))
        self.set_header("Content-Type", "application/json")
        self.set_header("Content-Length", len(answer))
        self.write(answer)
        self.flush()

    def _unpack(self) -> tuple[str, bytes]:
        content_type = self.request.headers.get("Content-Type", "")
        with self._body:
            body = self._body.getvalue()
        if not content_type.startswith("multipart/form-data"):
            return self.get_argument("name", "upload", strip=False), body
        form: dict[str, list[HTTPFile]] = {}
        with contextlib.suppress(HTTPInputError):
            parse_body_arguments(content_type, body, {}, form)
        files = [file for field in form.values() for file in field]
        if len(files) != 1:
            raise RefusalError(400, f"send one photo at a time, not {len(files)}")
        return files[0].filename, files[0].body
