"""What every request goes through: who is let in, how its words are read, and how it is refused."""

import hashlib
import re
import secrets
import traceback
from dataclasses import asdict
from datetime import datetime
from types import TracebackType
from typing import Any, cast

from tornado.web import HTTPError, RequestHandler

from dermwave.errors import DermwaveError
from dermwave.model import Prediction
from dermwave.services.records.record import Label
from dermwave.services.web import words
from dermwave.services.web.clinic import Clinic

LOCAL_NAMES = ("127.0.0.1", "::1", "localhost")
ID = "[0-9a-f]{32}"
MAX_NAME_LENGTH = 200
_COOKIE, _COOKIE_DAYS = "dermwave", 400  # The longest that Chrome keeps one.
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class RefusalError(HTTPError):
    def __init__(self, status: int, why: str) -> None:
        super().__init__(status)
        self.why = why


class Handler(RequestHandler):
    is_page = False
    """Whether a person reads its refusals. Else a program does."""

    @property
    def clinic(self) -> Clinic:
        return cast(Clinic, self.settings["clinic"])

    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def compute_etag(self) -> None:
        """Nothing is cached."""

    async def prepare(self) -> None:
        """Turns away other web sites and, on a network, whoever lacks the token."""
        origin, token = self.request.headers.get("Origin"), self.settings["token"]
        if origin is not None and origin.partition("://")[2] != self.request.host:
            raise RefusalError(403, "other web sites may not use this service")
        if token:
            self._check_token(token)
        # A web site can point its own name at this machine, but it cannot take one of these.
        elif self.request.host_name.strip("[]") not in LOCAL_NAMES:
            raise RefusalError(403, "open this page as localhost")

    def _check_token(self, token: str) -> None:
        bearer = self.request.headers.get("Authorization", "").removeprefix("Bearer ")
        given = bearer or self.get_query_argument("token", "")
        proof = _digest(given) if given else self.get_cookie(_COOKIE) or ""
        if not secrets.compare_digest(proof.encode(), _digest(token).encode()):
            raise RefusalError(401, "open the link that `dermwave serve` printed, with its token")
        if self.is_page:
            is_https = self.request.protocol == "https"
            self.set_cookie(
                _COOKIE, proof, expires_days=_COOKIE_DAYS, httponly=True, samesite="Lax", secure=is_https
            )

    def id_argument(self, name: str) -> str:
        """A new one, if none is given."""
        given = self.get_argument(name, None) or new_id()
        if not re.fullmatch(ID, given):
            raise RefusalError(400, f"{name} must be 32 hex digits")
        return given

    def mole_argument(self) -> str:
        name = " ".join(self.get_argument("mole", "").split())
        if len(name) > MAX_NAME_LENGTH:
            raise RefusalError(400, f"the name is longer than {MAX_NAME_LENGTH} characters; shorten it")
        return name

    def label(self, upload_name: str) -> Label:
        """The time is the sender's, if it gives one: a Pi with no network does not know the date."""
        given = self.get_argument("time", None)
        try:
            time = datetime.fromisoformat(given) if given else datetime.now()
            time = time if time.tzinfo else time.astimezone()
        except (ValueError, OverflowError) as error:
            raise RefusalError(400, "time must be like 2027-01-31T09:30:00+01:00") from error
        own_id, mole_id = self.id_argument("id"), self.id_argument("mole_id")
        return Label(own_id, mole_id, self.mole_argument(), upload_name[:MAX_NAME_LENGTH], time)

    def get_template_namespace(self) -> dict[str, Any]:
        return {"words": words, "clinic": self.clinic, "MAX_NAME_LENGTH": MAX_NAME_LENGTH}

    def write_error(self, status_code: int, **details: Any) -> None:
        _, error, _ = details["exc_info"]
        self.finish(self.refusal(error))

    def refusal(self, error: BaseException) -> bytes | dict[str, Any]:
        """A page, or JSON in the shape of a prediction, so that a client has one kind of answer to read."""
        if isinstance(error, HTTPError):
            status, why = error.status_code, getattr(error, "why", str(error))
        elif isinstance(error, DermwaveError | OSError):
            status, why = 503, getattr(error, "strerror", None) or str(error)
        else:
            status, why = 500, "the Pi met a fault of its own; try again"
        self.set_status(status)
        if self.is_page:
            return self.render_string("refusal.html", status=status, why=why)
        return asdict(Prediction(None, "error", reason=why))

    def log_exception(
        self, typ: type[BaseException] | None, value: BaseException | None, tb: TracebackType | None
    ) -> None:
        """Only where it arose: the request's address and the error's text may hold a name."""
        if not isinstance(value, HTTPError | DermwaveError | OSError):
            traceback.print_exception(typ, RuntimeError(f"a request failed with {type(value).__name__}"), tb)


def new_id() -> str:
    return secrets.token_hex(16)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
