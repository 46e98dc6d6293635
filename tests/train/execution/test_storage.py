import errno
import itertools
import os
import signal
import subprocess
import sys

import pytest

from dermwave import DermwaveError
from dermwave_train.execution.storage import publishing
from dermwave_train.modelling.run import Run

KEPT = {"notes.txt": "mine", "cache.sqlite": "cache"}
OLD = {"run.json": "old", "scores.csv": "old"}
NEW = {"run.json": "new", "scores.csv": "new", "report.html": "new"}

# Audit events come just before each call that touches a file.
KILLED_AT_A_STEP = f"""
import itertools, os, signal, sys
from pathlib import Path
from dermwave_train.execution.storage import publishing

steps = itertools.count()
sys.addaudithook(lambda *_: next(steps) == int(sys.argv[2]) and os.kill(os.getpid(), signal.SIGKILL))
with publishing(Path(sys.argv[1]), "run") as draft:
    for name, text in {NEW}.items():
        (draft / name).write_text(text)
"""


def write(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def shown(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}


def test_a_kill_at_any_step_leaves_one_result_whole_and_the_next_run_tidies_up(tmp_path):
    outcomes = []
    for step in itertools.count():
        folder = write(tmp_path / str(step), KEPT | OLD)
        status = subprocess.run([sys.executable, "-c", KILLED_AT_A_STEP, folder, str(step)]).returncode
        outcomes.append(shown(folder))
        with publishing(folder, "run") as draft:
            write(draft, {"run.json": "next"})
        assert shown(folder) == outcomes[-1] | {"run.json": "next"}
        assert sorted(path.name for path in folder.iterdir() if not path.is_symlink()) == sorted(
            shown(folder)
        )
        if status != -signal.SIGKILL:
            break
    assert [outcome for outcome, _ in itertools.groupby(outcomes)] == [KEPT | OLD, KEPT | NEW]


def test_a_folder_in_a_files_place_spoils_nothing(tmp_path):
    (write(tmp_path, OLD) / "report.html").mkdir()
    with pytest.raises(DermwaveError, match="it is a folder"), publishing(tmp_path, "run") as draft:
        write(draft, NEW)
    assert shown(tmp_path) == OLD


def test_a_disk_without_links(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EPERM, "no links here")

    monkeypatch.setattr(os, "symlink", refuse)
    with publishing(write(tmp_path, KEPT | OLD), "run") as draft:
        write(draft, NEW)
    assert shown(tmp_path) == KEPT | NEW


def test_a_failed_train_leaves_the_earlier_run(clinic, dermwave, tmp_path, monkeypatch):
    def fail(*_):
        raise DermwaveError("the disk is full")

    monkeypatch.setattr(Run, "save", fail)
    write(tmp_path, OLD)
    status, _, err = dermwave("train", clinic, "--features", "paper", "-o", tmp_path, "--jobs", 1)
    assert (status, "the disk is full" in err) == (2, True)
    assert (shown(tmp_path), len(list(tmp_path.iterdir()))) == (OLD, len(OLD))


def test_evaluate_does_not_overwrite_a_run(clinic, dermwave, tmp_path):
    status, _, err = dermwave("evaluate", clinic, "-o", write(tmp_path, OLD))
    assert (status, "holds a run" in err, shown(tmp_path)) == (2, True, OLD)
