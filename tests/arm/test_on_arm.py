"""The aarch64 wheel under QEMU. `make test-arm` runs this folder."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from dermwave import packet_energies
from dermwave.features.paper import luma_plane
from dermwave.imaging.frame import read_frame
from dermwave_bench.emulation.guest import Guest, site
from dermwave_bench.emulation.tools import checked
from dermwave_bench.emulation.wheels import arm_site
from dermwave_train import WAVELETS, filter_bank

ROOT = Path(__file__).parents[2]
PI_3_AND_4 = ["cortex-a53", "cortex-a72"]
OLDEST = ("numpy==1.24.2", "pillow==9.4.0", "onnxruntime==1.17.3", "tqdm==4.64.1")

NEED_DESKTOP_LIBRARIES = ("_native", "services")

ENERGIES = """
import json, sys, numpy
from dermwave import FilterBank
from dermwave import packet_energies
plane, banks = numpy.load(sys.argv[1]), json.load(open(sys.argv[2]))
print(json.dumps([packet_energies(plane, FilterBank.from_dict(bank)).tolist() for bank in banks]))
"""
DERMWAVE = "import sys; from dermwave.cli import main; sys.exit(main())"


@pytest.mark.parametrize(("cpu", "oldest"), [("cortex-a72", False), ("cortex-a53", True)])
def test_the_edge_tests_pass(cpu, oldest, tmp_path):
    """Once on the newest libraries, and once on the oldest, which are Raspberry Pi OS Bookworm's."""
    wheel, newest = arm_site()
    guest = Guest(cpu, [wheel, site(OLDEST) if oldest else newest, site(("pytest>=8",))])
    options = ["-q", "-p", "no:cacheprovider", "--basetemp", tmp_path]
    options += [f"--ignore={ROOT}/tests/edge/{folder}" for folder in NEED_DESKTOP_LIBRARIES]
    assert guest.python(["-m", "pytest", ROOT / "tests/edge", *options], capture=False).returncode == 0


@pytest.mark.parametrize("cpu", PI_3_AND_4)
def test_energies_equal_the_hosts_bit_for_bit(cpu, tmp_path, mole):
    plane = luma_plane(read_frame(mole))[:216, :288].copy()
    plane[:100] = np.random.default_rng(0).integers(0, 2, (100, 288)) * 255
    banks = [filter_bank(name) for name in WAVELETS]
    np.save(tmp_path / "plane.npy", plane)
    (tmp_path / "banks.json").write_text(json.dumps([asdict(bank) for bank in banks]))
    done = checked(
        Guest(cpu, arm_site()).python(["-c", ENERGIES, tmp_path / "plane.npy", tmp_path / "banks.json"])
    )
    assert json.loads(done.stdout) == [packet_energies(plane, bank).tolist() for bank in banks]


@pytest.mark.parametrize("cpu", PI_3_AND_4)
def test_real_photos_get_the_hosts_verdicts(cpu, model, real_photos):
    done = Guest(cpu, arm_site()).python(["-c", DERMWAVE, "predict", *real_photos, "--format", "jsonl"])
    rows, expected = list(map(json.loads, done.stdout.splitlines())), list(map(model.predict, real_photos))
    assert done.stderr == ""
    assert [row["verdict"] for row in rows] == [prediction.verdict for prediction in expected]
    assert [row["score"] for row in rows] == pytest.approx(
        [prediction.score for prediction in expected], abs=1e-3
    )


def test_instruction_counts_have_not_grown(dermwave):
    """For a new baseline: dermwave bench --quick -o DIR, and copy its bench.json there."""
    status, out, _ = dermwave("bench", "--quick", "--compare", ROOT / "benchmarks/baseline/bench.json")
    print(out)
    assert status == 0
    assert "600x450 JPEG to verdict" in out.partition("change since")[2]
