"""The page for a phone, and `POST /predict`."""

import base64
import io
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

import numpy as np
from flask import Flask, Request, Response, abort, jsonify, render_template, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from dermwave.camera import Camera, judge_view
from dermwave.errors import DermwaveError
from dermwave.imaging.decode import open_image
from dermwave.imaging.encode import encode
from dermwave.imaging.frame import Photo
from dermwave.model import Model, Prediction
from dermwave.model.explanation import explain
from dermwave.model.rounding import score_text, threshold_text
from dermwave.services.files import dated_name, write_atomically

MAX_UPLOAD_BYTES = 32 << 20
_PREVIEW_WIDTH = 600
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _InMemoryRequest(Request):
    def _get_file_stream(self, *_: Any, **__: Any) -> IO[bytes]:
        return io.BytesIO()  # By default a large upload would touch the disk.


def create_app(
    model: Model, token: str | None = None, camera: Camera | None = None, keep: Path | None = None
) -> Flask:
    """With no token it answers only to this machine's own names. `keep` is a folder for the photos."""
    app = Flask(__name__, template_folder="static")
    app.request_class = _InMemoryRequest
    app.config["MAX_CONTENT_LENGTH"] = MAX_UPLOAD_BYTES
    # One photo at a time, always on the same thread, keeps memory small and flat.
    worker = ThreadPoolExecutor(1)

    def in_turn(work: Callable[..., Any], *arguments: Any) -> Any:
        return worker.submit(work, *arguments).result()

    def judge(photo: Photo, name: str, with_picture: bool) -> dict[str, Any]:
        explainable = with_picture and model.metadata.feature_set.trait_of
        prediction, picture = explain(model, photo) if explainable else (model.predict(photo), None)
        if keep and prediction.verdict != "error":
            _keep(photo, keep)
        answer = {**asdict(prediction), "image": name}
        if with_picture:
            answer |= {
                "threshold": model.threshold,
                "picture": picture and base64.b64encode(picture).decode(),
            }
            if prediction.score is not None:
                answer["score_text"] = score_text(prediction.score, model.threshold)
                answer["threshold_text"] = threshold_text(model.threshold)
        return answer

    @app.get("/")
    def page() -> str:
        return render_template("index.html", has_camera=camera is not None, keeps_photos=keep is not None)

    @app.post("/predict")
    def predict() -> Response:
        name, content = _upload()
        return jsonify(in_turn(judge, content, name, "explain" in request.args))

    if camera:

        @app.post("/camera")
        def judge_camera() -> Response:
            _, frame = in_turn(judge_view, model, camera)
            return jsonify(in_turn(judge, frame, "camera", "explain" in request.args))

        @app.post("/camera/preview")
        def preview() -> Response:
            frame = in_turn(camera)
            step = max(1, frame.shape[1] // _PREVIEW_WIDTH)
            return Response(encode(frame[::step, ::step], "JPEG"), mimetype="image/jpeg")

    app.before_request(lambda: _admit(token))
    app.after_request(_with_headers)
    app.register_error_handler(HTTPException, _refusal)
    app.register_error_handler(DermwaveError, _refusal)
    return app


def _admit(token: str | None) -> None:
    """Turns away other web sites and, on a network, whoever lacks the token."""
    if "Origin" in request.headers and request.headers["Origin"].partition("://")[2] != request.host:
        abort(403, "other web sites may not use this service")
    if token is None:
        # A web site can point its own name at this machine, but it cannot take one of these.
        if urlsplit(f"//{request.host}").hostname not in ("127.0.0.1", "::1", "localhost"):
            abort(403, "open this page as localhost")
    elif request.endpoint != "static":
        given = request.headers.get("Authorization", "").removeprefix("Bearer ") or request.args.get(
            "token", ""
        )
        if not secrets.compare_digest(given.encode(), token.encode()):
            abort(401, "open the link that `dermwave serve` printed, with its token")


def _upload() -> tuple[str, bytes]:
    if request.mimetype != "multipart/form-data":
        content = request.get_data()
        if len(content) >= MAX_UPLOAD_BYTES:  # A chunked upload is cut off at the limit, in silence.
            raise RequestEntityTooLarge
        return request.args.get("name", "upload"), content
    files = [file for _, file in request.files.items(multi=True)]
    if len(files) != 1:
        abort(400, f"send one photo at a time, not {len(files)}")
    return files[0].filename or "upload", files[0].read()


def _keep(photo: Photo, folder: Path) -> None:
    """Under a name of our own, as an upload's name is the sender's to choose."""
    if isinstance(photo, bytes):
        with open_image(photo) as image:
            suffix = {"JPEG": "jpg", "HEIF": "heic"}.get(str(image.format), str(image.format).lower())
        write_atomically(folder / dated_name(f".{suffix}"), photo)
    else:
        write_atomically(folder / dated_name(".png"), encode(np.asarray(photo), "PNG"))


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _refusal(error: HTTPException | DermwaveError) -> tuple[Response, int]:
    """In the shape of a prediction, so that a client has one kind of answer to read."""
    reason, status = (
        (error.description, error.code or 500) if isinstance(error, HTTPException) else (str(error), 503)
    )
    if status == 413:
        reason = f"the upload is larger than the limit of {MAX_UPLOAD_BYTES >> 20} MB"
    return jsonify(asdict(Prediction(None, "error", reason=reason))), status
