"""pytest-benchmark cases for each stage and each public entry point, natively: `make bench`."""

import subprocess
import sys
from pathlib import Path

import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from dermwave import Model, extract_features, packet_energies
from dermwave.features.paper import luma_plane
from dermwave.imaging.frame import read_frame
from dermwave.model.explanation import explain
from dermwave.synthetic import draw_lesion
from dermwave_bench.latency import photos, probe
from dermwave_bench.rivals import contenders
from dermwave_export import export
from dermwave_train import filter_bank

MODEL = Model.load()
STAGES = [
    "decode",
    "resize",
    "outline, colours and checks",
    "outline, checks and features",
    "transform",
    "gate",
    "SVM",
]


@pytest.fixture(scope="module")
def jpegs(tmp_path_factory):
    return {size: str(path) for size, path in photos.write_jpegs(tmp_path_factory.mktemp("photos")).items()}


@pytest.mark.parametrize("stage", STAGES)
def test_stage(benchmark, jpegs, stage):
    cases = {case.work: case for case in probe.stages(MODEL, jpegs["600x450"])}
    benchmark(cases[f"stage: {stage}"].call)
    assert len(cases) == len(STAGES)


@pytest.mark.parametrize("wavelet", ["rbio3.1", "bior1.5", "db10"])
def test_packet_energies(benchmark, jpegs, wavelet):
    plane = luma_plane(read_frame(jpegs["600x450"]))
    expected = contenders.pywavelets_energies(plane, wavelet)
    assert benchmark(packet_energies, plane, filter_bank(wavelet)) == pytest.approx(
        expected, rel=0.002, abs=0.05
    )


@pytest.mark.parametrize("size", ["600x450", "2272x1704", "12-megapixel"])
def test_predict(benchmark, jpegs, size):
    assert benchmark(MODEL.predict, jpegs[size]).score is not None


@pytest.mark.parametrize(("name", "count"), [("paper", 252), ("lesion", 389)])
def test_extract_features(benchmark, jpegs, name, count):
    assert len(benchmark(extract_features, jpegs["600x450"], name, filter_bank("haar"))) == count


def test_explain(benchmark, jpegs):
    assert benchmark(explain, MODEL, jpegs["600x450"])[1].startswith(b"\x89PNG")


def test_load(benchmark):
    assert benchmark(Model.load).threshold == MODEL.threshold


def test_export(benchmark, tmp_path):
    bank, labels = filter_bank("haar"), [0, 1] * 10
    rows = [extract_features(draw_lesion(seed, label), "lesion", bank) for seed, label in enumerate(labels)]
    pipeline = make_pipeline(StandardScaler(), SVC()).fit(rows, labels)
    assert (
        benchmark(
            export, pipeline, tmp_path / "m.onnx", feature_set="lesion", bank=bank, threshold=0.5, rows=rows
        )
        < 1e-4
    )


def test_command_line(benchmark, jpegs):
    command = [Path(sys.executable).with_name("dermwave"), "predict", jpegs["600x450"]]
    assert b"suspicious" in benchmark(subprocess.check_output, command)
