"""The page in real Chromium, on a narrow phone. Each test leaves a screenshot in its temporary folder."""

import csv
import json
import re
import resource
import shutil
import signal
import threading
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from dermwave import DermwaveError

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
expect.set_options(timeout=20_000)

HOSTILE = '=1+1 <img src=x onerror=alert(1)> "Zoë\'s" &amp; {{ 7*7 }} ' + "W" * 60


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])


@pytest.fixture
def page(browser, tmp_path):
    """It agrees to every question, and types `page.typed` where one asks for text."""
    faults = []
    with browser.new_context(viewport={"width": 360, "height": 740}, has_touch=True) as phone:
        page = phone.new_page()
        page.typed = ""
        page.on("dialog", lambda box: faults.append(box) if box.type == "alert" else box.accept(page.typed))
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: "//127.0.0." in sent.url or faults.append(sent.url))
        yield page
        page.screenshot(path=tmp_path / "screenshot.png")
        assert_nothing_is_cropped(page)
    assert faults == []


def assert_nothing_is_cropped(page):
    cropped = """[...document.querySelectorAll("body *:not(.unseen, input)")].filter((each) =>
        each.checkVisibility() && (each.getBoundingClientRect().right > innerWidth ||
        each.clientWidth && each.scrollWidth > each.clientWidth + 1)).map((each) => each.outerHTML)"""
    assert page.evaluate(cropped) == []


@pytest.fixture
def choose(page, jpegs):
    def choose(*verdicts, name=None, button="Choose photos"):
        if name:
            page.fill("#name", name)
        with page.expect_file_chooser() as chooser:
            press(page, button)
        chooser.value.set_files(
            [{"name": f"<b>{each}.jpg", "mimeType": "image/jpeg", "buffer": jpegs[each]} for each in verdicts]
        )

    return choose


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def expect_list(page, *titles):
    expect(page.locator("#moles .verdict")).to_have_text(titles)
    expect(page.locator("#outbox .card")).to_have_count(0)


