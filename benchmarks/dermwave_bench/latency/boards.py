"""Estimates of a real board's milliseconds, from counted instructions. No board was run.

docs/benchmark.md holds the bounds against published timings.
"""

from typing import Any, NamedTuple

_SYSTEM_BYTES = 250e6
"""What graphics and Raspberry Pi OS keep of a board's memory."""


class Board(NamedTuple):
    name: str
    gigahertz: tuple[float, float]
    """Of its slowest and its fastest revision."""
    instructions_per_cycle: tuple[float, float]
    memory_bytes: float
    """Of its smallest version."""

    def milliseconds(self, instructions: float) -> tuple[float, float]:
        """The least and the most."""
        slowest, fastest = (
            1e6 * clock * rate
            for clock, rate in zip(self.gigahertz, self.instructions_per_cycle, strict=True)
        )
        return instructions / fastest, instructions / slowest

    def fits(self, peak_bytes: float) -> bool:
        return peak_bytes <= self.memory_bytes - _SYSTEM_BYTES


BOARDS = (
    Board("Zero 2", (1.0, 1.0), (0.4, 1.1), 512e6),
    Board("Pi 3", (1.2, 1.4), (0.4, 1.1), 1e9),
    Board("Pi 4", (1.5, 1.8), (0.5, 1.5), 1e9),
    Board("Pi 5", (2.4, 2.4), (1.0, 2.8), 1e9),
)


def estimates(instructions: dict[str, float], peak_bytes: dict[str, float]) -> dict[str, Any]:
    """Both are by the name of the work."""
    return {
        board.name: {
            "estimated_ms": {work: board.milliseconds(count) for work, count in instructions.items()},
            "fits_in_memory": {work: board.fits(peak) for work, peak in peak_bytes.items()},
        }
        for board in BOARDS
    }
