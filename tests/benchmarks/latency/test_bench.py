import json
import re

import numpy as np
import onnx
import pytest
from onnx import helper

from dermwave_bench import cli
from dermwave_bench.emulation.tools import MissingToolError
from dermwave_bench.latency import benchmark, boards, headlines, probe, report


@pytest.fixture
def rival(tmp_path):
    """The smallest image model there is: the mean of each channel."""
    ends = [
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
        for name, shape in (("x", [1, 3, 32, 32]), ("y", None))
    ]
    graph = helper.make_graph(
        [helper.make_node("GlobalAveragePool", ["x"], ["y"])], "mean", ends[:1], ends[1:]
    )
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 15)], ir_version=8),
        tmp_path / "mean.onnx",
    )
    return tmp_path / "mean.onnx"


def test_a_host_that_cannot_emulate_is_told_why_and_measured_itself(
    dermwave, rival, clinic, tmp_path, monkeypatch
):
    def missing(_):
        raise MissingToolError("install the cross compiler")

    monkeypatch.setattr(cli, "arm_site", missing)
    monkeypatch.setattr(benchmark, "NATIVE_REPEATS", 4)
    status, out, err = dermwave("bench", "--rival", rival, "--data", clinic, "--limit", 10, "-o", tmp_path)
    results = json.loads((tmp_path / "bench.json").read_text())
    assert (status, results["emulated"]) == (1, False)
    assert "install the cross compiler" in err
    assert "peak memory" in out
    assert "estimated ms" not in out  # There are no instructions to estimate from.
    assert any(row["work"].startswith("real ") for row in results["timings"])
    assert {row["contender"] for row in results["timings"]} >= {
        "dermwave",
        "paper's stack",
        "PyWavelets",
        "mean",
    }
    assert all(0 < row["median_ms"] <= row["p95_ms"] for row in results["timings"])
    assert all(20e6 < row["bytes"] < 400e6 for row in results["peak_bytes"])
    assert (results["accuracy"]["meaning"], results["accuracy"]["photos"]) == ("accuracy", 10)
    assert results["accuracy"]["largest_score_difference_from_host"] == 0
    assert 0 < results["accuracy"]["largest_score_difference_from_pywavelets"] < 0.02
    assert (tmp_path / "bench.svg").read_text().count("</svg>") == 1


def test_a_wrong_answer_is_not_timed(monkeypatch):
    monkeypatch.setattr(probe, "cases", lambda job: [probe.Case("sums", "fast", lambda: np.zeros(3))])
    with pytest.raises(SystemExit, match="fast gave a wrong answer"):
        probe.measure({"expected": [[1, 2, 3]], "repeats": 1})


def test_the_headline_is_against_the_cheapest_rival_and_the_floor():
    costs = {"dermwave": 10e6, "dear": 90e6, "cheap": 30e6, probe.DECODE_ALONE: 8e6}
    results = {
        "emulated": True,
        "timings": [
            {"work": "to verdict", "contender": name, "instructions": n} for name, n in costs.items()
        ],
        "peak_bytes": [{"work": "huge", "contender": "dermwave", "bytes": 300e6}],
        "model_bytes": {},
    }
    assert headlines.leads(results).splitlines()[1].split()[2:] == [
        "10.0",
        "30.0",
        "3.00",
        "8.00",
        "1.25",
        "cheap",
    ]
    heading, times, memory, *notes = "\n".join(
        headlines.board_table(headlines.on_boards(results))
    ).splitlines()
    assert heading.split()[:4] == ["estimated", "ms", "Zero", "2"]
    assert times.split()[2:5] == ["9.1", "to", "25"]  # 10 M instructions at 1 GHz, and 1.1 to 0.4 a cycle.
    assert memory.split()[-4:] == ["NO", "yes", "yes", "yes"]
    assert "estimates" in notes[0]


@pytest.mark.parametrize(
    ("board", "instructions", "published_ms"),
    [("Zero 2", 156e6, (163, 234)), ("Pi 3", 156e6, (127,)), ("Pi 4", 89e6, (73,)), ("Pi 5", 46e6, (11.8,))],
)
def test_the_estimates_hold_published_timings(board, instructions, published_ms):
    """Of ncnn's MobileNetV3 on one thread. docs/benchmark.md has the sources."""
    least, most = next(known for known in boards.BOARDS if known.name == board).milliseconds(instructions)
    assert least < min(published_ms) <= max(published_ms) < most


def test_changes_compare_our_own_counts_for_the_same_work():
    def run(*rows):
        return {
            "timings": [dict(zip(("work", "contender", "instructions"), row, strict=True)) for row in rows]
        }

    old, new = (
        run(("a", "dermwave", 100), ("a", "rival", 1)),
        run(("a", "dermwave", 110), ("b", "dermwave", 5)),
    )
    assert report.changes(old, new) == {"a": pytest.approx(0.1)}


@pytest.mark.parametrize(
    ("option", "cause"),
    [("--rival", "not an ONNX model"), ("--compare", "damaged"), ("--wheel", "not an aarch64 wheel")],
)
def test_wrong_files_are_named(dermwave, tmp_path, option, cause):
    (tmp_path / "junk").write_text("junk")
    status, _, err = dermwave("bench", option, tmp_path / "junk")
    assert status == 2
    assert cause in err


def test_a_portable_file_is_timed_and_predict_names_the_model_to_use(
    dermwave, model, clinic, tmp_path, monkeypatch
):
    monkeypatch.setattr(benchmark, "NATIVE_REPEATS", 1)
    file = tmp_path / "portable.onnx"
    stand_in = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["" : 15]>
        brightness (uint8[height, width, 3] image) => (float score) {
            levels = Cast<to = 1>(image)
            score = ReduceMean<keepdims = 0>(levels)
        }""")
    helper.set_model_props(stand_in, {"dermwave.reasons": "[]", "dermwave.model": model.id})
    onnx.save(stand_in, file)
    status, out, _ = dermwave(
        "bench", "--cpu", "native", "--quick", "--model", file, "--data", clinic, "--limit", 4
    )
    assert status == 0
    assert re.search(r"median ms +portable graph +best rival.*\n568x426 frame to verdict.* dermwave\n", out)
    assert "largest score difference from host: 0\n" in out
    status, _, err = dermwave("predict", clinic, "--model", file)
    assert status == 2
    assert re.search(f"portable file.*{model.id}", err)
