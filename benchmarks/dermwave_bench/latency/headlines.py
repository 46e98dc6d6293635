"""The few figures that a user asks for: our lead over the best rival, and what a real board would take."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from dermwave_bench.latency.benchmark import IMPORTS_ALONE, PORTABLE
from dermwave_bench.latency.boards import estimates
from dermwave_bench.latency.probe import DECODE_ALONE
from dermwave_train.reports.columns import in_columns

Costs: TypeAlias = dict[str, dict[str, float]]
"""By the work, and then by who did it."""

_FLOORS = (DECODE_ALONE, IMPORTS_ALONE)


def timed(results: dict[str, Any]) -> Costs:
    """Millions of instructions or, natively, milliseconds."""
    costs: Costs = {}
    for row in results["timings"]:
        cost = row["instructions"] / 1e6 if row["instructions"] else row["median_ms"]
        costs.setdefault(row["work"], {})[row["contender"]] = cost
    return costs


def verdicts(results: dict[str, Any]) -> Costs:
    return {work: costs for work, costs in timed(results).items() if work.endswith("verdict")}


def _peaks(results: dict[str, Any]) -> Costs:
    """Megabytes."""
    peaks: Costs = {}
    for row in results["peak_bytes"]:
        peaks.setdefault(row["work"], {})[row["contender"]] = row["bytes"] / 1e6
    return peaks


def _subject(results: dict[str, Any]) -> str:
    return PORTABLE if PORTABLE in results["model_bytes"] else "dermwave"


def leads(results: dict[str, Any]) -> str:
    """Each whole job beside the cheapest rival at it, and beside the work that nobody can avoid."""
    subject = _subject(results)

    def row(work: str, costs: dict[str, float]) -> list[str]:
        ours = costs[subject]
        rivals = {name: cost for name, cost in costs.items() if name not in (subject, *_FLOORS)}
        best = min(rivals, key=rivals.__getitem__, default=None)
        floor = next((costs[name] for name in _FLOORS if name in costs), None)
        return [
            *(work, _figure(ours)),
            *((_figure(rivals[best]), f"{rivals[best] / ours:.2f}") if best else ("-", "-")),
            *((_figure(floor), f"{ours / floor:.2f}") if floor else ("-", "-")),
            best or "",
        ]

    unit = "M instructions" if results["emulated"] else "median ms"
    rows = [[unit, subject, "best rival", "rival / ours", "floor", "ours / floor", "the best rival"]]
    rows += [row(work, costs) for work, costs in verdicts(results).items() if subject in costs]
    rows += [row(f"peak MB, {work}", costs) for work, costs in _peaks(results).items() if len(costs) > 1]
    return in_columns(rows)


def on_boards(results: dict[str, Any]) -> dict[str, Any]:
    subject = _subject(results)
    return estimates(
        {work: costs[subject] * 1e6 for work, costs in verdicts(results).items() if subject in costs},
        {work: peaks[subject] * 1e6 for work, peaks in _peaks(results).items() if subject in peaks},
    )


def board_table(boards: dict[str, Any]) -> Iterator[str]:
    any_board = next(iter(boards.values()))
    rows = [["estimated ms", *boards]]
    for work in any_board["estimated_ms"]:
        ranges = (board["estimated_ms"][work] for board in boards.values())
        rows.append([work, *(f"{_rough(least)} to {_rough(most)}" for least, most in ranges)])
    for work in any_board["fits_in_memory"]:
        fits = (board["fits_in_memory"][work] for board in boards.values())
        rows.append([f"fits in memory, {work}", *("yes" if does else "NO" for does in fits)])
    yield in_columns(rows)
    yield "These are estimates, from each board's clock and bounds on its instructions per cycle."
    yield "They leave out reading the SD card. On a board, `dermwave bench --cpu native` measures."


def _figure(cost: float) -> str:
    return f"{cost:.2f}" if cost < 10 else f"{cost:.1f}"


def _rough(milliseconds: float) -> str:
    return f"{float(f'{milliseconds:.2g}'):,g}"