def test_every_photo_gets_a_row_that_survives_a_reload(page, served, jpegs, choose):
    page.goto(served())
    choose("error", "unusable")
    drop = """files => {
        const dataTransfer = new DataTransfer();
        for (const bytes of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], "dropped.jpg"));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    page.evaluate(drop, [list(jpegs[verdict]) for verdict in ("not_suspicious", "suspicious")])
    choose("suspicious", button="Take photo")
    titles = ["Suspicious", "Suspicious", "Not suspicious", "Cannot be judged", "Cannot be read"]
    expect_list(page, *titles)
    assert page.evaluate("indexedDB.databases()") == []
    page.reload()
    expect_list(page, *titles)
    grey = page.locator("[data-mole][data-verdict=unusable]")
    expect(grey.locator("summary")).to_contain_text(re.compile(r"<b>unusable\.jpg.*\d\d:\d\d", re.DOTALL))
    expect(grey.locator("summary img")).to_have_js_property("naturalWidth", 568)
    expect(grey).to_contain_text("take the photo in colour")
    assert page.get_attribute("#take", "capture") == "environment"
    assert page.get_attribute("#choose", "accept") == "image/*"
    page.check("#uncleared")
    expect_list(page, *titles[:2], *titles[3:])
    press(page, "Clear the list")
    expect_list(page)


def test_a_mole_has_one_verdict_and_a_namesake_is_joined_only_on_request(page, served, choose, model, jpegs):
    page.goto(served())
    choose("not_suspicious", name="Ana, left arm")
    choose("suspicious", name=" ANA  left arm")
    expect_list(page, "Suspicious", "Not suspicious")
    expect(page.locator("#name")).to_have_value("")
    assert_nothing_is_cropped(page)
    press(page, "Same mole")
    expect_list(page, "Suspicious")
    choose("not_suspicious", button="Choose")
    lesion = model.predict_lesion([jpegs["suspicious"], *[jpegs["not_suspicious"]] * 2])
    expect(page.locator(".score")).to_contain_text(f"Score {lesion.score:.3f}")

    page.click("[data-photo][data-verdict=suspicious]")
    press(page, "Why this score?")
    page.wait_for_function("() => document.querySelector('#viewer img').naturalHeight > 600")
    assert_nothing_is_cropped(page)
    page.typed = "Bea"
    press(page, "Not this mole")
    expect_list(page, "Suspicious", "Not suspicious")
    expect(page.locator("#moles h3")).to_have_text(["Bea", "Ana, left arm"])


def test_hostile_names_stay_text_and_are_found_exported_and_deleted(page, served, choose, tmp_path):
    page.goto(served(tmp_path / "records"))
    choose("not_suspicious", name="Another")
    choose("suspicious", name=HOSTILE)
    expect(page.locator("#moles h3")).to_have_text([HOSTILE, "Another"])
    assert_nothing_is_cropped(page)
    page.fill("#search", "ZOE'S <img")
    expect_list(page, "Suspicious")
    with page.expect_download() as download:
        press(page, "Export CSV")
    (row,) = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert (row["mole"], row["verdict"]) == (f"'{HOSTILE}", "suspicious")
    press(page, "Delete")
    expect(page.get_by_text("No mole matches.")).to_be_visible()
    photo, log = sorted((tmp_path / "records").iterdir())
    assert (json.loads(log.read_text())["mole"], json.loads(log.read_text())["image"]) == (
        "Another",
        photo.name,
    )


def test_a_referral_prints_on_one_page_however_many_photos(page, served, jpegs):
    link = served()
    days = ["2027-03-04"] * 9 + ["2026-01-01", "2025-01-01", "2024-01-01", "2023-01-01"]
    for count, day in enumerate(days, start=1):
        label = {"mole_id": "a" * 32, "mole": HOSTILE.ljust(200, "W"), "time": f"{day}T09:00:00+00:00"}
        page.request.post(f"{link}/photos", params=label, data=list(jpegs.values())[(count - 1) % 3])
        if count in (1, 4, len(days)):
            page.goto(f"{link}/moles/{'a' * 32}/referral")
            widths = page.evaluate("[...document.images].map((image) => image.naturalWidth)")
            assert widths == [568] * min(count, 9)
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format="Letter"))) == 1
    for words in (
        HOSTILE,
        "Suspicious, 4 Mar 2027",
        "9 of 13 photos",
        "No verdict rules out",
        "Earlier: 1 Jan 2026",
    ):
        expect(page.locator("main")).to_contain_text(words)
    for verdict in ["not_suspicious"] * 5 + [
        "unusable"
    ]:  # The most words: it was suspicious, and one is left out.
        page.request.post(f"{link}/photos", params=label | {"time": "2028-01-01"}, data=jpegs[verdict])
    page.reload()
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="Letter"))) == 1


def test_the_token_is_asked_for_once(page, served, choose):
    link = served(token="a-token-for-the-tests")
    page.goto(link)
    page.get_by_label("type the token").fill("a-token-for-the-tests")
    press(page, "Let me in")
    expect(page).to_have_url(f"{link}/")
    page.reload()
    choose("suspicious")
    expect_list(page, "Suspicious")


@pytest.mark.parametrize("saves", [False, True])
def test_a_server_that_is_killed_and_restarted_loses_no_verdict(page, serving, choose, tmp_path, saves):
    options = ["--save", tmp_path / "records"] * saves
    with serving(*options) as (link, server):
        page.goto(link)
        choose("suspicious", name="Before")
        expect_list(page, "Suspicious")
        page.typed = "Renamed"
        press(page, "Rename")
        expect(page.locator("#moles h3")).to_have_text(["Renamed"])
        server.kill()
    choose("not_suspicious", name="After")
    expect(page.locator("#outbox")).to_contain_text("No answer from the Pi")
    with serving(*options, "--port", urlsplit(link).port):
        if saves:
            page.reload()
        else:
            press(page, "Try again")
        expect(page.locator("#moles h3")).to_have_count(2)
        assert sorted(page.locator("#moles h3").all_inner_texts()) == ["After", "Renamed"]


def test_a_restart_never_leaves_a_mole_judged_on_part_of_its_photos(page, serving, choose):
    with serving() as (link, server):
        page.goto(link)
        choose("suspicious", name="<b>Partly held")
        expect_list(page, "Suspicious")
        page.reload()  # The page lets go of that photo.
        page.click("#moles summary")
        choose("not_suspicious", button="Choose")
        expect(page.locator(".score")).to_contain_text("From 2 photos")
        choose("not_suspicious", name="Held")
        expect_list(page, "Not suspicious", "Suspicious")
        server.kill()
    with serving("--port", urlsplit(link).port):
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        expect(page.locator("#lost li")).to_have_text(["<b>Partly held: Suspicious"])
        expect(page.locator("#moles h3")).to_have_text(["Held"])
        assert_nothing_is_cropped(page)
        press(page, "Noted")
        expect(page.locator("#lost")).to_be_hidden()


def test_the_worst_of_a_batch_is_the_card_that_opens(page, served, choose):
    page.goto(served())
    choose("suspicious", "unusable", *["not_suspicious"] * 6)
    expect(page.locator("#tally")).to_have_text(
        "8 photos: 1 suspicious, 1 cannot be judged, 6 not suspicious."
    )
    expect(page.locator("#moles [open] .verdict")).to_have_text(["Suspicious"])
    expect(page.locator("#moles [open] .verdict")).to_be_in_viewport()


@pytest.mark.parametrize("later", ["not_suspicious", "error"])
def test_a_suspicious_day_is_never_buried(page, served, jpegs, later):
    """It comes last here, as from a phone whose date is behind."""
    link = served()
    for day, verdict in [("04", later), ("03", "suspicious")]:
        label = {"mole_id": "a" * 32, "time": f"2027-03-{day}T09:00:00+00:00"}
        page.request.post(f"{link}/photos", params=label, data=jpegs[verdict])
    page.goto(link)
    with page.expect_response(re.compile("uncleared=yes")):
        page.check("#uncleared")
    expect(page.locator("#moles summary")).to_contain_text("Was suspicious on 3 Mar 2027")
    expect(page.locator("#moles .notice")).to_contain_text("Check the phone's date")
    page.goto(f"{link}/moles/{'a' * 32}/referral")
    expect(page.locator(".card")).to_contain_text("It was suspicious on 3 Mar 2027")


def test_a_silent_server_and_a_full_disk(page, serving, choose, tmp_path):
    with serving("--save", tmp_path / "records") as (link, server):
        page.clock.install()
        page.goto(link)
        expect(page.locator("#empty")).to_be_visible()
        limits = resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (1000, resource.RLIM_INFINITY))
        server.send_signal(signal.SIGSTOP)
        try:
            choose("suspicious")
            expect(page.locator("#outbox")).to_contain_text("Looking")
            while "No answer" not in page.inner_text("#outbox"):
                page.clock.fast_forward(30_000)
        finally:
            server.send_signal(signal.SIGCONT)
        press(page, "Try again")
        expect_list(page, "Suspicious")
        expect(page.locator("#moles .notice")).to_contain_text("Not saved. File too large")
        assert [path.stat().st_size for path in (tmp_path / "records").iterdir()] == [0]
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, limits)
        press(page, "Save again")
        expect(page.locator("#moles summary")).to_contain_text("Saved")
        assert len(list((tmp_path / "records").iterdir())) == 2

        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (1000, resource.RLIM_INFINITY))
        choose("not_suspicious")
        expect(page.locator("#moles .notice")).to_contain_text("Not saved")
        server.kill()
    with serving("--save", tmp_path / "records", "--port", urlsplit(link).port):
        page.reload()  # Only the browser still has the second photo.
        expect(page.locator("#moles .facts")).to_have_text([re.compile("Saved")] * 2)


def test_the_camera_fails_returns_and_is_held_still(page, served, model, mole):
    plugged_in, moving = threading.Event(), threading.Lock()

    def camera():
        if not plugged_in.is_set():
            raise DermwaveError("no camera found; check its cable")
        with moving:
            return np.asarray(mole)

    page.goto(served(camera=camera))
    press(page, "Use the Pi's camera")
    expect(page.locator("#viewfinder")).to_contain_text("No camera found; check its cable.")
    plugged_in.set()
    press(page, "Try again")
    expect(page.locator("#viewfinder img")).to_have_js_property("naturalWidth", mole.width)
    with moving:
        press(page, "Judge this view")
        expect(page.locator("#viewfinder")).to_contain_text("Hold still")
    expect(page.locator(".score")).to_contain_text(f"Score {model.predict(mole).score:.3f}")
    expect(page.locator("#viewfinder")).to_be_hidden()
