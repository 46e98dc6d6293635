import contextlib
import http.client
import io
import json
import os
import random
import re
import shutil
import socket
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from dermwave import DermwaveError
from dermwave.services.web.uploads import MAX_UPLOAD_BYTES

TOKEN = "a-token-for-the-tests"
FORM = {"Content-Type": "multipart/form-data; boundary=cut-here"}


def as_file(image, image_format="JPEG"):
    image.save(file := io.BytesIO(), image_format)
    return file.getvalue()


def as_form(**files):
    part = b'--cut-here\r\nContent-Disposition: form-data; name="photo"; filename="%s"\r\n\r\n%s\r\n'
    return b"".join(part % (name.encode(), content) for name, content in files.items()) + b"--cut-here--\r\n"


def send(link, body=None, path=None, headers=(), **options):
    """Its patience is well under the server's, so an answer that waits for a stalled sender never comes."""
    address = urlsplit(link)
    kind = http.client.HTTPSConnection if address.scheme == "https" else http.client.HTTPConnection
    with contextlib.closing(kind(address.netloc, timeout=30, **options)) as connection:
        path = path or f"/{'' if body is None else 'predict'}?{address.query}"
        connection.request("GET" if body is None else "POST", path, body, dict(headers))
        response = connection.getresponse()
        return response.status, response.read()


def answer(*request, **options):
    return json.loads(send(*request, **options)[1])


def connected(link):
    return socket.create_connection((urlsplit(link).hostname, urlsplit(link).port), timeout=30)


