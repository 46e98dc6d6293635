import contextlib
import io
import json
import random
import resource
import shutil
import subprocess
import sys
import threading
import time

import pytest

from dermwave import DermwaveError
from dermwave.services import watch
from dermwave.services.resultlog import ResultLog
from dermwave.services.watch import Watcher


@pytest.fixture(scope="module")
def jpeg(mole):
    mole.save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


@pytest.fixture
def poll(model, tmp_path, monkeypatch):
    """One look through the folder, by a watcher that does not wait for files to be quiet."""
    monkeypatch.setattr(watch, "QUIET_SECONDS", 0)
    with ResultLog(tmp_path / "log.jsonl") as log:
        watcher = Watcher(model, tmp_path, log)
        yield lambda: [(record["image"], record["score"]) for record in watcher.poll()]


def logged(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_only_new_content_is_logged(poll, tmp_path, jpeg, model, mole):
    (tmp_path / "a.jpg").write_bytes(jpeg)
    assert poll() == [("a.jpg", model.predict(jpeg).score)]
    (tmp_path / "a.jpg").touch()
    assert poll() == []
    mole.save(tmp_path / "a.jpg", quality=90)
    assert len(poll()) == 1


def test_a_stalled_upload_is_judged_once_it_is_whole(poll, tmp_path, jpeg, model):
    (tmp_path / "a.jpg").write_bytes(jpeg[:5000])
    (tmp_path / "b.jpg.part").write_bytes(jpeg)
    assert poll() == poll() == []
    with (tmp_path / "a.jpg").open("ab", buffering=0) as file:
        file.write(jpeg[5000:])
        assert poll() == []
    assert poll() == [("a.jpg", model.predict(jpeg).score)]


def test_a_damaged_photo_is_logged_in_the_end(poll, tmp_path, monkeypatch):
    monkeypatch.setattr(watch, "PATIENCE_SECONDS", 0)
    (tmp_path / "a.jpg").write_bytes(b"junk")
    assert [poll(), poll(), poll()] == [[], [("a.jpg", None)], []]


def test_a_full_disk_loses_nothing(poll, tmp_path, jpeg):
    for name in "abc":
        (tmp_path / f"{name}.jpg").write_bytes(jpeg)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (450, limits[1]))  # A line and a half.
    try:
        with pytest.raises(OSError, match="too large"):
            poll()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len(logged(tmp_path / "log.jsonl")) == 1
    poll()
    assert [record["image"] for record in logged(tmp_path / "log.jsonl")] == ["a.jpg", "b.jpg", "c.jpg"]


@pytest.mark.parametrize("unfinished", [b'{"form', b'{"format_version": 1, "image": "b.j', bytes(300)])
def test_an_unfinished_line_is_removed(tmp_path, unfinished):
    whole = b'{"format_version": 1, "image": "a.jpg", "sha256": "0", "bytes": 1, "modified_ns": 1}\n'
    (tmp_path / "log").write_bytes(whole + unfinished)
    with ResultLog(tmp_path / "log") as log:
        assert [record["image"] for record in log.recover()] == ["a.jpg"]
    assert (tmp_path / "log").read_bytes() == whole


@pytest.mark.parametrize(
    ("content", "cause"), [("my notes", "not a dermwave result"), ('{"format_version": 2}\n', "newer")]
)
def test_another_file_is_not_taken_for_a_log(dermwave, tmp_path, content, cause):
    (tmp_path / "notes").write_text(content)
    assert cause in dermwave("watch", tmp_path, "--log", tmp_path / "notes")[2]
    assert (tmp_path / "notes").read_text() == content


def test_two_watchers_cannot_share_a_log(poll, tmp_path):
    with pytest.raises(DermwaveError, match="another"):
        ResultLog(tmp_path / "log.jsonl")


def test_killed_20_times_while_1000_photos_arrive_it_logs_each_once(tmp_path, jpeg, model):
    def deliver():
        for number in range(1000):
            with (tmp_path / f"{number}.jpg").open("wb", buffering=0) as file:
                file.write(jpeg[:5000])
                time.sleep(0.02)
                file.write(jpeg[5000:])

    @contextlib.contextmanager
    def watching():
        with subprocess.Popen(
            [sys.executable, "-m", "dermwave", "watch", tmp_path], stdout=subprocess.PIPE
        ) as process:
            yield process.stdout
            process.kill()

    (delivery := threading.Thread(target=deliver)).start()
    log, chance = tmp_path / "dermwave-log.jsonl", random.Random(0)
    for _ in range(20):
        with watching() as rows:  # Killed in the middle of its work.
            rows.readline()
            time.sleep(chance.uniform(0, 0.02))
    delivery.join()
    with watching() as rows:
        while log.read_bytes().count(b"\n") < 1000:
            assert rows.readline()
    records = logged(log)
    assert sorted(record["image"] for record in records) == sorted(f"{number}.jpg" for number in range(1000))
    assert {record["score"] for record in records} == {model.predict(jpeg).score}


@pytest.mark.parametrize("command", ["watch", "serve"])
def test_units_keep_names_as_text_and_satisfy_systemd(dermwave, tmp_path, command):
    (folder := tmp_path / 'my "100%" $HOME').mkdir()
    _, unit, _ = dermwave(command, *["--save"] * (command == "serve"), folder, "--unit")
    assert rf'my \"100%%\" $$HOME"{chr(10)}Restart=always' in unit
    if shutil.which("systemd-analyze"):
        (tmp_path / "dermwave.service").write_text(unit)
        assert subprocess.run(["systemd-analyze", "verify", tmp_path / "dermwave.service"]).returncode == 0
