"""Does the measured work, in the guest or natively: python -m dermwave_bench.latency.probe JOB.json"""

import contextlib
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dermwave import FilterBank, Model, packet_energies
from dermwave.features.feature_set import Transform
from dermwave.features.lesion.recipe import Version2
from dermwave.features.paper import luma_plane
from dermwave.imaging.frame import read_frame
from dermwave.model.checks import check_lesion
from dermwave.model.examination import examine_frame
from dermwave.model.screening import refusal
from dermwave.wavelets import packet_magnitudes, undecimated_bands
from dermwave_bench.rivals import contenders

CLOCK_OFFSET = 0x646572  # See counter.c.
_REPEATS_IN_A_ROW = 10
FRAME_WORK = "568x426 frame to verdict"
DECODE_ALONE = "scaled decode alone"


@dataclass(frozen=True)
class Case:
    work: str
    contender: str
    call: Callable[[], Any]
    answers: bool = True
    """Whether its result is an answer to be checked, and not just a step towards one."""


def cases(job: dict[str, Any]) -> Iterator[Case]:
    usual_photo = next(iter(job["photos"].values()))
    frame = read_frame(usual_photo)
    model = Model.load(job["contenders"]["dermwave"][1])
    yield from stages(model, usual_photo)

    plane = luma_plane(frame)
    for bank in map(FilterBank.from_dict, job["banks"]):
        yield Case(f"transform {bank.name}", "dermwave", partial(packet_energies, plane, bank))
        if job["rivals"]:
            yield Case(
                f"transform {bank.name}",
                "PyWavelets",
                partial(contenders.pywavelets_energies, plane, bank.name),
            )

    judges = {name: contenders.set_up(*recipe) for name, recipe in job["contenders"].items()}
    for name, judge in judges.items():
        yield Case(FRAME_WORK, name, partial(judge, frame.rgb))
    least = model.metadata.feature_set.read(usual_photo).rgb.shape[1::-1]
    for size, photo in job["photos"].items():
        for name, judge in judges.items():
            yield Case(f"{size} JPEG to verdict", name, partial(judge, photo))
        yield Case(
            f"{size} JPEG to verdict",
            DECODE_ALONE,
            partial(contenders.scaled_decode, photo, least),
            False,
        )


def stages(model: Model, photo: str) -> Iterator[Case]:
    """Decode, resize, "outline, checks and features", gate and SVM add up to a prediction."""
    features, bank, gate = model.metadata.feature_set, model.metadata.bank, model.gate
    frame = features.read(photo)
    decode = partial(contenders.scaled_decode, photo, frame.rgb.shape[1::-1])
    examine = partial(examine_frame, frame, features, bank, gate.bank if gate else None)
    _, row, gate_row = examine()
    transforms: list[Callable[[], object]] = []

    def noting(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: object) -> object:
            transforms.append(partial(function, *arguments))
            return transforms[-1]()

        return call

    noted = Transform(noting(packet_energies), noting(undecimated_bands), noting(packet_magnitudes))
    features.prepare(frame).measure(bank, noted)
    steps: dict[str, Callable[[], object]] = {
        "decode": decode,
        "resize": partial(features.read, decode()),
        "outline, colours and checks": lambda: check_lesion(Version2(frame)),
        "outline, checks and features": examine,
        "transform": lambda: [transform() for transform in transforms],
        "gate": partial(refusal, gate, gate_row, model.metadata.novelty, row),
        "SVM": partial(model.score_with_heads, row[None]),
    }
    yield from (Case(f"stage: {name}", "dermwave", call, answers=False) for name, call in steps.items())


def measure(job: dict[str, Any]) -> list[dict[str, Any]]:
    """The cases take turns, so that a busy spell of the machine falls on all alike."""
    work = list(cases(job))
    samples: list[list[tuple[int, float]]] = [[] for _ in work]
    with _instruction_clock() as instructions:
        for done in range(0, job["repeats"], _REPEATS_IN_A_ROW):
            for case, expected, taken in zip(work, job["expected"], samples, strict=True):
                _warm_and_check(case, expected)
                for _ in range(min(_REPEATS_IN_A_ROW, job["repeats"] - done)):
                    counted, started = instructions(), time.perf_counter()
                    case.call()
                    seconds = time.perf_counter() - started
                    taken.append((instructions() - counted, seconds))
    return [
        {
            "work": case.work,
            "contender": case.contender,
            "instructions": min(count for count, _ in taken) or None,
            "seconds": [seconds for _, seconds in taken],
        }
        for case, taken in zip(work, samples, strict=True)
    ]


def _warm_and_check(case: Case, expected: object) -> None:
    answer = case.call()
    if case.answers and not _agrees(np.asarray(answer, np.float64), np.asarray(expected), case.contender):
        sys.exit(f"{case.contender} gave a wrong answer for {case.work}")


def _agrees(answer: np.ndarray[Any, Any], expected: np.ndarray[Any, Any], contender: str) -> bool:
    # Processors round int8 networks differently at every layer, so those agree only roughly.
    tolerance = 0.5 if "int8" in contender else 2e-3
    return answer.shape == expected.shape and bool(
        np.linalg.norm(answer - expected) <= tolerance * np.linalg.norm(expected)
    )


@contextlib.contextmanager
def _instruction_clock() -> Iterator[Callable[[], int]]:
    """The count so far. Without QEMU's counter the file stays empty, and the clock stands at 0."""
    with tempfile.TemporaryFile() as file:
        yield lambda: int.from_bytes(os.pread(file.fileno(), 8, CLOCK_OFFSET), "little")


def scores(job: dict[str, Any]) -> list[float | None]:
    return list(map(contenders.set_up(*job["contender"]), job["photos"]))


if __name__ == "__main__":
    job = json.loads(Path(sys.argv[1]).read_bytes())
    tasks: dict[str, Callable[[dict[str, Any]], object]] = {"measure": measure, "scores": scores}
    print(json.dumps(tasks[job["task"]](job)))
