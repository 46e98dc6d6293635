import csv
import json
import shutil
import sqlite3
import subprocess
import sys
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn import metrics as oracle

from dermwave_train.compare import comparison
from dermwave_train.compare.methods import METHODS
from dermwave_train.data import load_dataset
from dermwave_train.data.findings import MENZIES, SEVEN_POINT
from dermwave_train.execution.runner import TaskRunner

DERMWAVE = Path(sys.executable).with_name("dermwave")
FEW = ["--methods", "abcd,DB3_10_rbf"]


def table(path, without=None):
    rows = csv.DictReader(path.read_text().splitlines())
    return [{key: value for key, value in row.items() if key != without} for row in rows]


def results(folder):
    return {row["method"]: row for row in table(folder / "results.csv", without="ms_per_photo")}


def cached(folder):
    with closing(sqlite3.connect(folder / "cache.sqlite")) as cache:
        return dict(cache.execute("SELECT key, rowid FROM results"))


@pytest.fixture(scope="module")
def everything(clinic, tmp_path_factory, save_network):
    folder = tmp_path_factory.mktemp("comparison")
    network = save_network(tmp_path_factory.mktemp("network") / "<i>$_$.onnx")
    done = subprocess.run(
        [DERMWAVE, "compare", clinic, "-o", folder, "--embedding", network], capture_output=True, text=True
    )
    assert (done.returncode, "Warning" in done.stderr) == (0, False), done.stderr
    return folder


@pytest.fixture
def resumed(everything, tmp_path):
    """A folder in which all the work on the clinic's photos is done."""
    (tmp_path / "out").mkdir()
    shutil.copy(everything / "cache.sqlite", tmp_path / "out")
    return tmp_path / "out"


def test_every_method_runs_and_tells_the_drawn_classes_apart(everything):
    rows = table(everything / "results.csv")
    assert {row["method"] for row in rows} == {*METHODS, "embedding:<i>$_$"} - {"seven-point", "menzies"}
    areas = [float(row["auc"]) for row in rows]
    assert areas == sorted(areas, reverse=True)
    assert min(areas) > 0.6
    assert all(float(row["ms_per_photo"]) > 0 for row in rows)


def test_the_figures_follow_from_the_scores(everything):
    rows, scores = results(everything), defaultdict(list)
    for row in table(everything / "scores.csv"):
        scores[row["method"]].append(
            [
                row["label"] == "melanoma",
                row["verdict"] == "suspicious",
                float(row["score"]),
                int(row["fold"]),
            ]
        )
    for name, row in rows.items():
        truth, flagged, score, fold = np.array(scores[name]).T
        expected = {
            "auc": np.mean([oracle.roc_auc_score(truth[fold == k], score[fold == k]) for k in range(5)]),
            "difference": float(row["auc"]) - float(rows["lesion"]["auc"]),
            "sensitivity": oracle.recall_score(truth, flagged),
            "specificity": oracle.recall_score(1 - truth, 1 - flagged),
            "mcc": oracle.matthews_corrcoef(truth, flagged),
        }
        assert {key: float(row[key]) for key in expected} == pytest.approx(expected, abs=1e-5), name
        assert float(row["auc_low"]) <= float(row["auc"]) <= float(row["auc_high"]) <= 1


def test_all_methods_have_the_same_folds_and_no_lesion_is_in_two(everything):
    scores = table(everything / "scores.csv")
    assert len({(Path(row["image"]).stem.rpartition("_")[0], row["fold"]) for row in scores}) == 40


def test_the_report_stands_alone_shows_rules_and_keeps_names_as_text(everything):
    page = (everything / "report.html").read_text()
    assert "Left out menzies" in page
    assert "melanoma if " in page
    assert "embedding:&lt;i&gt;" in page
    assert not any(text in page for text in ("<i>", "http", ">nan"))
    assert json.loads((everything / "comparison.json").read_text())["photos"] == {"melanoma": 25, "nevus": 25}


def test_a_second_run_does_nothing_twice(everything, resumed, clinic, dermwave):
    status, out, _ = dermwave("compare", clinic, "-o", resumed, *FEW)
    assert (status, len(out.splitlines())) == (0, 4)
    assert cached(resumed) == cached(everything)
    assert results(resumed) == {name: results(everything)[name] for name in ("lesion", "abcd", "db3-10-rbf")}


def test_a_model_file_that_was_replaced_is_run_again(resumed, clinic, dermwave, tmp_path, save_network):
    scores = []
    for operator in ("Identity", "Abs"):
        network = save_network(tmp_path / "net.onnx", operator)
        dermwave(
            "compare",
            clinic,
            "-o",
            resumed,
            "--methods",
            "embedding:net",
            "--embedding",
            network,
            "--jobs",
            1,
        )
        scores.append(table(resumed / "scores.csv")[-1])
    assert scores[0]["method"] == "embedding:net"
    assert scores[0]["score"] != scores[1]["score"]


