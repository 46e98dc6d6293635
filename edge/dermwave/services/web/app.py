"""The server: its addresses and its limits."""

import logging
import ssl
from pathlib import Path
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.web import Application, StaticFileHandler

from dermwave.services.web import judging, listing
from dermwave.services.web.clinic import Clinic
from dermwave.services.web.handler import ID, Handler, RefusalError
from dermwave.services.web.uploads import Room

_IDLE_SECONDS, _UPLOAD_SECONDS = 60, 600


class _Static(StaticFileHandler):
    def set_extra_headers(self, path: str) -> None:
        self.set_header("Cache-Control", "no-cache")  # Or a phone would run old scripts after an upgrade.


class _Unknown(Handler):
    async def prepare(self) -> None:
        self.is_page = self.request.method == "GET"
        await super().prepare()
        raise RefusalError(404, "there is nothing at this address")


def create_server(clinic: Clinic, token: str | None = None, tls: ssl.SSLContext | None = None) -> HTTPServer:
    """With no token it answers only to this machine's own names."""
    routes: list[Any] = [
        ("/", listing.Page),
        ("/predict", judging.Predict),
        ("/photos", judging.Photos),
        (f"/photos/({ID})", listing.OnePhoto),
        (f"/photos/({ID})/(view|outline|explanation)", listing.Picture),
        ("/moles", listing.Moles),
        (f"/moles/({ID})", listing.OneMole),
        (f"/moles/({ID})/referral", listing.Referral),
        (r"/records\.csv", listing.Table),
    ]
    if clinic.camera:
        routes.append(("/camera", judging.Capture, {"camera": clinic.camera}))
        routes.append(("/camera/preview", judging.Preview, {"camera": clinic.camera}))
    # Tornado logs requests' addresses, which hold names and the token, and a log ends up on the disk.
    logging.getLogger("tornado.access").disabled = logging.getLogger("tornado.general").disabled = True
    app = Application(
        routes,
        default_handler_class=_Unknown,
        static_path=Path(__file__).with_name("static").as_posix(),
        static_handler_class=_Static,
        template_path=Path(__file__).with_name("templates").as_posix(),
        clinic=clinic,
        token=token,
        room=Room(),
    )
    return HTTPServer(
        app,
        ssl_options=tls,
        max_body_size=16 << 10,  # An upload sets its own limit.
        max_buffer_size=1 << 20,
        idle_connection_timeout=_IDLE_SECONDS,
        body_timeout=_UPLOAD_SECONDS,
    )
