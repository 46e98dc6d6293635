import http.client
import io
import json
import shutil
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from dermwave.services.web import MAX_UPLOAD_BYTES, create_app

TOKEN = "a-token-for-the-tests"


def as_file(image, image_format="JPEG"):
    image.save(file := io.BytesIO(), image_format)
    return file.getvalue()


def send(link, body=None, **options):
    address = urlsplit(link)
    kind = http.client.HTTPSConnection if address.scheme == "https" else http.client.HTTPConnection
    connection = kind(address.netloc, timeout=60, **options)
    try:
        connection.request(
            "GET" if body is None else "POST", f"/{'' if body is None else 'predict'}?{address.query}", body
        )
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def test_the_answer_is_the_command_lines(model, mole, dermwave, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mole.save("mole.jpg")
    expected, client = (
        json.loads(dermwave("predict", "mole.jpg", "--format", "jsonl")[1]),
        create_app(model).test_client(),
    )
    assert client.post("/predict", data={"photo": (io.BytesIO(as_file(mole)), "mole.jpg")}).json == expected
    assert client.post("/predict?name=mole.jpg", data=as_file(mole)).json == expected
    assert [path.name for path in tmp_path.iterdir()] == ["mole.jpg"]


def test_the_pages_score_is_rounded_to_agree_with_its_verdict(model, mole, monkeypatch):
    score = model.predict(as_file(mole)).score
    monkeypatch.setattr(type(model), "threshold", score + 1e-9)
    answer = create_app(model).test_client().post("/predict?explain", data=as_file(mole)).json
    assert answer["verdict"] == "not_suspicious"
    assert float(answer["score_text"]) < float(answer["threshold_text"])


def test_photos_are_kept_when_asked_and_under_our_own_names(model, mole, tmp_path):
    client = create_app(model, keep=tmp_path / "kept").test_client()
    for content in (as_file(mole), b"junk"):
        client.post("/predict", data={"photo": (io.BytesIO(content), "../../mole.html")})
    (kept,) = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert (kept.parent.name, kept.suffix, kept.read_bytes()) == ("kept", ".jpg", as_file(mole))


@pytest.mark.parametrize(
    ("token", "path", "headers", "status"),
    [
        (None, "/predict", {"Origin": "http://localhost"}, 200),
        (None, "/predict", {"Origin": "http://other.example"}, 403),
        (None, "/predict", {"Origin": "http://localhost:81"}, 403),
        (None, "/camera/preview", {"Origin": "null"}, 403),
        (None, "/predict", {"Host": "rebound.example", "Origin": "http://rebound.example"}, 403),
        (TOKEN, "/predict", {}, 401),
        (TOKEN, "/camera/preview?token=é", {}, 401),
        (TOKEN, f"/predict?token={TOKEN}", {"Host": "pi.example"}, 200),
        (TOKEN, "/predict", {"Authorization": f"Bearer {TOKEN}"}, 200),
        (TOKEN, f"/predict?token={TOKEN}", {"Origin": "http://other.example"}, 403),
    ],
)
def test_who_is_let_in(model, token, path, headers, status):
    assert (
        create_app(model, token, camera=lambda: None).test_client().post(path, headers=headers).status_code
        == status
    )


def test_uploads_are_bounded(model):
    client = create_app(model).test_client()
    response = client.post("/predict", data=bytes(MAX_UPLOAD_BYTES + 1))
    assert (response.status_code, response.json["verdict"]) == (413, "error")
    assert (
        client.post("/predict", data={"a": (io.BytesIO(b"1"), "a"), "b": (io.BytesIO(b"2"), "b")}).status_code
        == 400
    )


def test_any_other_address_needs_a_token_that_outlives_the_server(serving):
    tokens = []
    for _ in range(2):
        with serving("--host", "127.0.0.2") as (link, _):
            assert (send(link)[0], send(link.partition("?")[0])[0]) == (200, 401)
            tokens.append(link.partition("token=")[2])
    assert tokens == [serving.token_file.read_text()] * 2
    assert serving.token_file.stat().st_mode & 0o077 == 0


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_https(serving, tmp_path):
    request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test"
    request += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(request.split(), cwd=tmp_path, check=True, capture_output=True)
    with serving("--cert", tmp_path / "cert", "--key", tmp_path / "key") as (link, _):
        assert link.startswith("https://127.0.0.1:")
        assert send(link, context=ssl.create_default_context(cafile=tmp_path / "cert"))[0] == 200


def test_8_clients_send_2000_uploads_and_memory_stays_flat(serving, model, mole):
    good = as_file(mole)
    uploads = [
        good,
        as_file(mole.rotate(30, fillcolor="tan"), "PNG"),
        as_file(mole.convert("L")),
        good[:6000],
        b"junk",
        b"",
        good + b"\0",
        as_file(mole.resize((4000, 3000))),
    ]
    expected = [{**asdict(model.predict(upload)), "image": "upload"} for upload in uploads]
    assert {answer["verdict"] for answer in expected} >= {"suspicious", "unusable", "error"}

    with serving() as (link, server), ThreadPoolExecutor(8) as clients:

        def peak_after(count):
            answers = clients.map(lambda n: json.loads(send(link, uploads[n % 8])[1]), range(count))
            assert list(answers) == expected * (count // 8)
            status = Path(f"/proc/{server.pid}/status").read_text()
            return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6

        early, late = peak_after(400), peak_after(1600)
    print(f"peak memory: {early:.0f} MB after 400 uploads, {late:.0f} MB after 2,000")
    assert late < min(120, early + 5)
