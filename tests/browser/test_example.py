"""The browser example in real Chromium. `make test-browser` builds it first."""

import io
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from playwright.sync_api import expect, sync_playwright

from dermwave.model.rounding import score_text, threshold_text
from dermwave.services.web.words import WORDS, plain_reason

BUILD = Path(__file__).parents[2] / "build/browser"
MARKUP = "<img src=x onerror=alert(1)>.png"

pytestmark = pytest.mark.skipif(
    not (BUILD.exists() and shutil.which("chromium")), reason="needs `make browser`, and chromium on PATH"
)


@pytest.fixture(scope="module")
def page():
    """The page on a phone, opened again after its server has gone. From then on it may ask for no address."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=BUILD))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    origin, faults, asked = f"http://127.0.0.1:{server.server_port}", [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-quic"]
        )
        page = browser.new_page(viewport={"width": 390, "height": 844}, has_touch=True)
        page.context.on("request", lambda request: asked.append((request.method, request.url)))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.goto(origin)
        expect(page.locator("#status")).to_contain_text("opens with no network", timeout=60_000)
        server.shutdown()
        server.server_close()
        page.goto(f"{origin}/index.html")
        expect(page.locator("#status")).to_contain_text("Ready", timeout=60_000)
        yield page
    own_files = {f"{origin}/", *(f"{origin}/{file.name}" for file in BUILD.iterdir())}
    assert {(how, url) for how, url in asked if not url.startswith("blob:")} <= {
        ("GET", url) for url in own_files
    }
    assert faults == []


def as_file(image, image_format="PNG", **options):
    file = io.BytesIO()
    image.save(file, image_format, compress_level=0, **options)
    return file.getvalue()


def choose(page, content, name="photo"):
    """Returns the verdict that the page comes to."""
    page.set_input_files("#choose", {"name": name, "mimeType": "image/png", "buffer": content})
    expect(page.locator("#result")).not_to_have_attribute("data-verdict", "waiting", timeout=30_000)
    return page.get_attribute("#result", "data-verdict")


def assert_shows(page, prediction, threshold, tolerance=0.001):
    said = {part: page.text_content(f"#{part}") for part in ("verdict", "advice", "reason", "score")}
    assert {"title": said["verdict"], "advice": said["advice"]} == WORDS["verdicts"][prediction.verdict]
    if prediction.reason:
        assert (said["reason"], said["score"]) == (plain_reason(prediction.reason), "")
    else:
        shown = said["score"].split()[1].rstrip(";")
        assert said["score"] == WORDS["score"].format(score=shown, threshold=threshold_text(threshold))
        assert (float(shown), said["reason"]) == (pytest.approx(prediction.score, abs=tolerance), "")


def test_photos_get_predicts_verdicts_in_the_words_of_the_pis_page(page, model, mole, real_photos):
    photos = [
        *(Image.open(io.BytesIO(path.read_bytes())) for path in real_photos[::2]),
        ImageOps.expand(mole.resize((901, 1203)), 60, "white"),
        Image.fromarray(np.asarray(mole)[..., ::-1]),
        mole.crop((0, 0, 80, 60)).resize(mole.size),
        mole.resize((3, 2)),
    ]
    verdicts = set()
    for content in map(as_file, photos):
        verdicts.add(choose(page, content))
        assert_shows(page, model.predict(content), model.threshold)
    assert verdicts == {"suspicious", "not_suspicious", "unusable"}


def test_a_phones_jpeg_is_turned_upright_and_one_too_large_for_a_canvas_is_shrunk(page, model, mole):
    exif = Image.Exif()
    exif[0x0112] = 6
    content = as_file(mole.resize((4800, 3600), Image.Resampling.BILINEAR), "JPEG", exif=exif)
    choose(page, content)
    assert_shows(page, model.predict(content), model.threshold, tolerance=0.02)


@pytest.mark.parametrize(("kept", "zeros"), [(0, 0), (0.001, 0), (0.7, 0), (0.7, 20_000)])
def test_a_file_that_is_cut_short_gets_no_score(page, mole, kept, zeros):
    content = as_file(mole, "JPEG")
    assert choose(page, content[: int(kept * len(content))] + bytes(zeros), MARKUP) == "error"
    assert [page.text_content(part) for part in ("#name", "#score")] == [MARKUP, ""]


def test_a_score_is_rounded_as_on_the_pi(page):
    cases = [
        (threshold * factor, threshold, threshold_text(threshold))
        for threshold in (0.09906, 0.0996, 0.00123456, 0.71)
        for factor in (0, 0.99, 0.9999, 1, 1.0001, 1.01, 1.3)
    ]
    script = "(cases) => import('./rounding.js').then((m) => cases.map((one) => m.scoreText(...one)))"
    assert page.evaluate(script, cases) == [score_text(score, threshold) for score, threshold, _ in cases]