def peak_megabytes(server):
    return int(Path(f"/proc/{server.pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def test_the_answer_is_the_command_lines(served, mole, dermwave, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mole.save("mole.jpg")
    expected, link = json.loads(dermwave("predict", "mole.jpg", "--format", "jsonl")[1]), served()
    assert answer(link, as_form(**{"mole.jpg": as_file(mole)}), headers=FORM) == expected
    assert answer(link, as_file(mole), "/predict?name=mole.jpg") == expected
    assert answer(link, iter([as_file(mole)]), "/predict?name=mole.jpg&id=7") == expected
    assert answer(link, path="/moles")["cards"] == []


def test_the_score_is_rounded_to_agree_with_its_verdict(served, model, mole, monkeypatch):
    monkeypatch.setattr(type(model), "threshold", model.predict(as_file(mole)).score + 1e-9)
    explained = answer(served(), as_file(mole), "/predict?explain")
    assert (explained["verdict"], explained["picture"][:5]) == ("not_suspicious", "iVBOR")
    assert float(explained["score_text"]) < float(explained["threshold_text"])


def test_photos_are_kept_when_asked_and_under_our_own_names(served, model, mole, tmp_path):
    link, name = served(tmp_path / "kept"), "../../mole.html"
    kept, _ = (answer(link, as_form(**{name: photo}), headers=FORM) for photo in (as_file(mole), b"junk"))
    assert kept.items() >= {**asdict(model.predict(as_file(mole))), "image": name, "saved": True}.items()
    photo, log = sorted(path for path in tmp_path.rglob("*") if path.is_file())
    assert (photo.parent.name, photo.suffix, photo.read_bytes()) == ("kept", ".jpg", as_file(mole))
    assert json.loads(log.read_text())["image"] == photo.name


@pytest.mark.parametrize(
    ("token", "path", "headers", "status"),
    [
        (None, "/predict", {"Host": "localhost", "Origin": "http://localhost"}, 200),
        (None, "/predict", {"Origin": "http://other.example"}, 403),
        (None, "/predict", {"Host": "localhost", "Origin": "http://localhost:81"}, 403),
        (None, "/camera/preview", {"Origin": "null"}, 403),
        (None, "/predict", {"Host": "rebound.example", "Origin": "http://rebound.example"}, 403),
        (None, "/predict", {"Host": "[::1]:8000"}, 200),
        (None, "/predict", {"Host": "["}, 403),
        (TOKEN, "/predict", {}, 401),
        (TOKEN, "/photos", {"Cookie": "dermwave=wrong"}, 401),
        (TOKEN, "/camera/preview?token=%C3%A9", {}, 401),
        (TOKEN, f"/predict?token={TOKEN}", {"Host": "pi.example"}, 200),
        (TOKEN, "/predict", {"Authorization": f"Bearer {TOKEN}"}, 200),
        (TOKEN, f"/predict?token={TOKEN}", {"Origin": "http://other.example"}, 403),
        (None, "/photos?id=../x", {}, 400),
        (None, "/photos?time=today", {}, 400),
        (None, f"/photos?mole={'x' * 201}", {}, 400),
    ],
)
def test_who_is_let_in(served, token, path, headers, status):
    got, body = send(served(token=token, camera=lambda: None), b"junk", path, headers)
    assert got == status
    assert json.loads(body).keys() >= {"image", "verdict", "score", "reason"}


def test_no_record_is_shown_without_the_token(served):
    link, some_id = served(token=TOKEN), "0" * 32
    for path in ("/moles", "/records.csv", f"/photos/{some_id}/view", f"/moles/{some_id}/referral"):
        assert send(link, path=path)[0] == 401


def test_a_form_holds_one_photo(served):
    link = served()
    for form in (as_form(a=b"1", b=b"2"), as_form(), b"junk"):
        assert send(link, form, headers=FORM)[0] == 400


def test_what_is_too_large_is_refused_in_flat_memory(serving):
    start = b"POST /predict HTTP/1.1\r\nHost: localhost\r\n"
    with serving() as (link, server):
        before = peak_megabytes(server)
        assert "limit of 32 MB" in answer(link, bytes(MAX_UPLOAD_BYTES))["reason"]
        for head, megabytes in [
            (b"Transfer-Encoding: chunked\r\n\r\n%x\r\n" % (300 << 20), 300),
            (b"Content-Length: 9999999999\r\n\r\n", 0),
            (b"Content-Length: 9999999999\r\nExpect: 100-continue\r\n\r\n", 0),
        ]:
            with connected(link) as sender:
                for part in (start + head, *[bytes(1 << 20)] * megabytes):
                    sender.sendall(part)
                assert sender.recv(12) == b"HTTP/1.1 413"
        assert peak_megabytes(server) < before + 50


@pytest.mark.parametrize("size", [1000, MAX_UPLOAD_BYTES - 1])
def test_stalled_uploads_hold_up_no_verdict(served, jpegs, size):
    link = served()
    with contextlib.ExitStack() as stalled:
        for _ in range(16):
            head = b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\nhalf" % size
            stalled.enter_context(connected(link)).sendall(head)
        assert answer(link, jpegs["suspicious"])["verdict"] == "suspicious"


def test_uploads_that_do_not_fit_together_take_turns(served, jpegs):
    link, padded = served(), jpegs["suspicious"] + b"\1" * (25 << 20)
    with ThreadPoolExecutor(5) as clients:
        assert set(clients.map(lambda _: answer(link, padded)["verdict"], range(5))) == {"suspicious"}


def test_uploads_go_on_while_the_camera_stalls(served, jpegs):
    stalled, given_up = threading.Event(), threading.Event()

    def camera():
        stalled.set()
        given_up.wait(60)
        raise DermwaveError("check its cable")

    link = served(camera=camera)
    with ThreadPoolExecutor(1) as phone:
        capture = phone.submit(send, link, b"", "/camera")
        stalled.wait(60)
        assert answer(link, jpegs["suspicious"])["verdict"] == "suspicious"
        given_up.set()
        status, body = capture.result()
    assert (status, json.loads(body)["reason"]) == (503, "check its cable")


def test_without_save_nothing_is_written_or_logged(serving, jpegs, tmp_path):
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    trace = ["strace", "-Dfo", tmp_path / "calls", "--seccomp-bpf", "-e", "openat,mkdir,mkdirat"]
    with serving(within=trace, stderr=subprocess.PIPE) as (link, server):
        sent = answer(link, as_form(a=jpegs["suspicious"] + b"\1" * (2 << 20)), "/photos?mole=Secret", FORM)
        paths = [f"/photos/{sent['id']}/{kind}" for kind in ("view", "outline", "explanation")]
        paths += [f"/moles/{sent['mole_id']}/referral", "/records.csv", "/moles?q=Secret"]
        assert {send(link, path=path)[0] for path in paths} == {200}
        assert [send(link, path=path)[0] for path in ("/Secret", "/moles?q=Secret%ff")] == [404, 400]
        server.terminate()
        assert server.communicate() == ("", "")
    writes = re.findall(r".*(?:O_WRONLY|O_RDWR|mkdir).*", (tmp_path / "calls").read_text())
    assert [call for call in writes if "__pycache__" not in call and '"/dev/' not in call] == []


def test_20_kills_during_saves_lose_no_record_that_was_shown_as_saved(serving, jpegs, tmp_path):
    chance, saved = random.Random(0), set()
    for _ in range(20):
        with serving("--save", tmp_path) as (link, server):
            saved.add(answer(link, jpegs["suspicious"], "/photos")["id"])
            threading.Timer(chance.uniform(0, 0.03), server.kill).start()
            with contextlib.suppress(OSError, http.client.HTTPException):
                while (sent := answer(link, jpegs["suspicious"], "/photos"))["saved"]:
                    saved.add(sent["id"])
    with serving("--save", tmp_path) as (link, _):
        listed = send(link, path="/records.csv")[1].decode()
    records = list(map(json.loads, (tmp_path / "dermwave-records.jsonl").read_text().splitlines()))
    assert saved <= {record["id"] for record in records if record["id"] in listed}
    assert {path.name for path in tmp_path.iterdir()} == {
        "dermwave-records.jsonl",
        *(r["image"] for r in records),
    }
    assert {(tmp_path / record["image"]).read_bytes() for record in records} == {jpegs["suspicious"]}


def test_the_qr_code_waits_for_the_network(serving):
    offline = ["unshare", "--map-root-user", "--net"]
    if not shutil.which("ip") or subprocess.run([*offline, "true"], capture_output=True).returncode:
        pytest.skip("needs iproute2, and the right to make a network namespace")
    script = 'ip link set lo up; exec 3<&0; (read _ <&3; ip address add 192.0.2.7/24 dev lo) & exec "$@"'
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with serving("--host", "0.0.0.0", within=[*offline, "sh", "-c", script, "sh"], **pipes) as (link, server):
        assert link.startswith("http://127.0.0.1:")
        assert "No phone can reach" in server.stderr.readline()
        os.write(server.stdin.fileno(), b"\n")
        assert server.stdout.readline().startswith("http://192.0.2.7:")
        assert "█" in server.stderr.readline()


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
        with connected(link):  # It never shakes hands.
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
            return peak_megabytes(server)

        early, late = peak_after(400), peak_after(1600)
    print(f"peak memory: {early:.0f} MB after 400 uploads, {late:.0f} MB after 2,000")
    assert late < min(120, early + 5)
