"""The page in real Chromium. Screenshots go to each test's temporary folder."""

import shutil
import threading

import pytest
from cheroot import wsgi
from playwright.sync_api import expect, sync_playwright

from dermwave.camera import open_camera
from dermwave.services.web import create_app

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")

SCREENS = {
    "phone": {"viewport": {"width": 390, "height": 844}, "has_touch": True},
    "desktop": {"viewport": {"width": 1280, "height": 900}},
}
MARKUP = "<img src=x onerror=alert(1)>.jpg"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])


@pytest.fixture(params=SCREENS)
def page(request, browser, model, picamera):
    with open_camera() as camera:
        server = wsgi.Server(("127.0.0.1", 0), create_app(model, "token", camera))
        server.prepare()
        threading.Thread(target=server.serve).start()
        origin, faults = f"http://127.0.0.1:{server.bind_addr[1]}", []
        with browser.new_page(**SCREENS[request.param]) as page:
            page.on(
                "request",
                lambda sent: origin in sent.url or sent.url.startswith("data:") or faults.append(sent.url),
            )
            page.on("pageerror", faults.append)
            page.on("dialog", faults.append)
            page.goto(f"{origin}/?token=token")
            yield page
        server.stop()
    assert faults == []


def test_photos_good_unusable_damaged_and_badly_named(page, model, mole, tmp_path):
    mole.save(tmp_path / MARKUP)
    mole.convert("L").save(tmp_path / "grey.jpg")
    (tmp_path / "damaged.jpg").write_bytes((tmp_path / MARKUP).read_bytes()[:5000])
    cases = [
        (MARKUP, f"Score {model.predict(tmp_path / MARKUP).score:.3f}"),
        ("grey.jpg", "take the photo in colour"),
        ("damaged.jpg", "cut short"),
    ]
    for number, (name, words) in enumerate(cases):
        page.set_input_files("#photo", tmp_path / name)
        expect(page.locator("#result")).to_contain_text(words, timeout=20_000)
        expect(page.locator("#name")).to_have_text(name)
        assert page.is_visible("#picture") == page.is_visible("#scale") == (name == MARKUP)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        page.screenshot(path=tmp_path / f"screenshot-{number}.png")


def test_the_whole_picture_shows_on_a_narrow_screen(page, mole, tmp_path):
    page.set_viewport_size({"width": 360, "height": 740})
    mole.save(tmp_path / "mole.jpg")
    page.set_input_files("#photo", tmp_path / "mole.jpg")
    expect(page.locator("#picture")).to_be_visible(timeout=20_000)
    box = page.locator("#picture").bounding_box()
    assert 0 <= box["x"] <= 360 - box["width"] <= 45
    page.screenshot(path=tmp_path / "screenshot-0.png", full_page=True)


def test_a_dropped_photo(page, mole, tmp_path):
    mole.save(tmp_path / "mole.jpg")
    drop = """bytes => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], "mole.jpg"));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    page.evaluate(drop, list((tmp_path / "mole.jpg").read_bytes()))
    expect(page.locator("#verdict")).to_have_text("Suspicious", timeout=20_000)


def test_aiming_and_judging_with_the_camera(page, model, mole, tmp_path):
    page.click("#aim")
    expect(page.locator("#preview")).to_have_js_property("naturalWidth", 600, timeout=20_000)
    page.screenshot(path=tmp_path / "screenshot-0.png")
    page.click("#capture")
    expect(page.locator("#score")).to_contain_text(f"Score {model.predict(mole).score:.3f}", timeout=20_000)
    expect(page.locator("#viewfinder")).to_be_hidden()
