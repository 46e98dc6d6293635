import csv
import json
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from dermwave.features import find_feature_set
from dermwave_train.execution.runner import TaskRunner
from dermwave_train.modelling.examples import Examples
from dermwave_train.study import ranking, search
from dermwave_train.study.plan import RESOLUTIONS, Plan
from dermwave_train.study.ranking import Cell

SMALL = ["--wavelets", "haar,db1,rbio3.1", "--kernels", "linear,gaussian", "--trials", "5"]
DERMWAVE = Path(sys.executable).with_name("dermwave")


def rows_of(folder):
    return list(csv.DictReader((folder / "results.csv").read_text().splitlines()))


@pytest.fixture(scope="module")
def study(clinic, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    subprocess.run([DERMWAVE, "study", clinic, "-o", folder, *SMALL], check=True, capture_output=True)
    return folder


def test_results_cover_the_grid_that_the_photos_have(study):
    rows = rows_of(study)
    assert len({(row["wavelet"], row["resolution"], row["kernel"]) for row in rows}) == len(rows) == 12
    assert {(row["resolution"], row["trials"], row["sample_size"]) for row in rows} == {
        ("568x426", "5", "50"),
        ("284x213", "5", "50"),
    }
    assert [row["auc"] for row in rows[:4]] == [row["auc"] for row in rows[4:8]]
    assert {row["same_as"] for row in rows[4:8]} == {"haar"}
    assert max(float(row["auc"]) for row in rows) > 0.75


def test_the_report_stands_alone_and_says_what_was_left_out(study):
    page = (study / "report.html").read_text()
    assert "Left out 2272x1704" in page
    assert "not assessed" in page
    assert page.count("<img") == page.count('src="data:') == 3
    assert "http" not in page


def test_train_takes_the_studys_choice(study, clinic, dermwave, tmp_path):
    choice = json.loads((study / "study.json").read_text())["deploy"]
    assert dermwave("train", clinic, "--study", study, "-o", tmp_path, "--jobs", 1)[0] == 0
    run = json.loads((tmp_path / "run.json").read_text())
    assert (run["feature_set"], run["filter_bank"]["name"], run["svm"]["kernel"]) == (
        "paper",
        choice["wavelet"],
        choice["kernel"],
    )


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_study_goes_on_to_the_same_bytes(study, clinic, tmp_path, stop):
    def finished():
        with suppress(sqlite3.Error), closing(sqlite3.connect(tmp_path / "cache.sqlite")) as cache:
            return dict(cache.execute("SELECT key, rowid FROM results"))
        return {}

    command = [DERMWAVE, "study", clinic, "-o", tmp_path, *SMALL, "--jobs", "1"]
    # A shell's background job would pass on that it ignores Ctrl-C.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as process:
        while len(finished()) < 55 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    kept = finished()
    assert not (tmp_path / "results.csv").exists()
    subprocess.run(command, check=True, capture_output=True)
    assert kept.items() < finished().items()  # A result that was done again would have a new row id.
    for name in ("results.csv", "study.json", "report.html"):
        assert (tmp_path / name).read_bytes() == (study / name).read_bytes()


def test_a_dask_cluster_gives_the_same_results(study, clinic, cluster, tmp_path):
    command = [DERMWAVE, "study", clinic, "-o", tmp_path, *SMALL, "--scheduler", cluster.scheduler.address]
    subprocess.run(command, check=True, capture_output=True)
    assert sum(cluster.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    assert rows_of(tmp_path) == rows_of(study)


def test_enlarging_is_reported_and_without_the_devices_resolution_nothing_is_chosen(
    clinic, dermwave, tmp_path
):
    options = [
        "--wavelets",
        "haar",
        "--kernels",
        "rbf",
        "--resolutions",
        "800x600",
        "--exhaustive",
        "--jobs",
        1,
    ]
    assert dermwave("study", clinic, "-o", tmp_path, *options)[0] == 0
    assert "50 of 50 photos were enlarged" in (tmp_path / "report.html").read_text()
    assert rows_of(tmp_path)[0]["trials"] == "60"
    assert "chose nothing" in dermwave("train", clinic, "--study", tmp_path, "-o", tmp_path / "run")[2]


def test_the_cache_goes_by_content(study, clinic, dermwave, tmp_path):
    shutil.copytree(clinic, tmp_path / "moved")
    shutil.copy(study / "cache.sqlite", tmp_path)
    assert dermwave("study", tmp_path / "moved", "-o", tmp_path, *SMALL)[0] == 0
    assert (tmp_path / "cache.sqlite").read_bytes() == (study / "cache.sqlite").read_bytes()


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("--wavelets", "db99"),
        ("--kernels", "sigmoid"),
        ("--resolutions", "5x5"),
        ("--features", "magic"),
        ("--trials", "61"),
        ("--balance", "0"),
    ],
)
def test_wrong_options_are_named(clinic, dermwave, tmp_path, option, value):
    status, _, err = dermwave("study", clinic, "-o", tmp_path, option, value)
    assert status == 2
    assert value in err or option in err


def search_noise(signal_in=None):
    """A study of random features, 20 wavelets wide, with a real signal in at most one of them."""
    wavelets = tuple(
        f"{family}{n}" for family, orders in (("db", range(1, 11)), ("sym", range(4, 14))) for n in orders
    )
    labels = np.arange(120) % 2 == 0
    features = np.random.default_rng(0).normal(size=(20, 1, 1, 120, 5)).astype(np.float32)
    if signal_in:
        features[wavelets.index(signal_in)] += labels[:, None]
    plan = Plan(find_feature_set("paper"), wavelets, ("gaussian",), ((568, 426),), trials=5)
    photos = np.arange(120)
    examples = Examples(
        features[0, 0], np.where(labels, "melanoma", "nevus"), photos, photos, np.full(120, "a")
    )
    with TaskRunner(jobs=1) as runner:
        return search.Search(runner, plan, features, examples).run()


def test_on_noise_the_winner_looks_good_but_its_reported_auc_does_not():
    findings = search_noise()
    assert findings.selection.finalists[findings.selection.winner].best.auc > 0.6
    assert findings.nested_auc.low < 0.5 < findings.nested_auc.high


def test_a_real_signal_survives_screening_on_a_sample(monkeypatch):
    monkeypatch.setattr(search, "SEARCH_PHOTOS", 60)
    findings = search_noise(signal_in="sym5")
    selection = findings.selection
    assert {cell.wavelet for cell in [selection.winner, *findings.fold_winners]} == {"sym5"}
    assert findings.nested_auc.value > 0.8
    assert len(selection.finalists) == 8
    assert [
        len(outcomes[selection.winner].folds.photos) for outcomes in (selection.screened, selection.finalists)
    ] == [60, 120]


def test_the_five_conditions():
    steady = {f"steady{n}": (0.80 + n / 100, 0.85, 0.86 - n / 200) for n in range(6)}
    table = {"spike": (0.6, 0.6, 0.99), **steady}
    areas = {
        Cell(name, size, "k"): area
        for name, row in table.items()
        for size, area in zip(RESOLUTIONS, row, strict=False)
    }
    ranked = {
        name[0] + name[-8:].strip(): wavelets for name, wavelets in ranking.conditions(areas, "k").items()
    }
    assert ranked["1568x426"] == ["spike", *list(steady)[:5]]
    assert ranked["2568x426"] == ["spike"]
    assert ranked["3272x1704"] == list(steady)[::-1]
    assert ranked["5568x426"] == list(steady)
    assert ranking.winner(areas).wavelet == "steady0"
