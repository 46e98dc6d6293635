"""A benchmark's results as a table and a chart, alone or against an earlier run."""

from collections.abc import Iterator
from typing import Any

from matplotlib.figure import Figure

from dermwave.cli.info import outline
from dermwave_bench.latency import headlines
from dermwave_train.reports.charts import as_svg
from dermwave_train.reports.columns import in_columns

GROWTH_LIMIT = 0.05


def table(results: dict[str, Any]) -> Iterator[str]:
    emulated = results["emulated"]
    yield f"dermwave {results['dermwave']} on {results['machine']}, one thread"
    if emulated:
        yield "The times are the emulator's, not a Raspberry Pi's. Compare the instructions."
    yield ""
    costs = headlines.timed(results)
    rows = [["work", "contender", "M instructions", "median ms", "p95 ms", "x dermwave"]]
    for row in results["timings"]:
        instructions = f"{row['instructions'] / 1e6:.2f}" if emulated else "-"
        times = (f"{row[key]:.2f}" for key in ("median_ms", "p95_ms"))
        name, of_work = row["contender"], costs[row["work"]]
        ratio = "" if name == "dermwave" else f"{of_work[name] / of_work['dermwave']:.2f}"
        rows.append([row["work"], name, instructions, *times, ratio])
    if results["peak_bytes"]:
        rows += [[], ["peak memory", "contender", "MB"]]
        rows += [
            [row["work"], row["contender"], f"{row['bytes'] / 1e6:.1f}"] for row in results["peak_bytes"]
        ]
    yield in_columns(rows)
    sizes = {
        f"{kind} MB": {name: size / 1e6 for name, size in results[f"{kind}_bytes"].items()}
        for kind in ("model", "installed", "photo")
    }
    yield ""
    yield from outline(sizes | ({"accuracy": results["accuracy"]} if "accuracy" in results else {}))
    yield from ("", headlines.leads(results))
    if emulated:
        yield from ("", *headlines.board_table(results["boards"]))


def changes(old: dict[str, Any], new: dict[str, Any]) -> dict[str, float]:
    """The relative growth of dermwave's cost, for the work that both runs measured."""
    before, after = headlines.timed(old), headlines.timed(new)
    return {work: after[work]["dermwave"] / before[work]["dermwave"] - 1 for work in after if work in before}


def chart(results: dict[str, Any]) -> bytes:
    works = headlines.verdicts(results)
    figure = Figure(figsize=(9, 1.9 * len(works)), layout="constrained")
    for axes, work in zip(figure.subplots(len(works)), works, strict=True):
        costs = list(reversed(works[work].values()))
        names = [name.replace("$", r"\$") for name in reversed(works[work])]
        bars = axes.barh(
            names, costs, color=["#2b6cb0" if name == "dermwave" else "#a8b2bb" for name in names]
        )
        axes.bar_label(bars, fmt="%.1f", padding=3)
        axes.set_title(work, loc="left", fontsize=11)
        axes.set_xticks([])
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    unit = "Millions of instructions" if results["emulated"] else "Median milliseconds"
    figure.suptitle(f"{unit} on {results['machine']}")
    return as_svg(figure)
