"""Time and memory of the desktop commands, on random parts of a data set.

python -m dermwave_bench.experiments.desktop 2000,20000 DATA...
"""

import csv
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx

from dermwave import Model
from dermwave_bench.experiments.commands import seconds_and_bytes
from dermwave_export.writing import sealed
from dermwave_train.data import load_dataset
from dermwave_train.data.dataset import Sample
from dermwave_train.reports.columns import in_columns


def main(counts: list[int], data: list[Path]) -> None:
    samples = load_dataset(data).samples
    shuffled = [samples[index] for index in np.random.default_rng(0).permutation(len(samples))]
    rows = [["photos", "command", "seconds", "MB"]]
    for count in counts:
        with tempfile.TemporaryDirectory() as folder:
            _write_labels(Path(folder, "labels.csv"), shuffled[:count])
            rows += [[str(count), *row] for row in _commands(Path(folder))]
    print(in_columns(rows))


def _write_labels(path: Path, samples: Sequence[Sample]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["image", "diagnosis", "lesion_id", "patient_id"])
        table.writerows([one.path.resolve(), one.diagnosis, one.lesion, one.group] for one in samples)


def _commands(folder: Path) -> Iterator[list[str]]:
    for arguments in (
        ["dataset", "labels.csv"],
        ["train", "labels.csv", "-o", "run"],
        ["export", "run", "-o", "model.onnx"],
        ["evaluate", "labels.csv", "--model", "model.onnx", "-o", "report"],
    ):
        if arguments[0] == "evaluate":
            _forget_photos(folder / "model.onnx")
        seconds, peak = seconds_and_bytes(arguments, folder)
        yield [arguments[0], f"{seconds:,.1f}", f"{peak / 1e6:,.0f}"]


def _forget_photos(path: Path) -> None:
    """Or `evaluate` would leave them all out."""
    metadata = replace(Model.load(path).metadata, training_hashes="")
    path.write_bytes(sealed(onnx.load(path), metadata))


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1].split(",")], list(map(Path, sys.argv[2:])))
