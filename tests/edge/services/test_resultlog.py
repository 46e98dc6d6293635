import json

import pytest

from dermwave import DermwaveError
from dermwave.services.resultlog import ResultLog


@pytest.fixture
def log(tmp_path):
    with ResultLog(tmp_path / "log.jsonl") as log:
        yield log


def add(log, names):
    for name in names:
        log.append({"image": name, "sha256": "0", "bytes": 1, "modified_ns": 1})


def names_in(path):
    return "".join(json.loads(line)["image"] for line in path.read_text().splitlines())


def by_rename(path, content):
    path.with_name("new").write_bytes(content)
    path.with_name("new").replace(path)


def in_place(path, content):
    path.write_bytes(content)


@pytest.mark.parametrize("leaves_an_empty_file", [False, True])
def test_a_rotated_log_goes_on_under_its_name(log, tmp_path, leaves_an_empty_file):
    add(log, "ab")
    log.path.rename(tmp_path / "old")
    if leaves_an_empty_file:
        log.path.touch()
    add(log, "cd")
    assert (names_in(tmp_path / "old"), names_in(log.path)) == ("ab", "cd")
    with pytest.raises(DermwaveError, match="another"):
        ResultLog(log.path)


@pytest.mark.parametrize("save", [by_rename, in_place])
@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (lambda copy: copy, "abcde"),
        (lambda copy: copy.rstrip(), "abcde"),
        (lambda copy: copy.replace(b"\n", b"\r\n"), "abcde"),
        (lambda copy: copy[:-9], "abcde"),
        (lambda copy: copy.partition(b"\n")[2], "bcde"),
        (lambda copy: b"", "e"),
    ],
    ids=["older", "no last newline", "Windows", "cut short", "trimmed", "emptied"],
)
def test_a_copy_in_its_place_gets_the_results_that_came_after_it(log, save, edit, expected):
    add(log, "ab")
    copy = log.path.read_bytes()
    add(log, "cd")
    save(log.path, edit(copy))
    add(log, "e")
    assert names_in(log.path) == expected


def test_closing_mends_an_older_copy_too(tmp_path):
    with ResultLog(tmp_path / "log") as log:
        add(log, "a")
        copy = log.path.read_bytes()
        add(log, "b")
        by_rename(log.path, copy)
    assert names_in(log.path) == "ab"


def test_another_file_in_its_place_is_left_alone(log):
    by_rename(log.path, b"my notes")
    with pytest.raises(DermwaveError, match="not a dermwave result"):
        add(log, "a")
    assert log.path.read_bytes() == b"my notes"


def test_what_a_rewrite_drops_stays_gone(log):
    add(log, "abc")
    log.path.chmod(0o600)
    log.rewrite(lambda result: None if result["image"] == "c" else result)
    add(log, "d")
    assert (names_in(log.path), log.path.stat().st_mode & 0o777) == ("abd", 0o600)
