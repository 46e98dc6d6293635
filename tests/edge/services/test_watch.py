import contextlib
import errno
import fcntl
import io
import json
import os
import pkgutil
import random
import resource
import shutil
import subprocess
import sys
import threading
import time
import types
from itertools import count, islice, repeat

import pytest

from dermwave import DermwaveError
from dermwave.services import watch
from dermwave.services.resultlog import ResultLog
from dermwave.services.watch import Watcher, inbox


@pytest.fixture(scope="module")
def jpeg(mole):
    mole.save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


@pytest.fixture
def poll(model, tmp_path, monkeypatch):
    """One look through the folder, by a watcher that does not wait for files to be quiet."""
    monkeypatch.setattr(watch, "QUIET_SECONDS", 0)
    with ResultLog(tmp_path / "log.jsonl") as log:
        watcher = Watcher(model, tmp_path, log, warn=print)
        yield lambda: [(record["image"], record["score"]) for record in watcher.poll()]


@pytest.fixture
def wait(monkeypatch):
    """Moves the watcher's clock, which otherwise stands still."""
    clock = types.SimpleNamespace(now=1000.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(watch, "time", clock)
    return lambda seconds: setattr(clock, "now", clock.now + seconds)


@pytest.fixture(params=[errno.EAGAIN, errno.EINVAL, errno.EACCES], ids=["NFS 4, SMB", "NFS 3", "not ours"])
def _no_leases(request, monkeypatch):
    """As the kernel's nfs4_add_lease, simple_nosetlease and generic_setlease refuse them."""

    def refuse(*_):
        raise OSError(request.param, os.strerror(request.param))

    monkeypatch.setattr(fcntl, "fcntl", refuse)


@pytest.fixture
def follow(model, tmp_path):
    """Runs the watcher's own loop until its next result."""
    with ResultLog(tmp_path / "log.jsonl") as log:
        watcher = Watcher(model, tmp_path, log)
        with contextlib.closing(watcher.inbox.changes()) as changes:
            list(watcher.poll(next(changes)))
            yield lambda: next(r["image"] for names in islice(changes, 200) for r in watcher.poll(names))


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


def test_a_photo_that_comes_back_is_logged_again_so_that_the_last_line_holds(poll, tmp_path, jpeg, model):
    for content in (jpeg, jpeg + b"\0", jpeg):
        (tmp_path / "a.jpg").write_bytes(content)
        assert poll() == [("a.jpg", model.predict(jpeg).score)]


@pytest.mark.usefixtures("_no_leases")
def test_with_no_leases_a_photo_is_judged_after_a_quiet_second(poll, wait, tmp_path, jpeg, model):
    (tmp_path / "a.jpg").write_bytes(jpeg)
    assert poll() == []
    wait(1)
    assert poll() == [("a.jpg", model.predict(jpeg).score)]


@pytest.mark.usefixtures("_no_leases")
def test_with_no_leases_a_writer_is_waited_for_but_not_a_reader(poll, wait, tmp_path, jpeg):
    for name in ("read.jpg", "written.jpg"):
        (tmp_path / name).write_bytes(jpeg)
    with (tmp_path / "read.jpg").open("rb"), (tmp_path / "written.jpg").open("r+b"):
        assert poll() == []
        wait(30)
        assert [name for name, _ in poll()] == ["read.jpg"]
    wait(1)
    assert [name for name, _ in poll()] == ["written.jpg"]


@pytest.mark.usefixtures("_no_leases")
@pytest.mark.parametrize("kind", ["jpg", "bmp", "tif"])
def test_a_file_that_is_filled_in_place_is_judged_when_it_is_full(poll, wait, tmp_path, mole, model, kind):
    """As Samba writes it: with its final size and date throughout. With its gap, it still decodes."""
    mole.resize((1200, 900)).save(path := tmp_path / f"a.{kind}")
    whole, score = path.read_bytes(), model.predict(path).score
    for content, expected in [
        (whole[:9000] + bytes(9000) + whole[18000:], []),
        (whole, [(path.name, score)]),
    ]:
        path.write_bytes(content)
        os.utime(path, (1, 1))
        assert poll() == []
        wait(50)
        assert poll() == expected


def test_a_cameras_padding_is_no_gap_and_black_margins_only_delay(poll, wait, tmp_path, jpeg, mole):
    padding = b"\xff\xe2" + (20_002).to_bytes(2) + bytes(20_000)
    (tmp_path / "a.jpg").write_bytes(jpeg[:2] + padding + jpeg[2:] + bytes(20_000))
    mole.crop((0, -20, mole.width, mole.height)).save(tmp_path / "b.bmp")
    assert [name for name, _ in poll()] == ["a.jpg"]
    wait(5)
    assert [name for name, _ in poll()] == ["b.bmp"]


def test_an_upload_that_outlasts_all_patience_is_judged_after_all(poll, wait, tmp_path, jpeg, model):
    (path := tmp_path / "a.jpg").write_bytes(jpeg[:5000].ljust(len(jpeg), b"\0"))
    os.utime(path, (1, 1))
    for _ in range(2):
        assert poll() == []
        wait(60)
    assert poll() == [("a.jpg", None)]
    path.write_bytes(jpeg)
    os.utime(path, (1, 1))
    assert poll() == [("a.jpg", model.predict(jpeg).score)]


def test_links_that_loop_or_repeat_stop_nothing(poll, tmp_path, jpeg, capsys):
    (tmp_path / "room").mkdir()
    (tmp_path / "room/z.jpg").write_bytes(jpeg)
    for link, target in {"a.jpg": "a.jpg", "room/up": "..", "same": "room", "gone.jpg": "none"}.items():
        (tmp_path / link).symlink_to(target)
    os.mkfifo(tmp_path / "pipe.jpg")
    assert [name for name, _ in poll() + poll()] == ["room/z.jpg"]
    assert capsys.readouterr().out.count("cannot read") == 1


@pytest.mark.parametrize(
    ("function", "error"), [("os.scandir", errno.EACCES), ("os.stat", errno.EACCES), ("io.open", errno.EIO)]
)
def test_what_cannot_be_read_is_named_once_and_judged_later(
    poll, wait, tmp_path, jpeg, monkeypatch, capsys, function, error
):
    (tmp_path / "locked").mkdir()
    for name in ("locked/a.jpg", "z.jpg"):
        (tmp_path / name).write_bytes(jpeg)
    real = pkgutil.resolve_name(function)

    def guarded(path, *arguments, **options):
        if "/locked/" in str(path):
            raise OSError(error, os.strerror(error))
        return real(path, *arguments, **options)

    with monkeypatch.context() as locked:
        locked.setattr(function, guarded)
        assert [name for name, _ in poll()] == ["z.jpg"]
        wait(1)
        assert poll() == []
    assert capsys.readouterr().out.count(os.strerror(error)) == 1
    wait(5)
    assert [name for name, _ in poll()] == ["locked/a.jpg"]


@pytest.mark.usefixtures("_no_leases")
def test_a_photo_is_not_forgotten_when_the_network_drops_as_it_arrives(
    poll, wait, tmp_path, jpeg, monkeypatch
):
    (tmp_path / "a.jpg").write_bytes(jpeg)
    assert poll() == []
    real, looks = os.stat, count()

    def flaky(path, **options):
        if str(path).endswith("a.jpg") and next(looks) == 1:  # The survey still sees it.
            raise OSError(errno.ESTALE, "Stale file handle")
        return real(path, **options)

    monkeypatch.setattr(os, "stat", flaky)
    assert poll() == poll() == []
    wait(1)
    assert [name for name, _ in poll()] == ["a.jpg"]


def test_a_new_folder_does_not_wait_for_the_next_survey(request, tmp_path, jpeg, monkeypatch):
    monkeypatch.setattr(inbox, "_LEAST_PAUSES", {False: 3600, True: 3600})
    follow = request.getfixturevalue("follow")
    (tmp_path / "patient/back").mkdir(parents=True)
    (tmp_path / "patient/back/a.jpg").write_bytes(jpeg)
    assert follow() == "patient/back/a.jpg"


def test_events_alone_bring_a_photo(follow, tmp_path, jpeg, monkeypatch):
    monkeypatch.setattr(inbox.Inbox, "survey", lambda *_: [])
    (tmp_path / ".hidden.jpg").write_bytes(jpeg)
    (tmp_path / "a.jpg").write_bytes(jpeg)
    assert follow() == "a.jpg"


@pytest.mark.parametrize("events", ["silent", "failing"])
def test_without_events_new_and_replaced_photos_are_found(request, tmp_path, jpeg, monkeypatch, events):
    def watch_nothing(*_, **__):
        if events == "failing":
            raise OSError("OS file watch limit reached")
        return (time.sleep(0.05) or set() for _ in repeat(None))

    monkeypatch.setattr("watchfiles.watch", watch_nothing)
    monkeypatch.setitem(inbox._LEAST_PAUSES, True, 0.5)
    follow = request.getfixturevalue("follow")
    (tmp_path / "room").mkdir()
    for content in (jpeg, jpeg + b"\0"):
        (tmp_path / "room/a.jpg").write_bytes(content)
        assert follow() == "room/a.jpg"


def test_a_name_that_is_not_utf_8_is_judged(follow, tmp_path, jpeg):
    (tmp_path / (name := os.fsdecode(b"caf\xe9.jpg"))).write_bytes(jpeg)
    assert follow() == name


def test_a_quick_survey_looks_at_no_old_file(tmp_path, monkeypatch):
    (tmp_path / "old.jpg").touch()
    (surveyed := inbox.Inbox(tmp_path, print)).survey()
    (tmp_path / "new.jpg").touch()
    os.utime(tmp_path, (1, 1))  # A folder's date may not have moved within a millisecond.
    looked = []
    monkeypatch.setattr(surveyed, "version_of", looked.append)
    assert surveyed.survey(thorough=False) == looked == ["new.jpg"]


def test_a_log_that_is_rotated_loses_no_result(poll, tmp_path, jpeg):
    for name in ("a.jpg", "b.jpg"):
        (tmp_path / name).write_bytes(jpeg)
        poll()
        (tmp_path / "log.jsonl").rename(tmp_path / f"{name}.log")
        assert [record["image"] for record in logged(tmp_path / f"{name}.log")] == [name]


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
