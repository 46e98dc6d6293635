"""What a clinic waits for on the page: python -m dermwave_bench.experiments.serving PHOTO

It needs the extra [dev] and chromium. The photo is enlarged to a phone's 12 megapixels.
"""

import contextlib
import io
import json
import shutil
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from PIL import Image
from playwright.sync_api import sync_playwright

from dermwave.services.records.folder import LOG_NAME
from dermwave.services.web.uploads import MAX_UPLOAD_BYTES
from dermwave_bench.experiments.commands import ask, serving

RECORDS, STALLED = 10_000, 16


@contextlib.contextmanager
def _timed(what: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    print(f"{what:<50}{time.perf_counter() - started:7.2f} s")


@contextlib.contextmanager
def _serving(*options: str) -> Iterator[str]:
    with serving(*options) as (link, pid):
        yield link
        kibibytes = Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]
        print(f"{'  peak memory':<50}{int(kibibytes) * 1024 / 1e6:7.0f} MB")


def _many_records(folder: Path, photo: bytes) -> None:
    with _serving("--save", str(folder)) as link:
        ask(f"{link}photos", photo)
    first = json.loads((folder / LOG_NAME).read_text())
    with (folder / LOG_NAME).open("w") as log:
        for number in range(RECORDS):
            (folder / f"{number}.jpg").hardlink_to(folder / first["image"])
            own = {"id": f"{number:032x}", "mole_id": f"{number:032x}", "mole": f"Zoë {number}, left arm"}
            print(json.dumps(first | own | {"image": f"{number}.jpg"}), file=log)


def _with_many_records(folder: Path, photo: bytes) -> None:
    with contextlib.ExitStack() as stack:
        browser = stack.enter_context(sync_playwright()).chromium.launch(
            executable_path=shutil.which("chromium")
        )
        page = browser.new_page(viewport={"width": 360, "height": 740})
        with _timed(f"start, with {RECORDS:,} records"):
            link = stack.enter_context(_serving("--save", str(folder)))
        with _timed("open the page"):
            page.goto(link, wait_until="commit")
            page.wait_for_function("() => document.querySelector('[data-mole]')")
        for query in ("zoe 1234", "4321"):
            with _timed(f"search for {query}"):
                page.fill("#search", query)
                page.wait_for_function(
                    f"() => document.querySelector('[data-mole]').dataset.name.includes('{query[-4:]}')"
                )
        with _timed("judge and save"):
            ask(f"{link}photos", photo)
        with _timed("export CSV"):
            ask(f"{link}records.csv")
        with _timed("delete"):
            ask(f"{link}moles/{0:032x}", method="DELETE")


def _beside_stalled_uploads(photo: bytes, size: int) -> None:
    """Each sends all but its last byte."""
    request = b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % size + bytes(
        size - 1
    )

    def send(sender: socket.socket) -> None:
        with contextlib.suppress(OSError):
            sender.sendall(request)

    with contextlib.ExitStack() as senders, _serving() as link:
        for _ in range(STALLED):
            sender = senders.enter_context(socket.create_connection(("127.0.0.1", urlsplit(link).port or 0)))
            threading.Thread(target=send, args=[sender], daemon=True).start()
        time.sleep(0.2)
        with _timed(f"a verdict beside {STALLED} stalled uploads of {size >> 20} MB"):
            ask(f"{link}predict", photo)


def main(path: str) -> None:
    with Image.open(path) as image:
        image.resize((4000, 3000)).save(file := io.BytesIO(), "JPEG", quality=98)
    photo = file.getvalue()
    with tempfile.TemporaryDirectory() as folder:
        _many_records(Path(folder), photo)
        _with_many_records(Path(folder), photo)
    for size in (3 << 20, MAX_UPLOAD_BYTES - 1):
        _beside_stalled_uploads(photo, size)
    with _serving() as link, _timed("600 photos with their views, unsaved"):
        for _ in range(600):
            ask(f"{link}photos/{json.loads(ask(f'{link}photos', photo))['id']}/view")


if __name__ == "__main__":
    main(sys.argv[1])