def test_a_dask_cluster_gives_the_same_results(everything, clinic, cluster, tmp_path):
    command = [DERMWAVE, "compare", clinic, "-o", tmp_path, *FEW, "--scheduler", cluster.scheduler.address]
    subprocess.run(command, check=True, capture_output=True)
    assert sum(cluster.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    assert results(tmp_path).items() < results(everything).items()


def test_a_photos_own_label_and_its_folds_have_no_say_in_its_score(clinic, resumed, monkeypatch):
    dataset, methods = load_dataset([clinic]), {name: METHODS[name] for name in ("lesion", "db3-10-rbf")}
    with TaskRunner(resumed / "cache.sqlite", jobs=1) as runner:
        honest = comparison.compare(runner, dataset, methods, seed=0)
        first = honest.folds == 0
        swapped = [
            replace(sample, label={"nevus": "melanoma", "melanoma": "nevus"}[sample.label])
            if swap
            else sample
            for sample, swap in zip(dataset.samples, first, strict=True)
        ]
        monkeypatch.setattr(comparison, "assign_folds", lambda *_: honest.folds)
        misled = comparison.compare(runner, replace(dataset, samples=swapped), methods, seed=0)
    for name in methods:
        assert np.array_equal(honest.outcomes[name].decisions == misled.outcomes[name].decisions, first)


@pytest.fixture
def with_findings(clinic, tmp_path):
    """Melanomas have every finding but Menzies' negative ones, and nevi only those."""

    def write(change=lambda line, cells: cells, apart=False):
        folder = shutil.copytree(clinic, tmp_path / "clinic")
        names = list(dict.fromkeys([*SEVEN_POINT, *MENZIES]))
        header, *lines = (folder / "labels.csv").read_text().splitlines()
        rows = [
            [*header.split(","), *(n.replace("_", " ").replace("colour", "Color").upper() for n in names)]
        ]
        for number, line in enumerate(lines, start=2):
            cells = [["Absent", "1.0"][(",melanoma," in line) != (name in MENZIES[:2])] for name in names]
            rows.append([*line.split(","), *change(number, cells)])
        text = "\n".join(";".join(row[:1] + row[4:] if apart else row) for row in rows)
        (folder / ("findings.csv" if apart else "labels.csv")).write_text(text)
        return folder

    return write


@pytest.mark.parametrize("apart", [False, True], ids=["in the label table", "in a table of their own"])
def test_checklists_are_scored_on_the_photos_that_have_findings(with_findings, resumed, dermwave, apart):
    data = with_findings(lambda line, cells: ["", *cells[1:]] if line < 12 else cells, apart)
    status, _, errors = dermwave(
        "compare", data, "-o", resumed, "--methods", "seven-point,menzies", "--jobs", 1
    )
    assert (status, "Scored seven-point on 40 of 50 photos" in errors) == (0, True)
    rows = {row["method"]: row for row in table(resumed / "results.csv")}
    for name, photos in {"seven-point": "40", "menzies": "50"}.items():
        assert [rows[name][key] for key in ("auc", "mcc", "photos", "ms_per_photo")] == ["1", "1", photos, ""]
        assert 0.75 < float(rows[name]["auc_low"]) < 0.85  # Some twenty lesions cannot show perfection.


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda line, cells: ["-", *cells[1:]] if line == 7 else cells, "line 7: atypical_network is '-'"),
        (lambda line, cells: cells if line < 6 else ["", *cells[1:]], "write 0 for an absent one"),
    ],
)
def test_unusable_findings_are_named_and_stop_only_a_run_that_asks_for_them(
    change, cause, with_findings, resumed, dermwave
):
    data = with_findings(change)
    for methods, expected in {"seven-point": 2, "abcd,seven*": 0}.items():
        status, _, errors = dermwave("compare", data, "-o", resumed, "--methods", methods)
        assert (status, cause in errors) == (expected, True)


def test_photos_that_cannot_be_read_are_left_out_for_all_and_sources_are_told_apart(
    clinic, resumed, dermwave, mole, tmp_path
):
    for label in ("melanoma", "nevus"):
        (tmp_path / "more" / label).mkdir(parents=True)
    mole.save(tmp_path / "more/melanoma/whole.jpg")
    (tmp_path / "more/melanoma/cut.jpg").write_bytes(
        (tmp_path / "more/melanoma/whole.jpg").read_bytes()[:4000]
    )
    Image.new("RGB", (900, 40)).save(tmp_path / "more/nevus/strip.png")
    status, _, errors = dermwave("compare", clinic, tmp_path / "more", "-o", resumed, *FEW, "--jobs", 1)
    assert status == 0
    assert "cut.jpg" in errors
    assert "1 left out, too narrow" in errors
    assert {(row["photos"], row["auc_in_more"]) for row in results(resumed).values()} == {("51", "")}
    assert float(results(resumed)["lesion"]["auc_in_clinic"]) > 0.7


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--methods", "abcd,forest"], "unknown method 'forest'; choose from lesion, paper"),
        (["--methods", "menzies"], "no findings in the columns symmetric_pattern"),
        (["--embedding", "missing.onnx"], "missing.onnx"),
    ],
)
def test_a_wrong_call_is_refused_before_any_work(options, cause, clinic, dermwave, tmp_path):
    status, _, errors = dermwave("compare", clinic, "-o", tmp_path / "out", *options)
    assert (status, cause in errors, (tmp_path / "out").exists()) == (2, True, False)


def test_a_study_does_not_overwrite_a_comparison(everything, clinic, dermwave):
    status, _, errors = dermwave("study", clinic, "-o", everything)
    assert (status, "holds a comparison" in errors) == (2, True)
