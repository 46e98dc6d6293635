"""Charts, each as the address of an image that a page can hold in itself."""

import base64
import io
from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_curve

from dermwave_train.arrays import Bools, Floats
from dermwave_train.evaluation.metrics import Estimate

_MARKERS = "os^Dv"


def dots(names: Sequence[str], panels: Mapping[str, Mapping[str, Sequence[float]]], label: str) -> str:
    """One panel above another, each with a dot for every name in every series."""
    figure = Figure(figsize=(11, 1.2 + 2.2 * len(panels)), layout="constrained")
    all_axes = figure.subplots(len(panels), sharex=True, sharey=True, squeeze=False)[:, 0]
    for axes, (title, series) in zip(all_axes, panels.items(), strict=True):
        for (name, values), marker in zip(series.items(), cycle(_MARKERS)):
            axes.plot(names, values, marker, markersize=4, label=name)
        axes.set(title=title, ylabel=label, xmargin=0.5 / len(names))
        axes.tick_params("x", rotation=90, labelsize=8)
        axes.grid(alpha=0.25)
    figure.legend(*all_axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=3, frameon=False)
    return _address(figure)


def intervals(names: Sequence[str], series: Mapping[str, Sequence[Estimate]], label: str) -> str:
    figure, axes = _single((6, 3.6))
    for offset, ((name, estimates), marker) in enumerate(zip(series.items(), cycle(_MARKERS))):
        value, low, high = np.array(estimates).T
        at = np.arange(len(names)) + 0.06 * (offset - (len(series) - 1) / 2)
        axes.errorbar(at, value, np.abs([value - low, high - value]), marker=marker, capsize=3, label=name)
    axes.set(xticks=range(len(names)), xticklabels=names, ylabel=label, xlim=(-0.4, len(names) - 0.6))
    axes.legend(frameon=False)
    return _address(figure)


def ranking(estimates: Mapping[str, Estimate], label: str, reference: str) -> str:
    """A row for each name, from the top down, and a line at the reference's value."""
    figure, axes = _single((8, 0.9 + 0.24 * len(estimates)))
    value, low, high = np.array(list(estimates.values())).T
    axes.errorbar(value, range(len(value)), xerr=np.abs([value - low, high - value]), fmt="o", markersize=4)
    axes.axvline(estimates[reference].value, color="grey", linestyle=":", linewidth=1)
    axes.set_yticks(range(len(value)), list(estimates), parse_math=False)
    axes.set(xlabel=label, ylim=(len(value) - 0.5, -0.5))
    return _address(figure)


def roc(series: Mapping[str, tuple[Bools, Floats]], threshold: float) -> str:
    """A dot marks the operating point."""
    figure, axes = _unit_square("1 - specificity", "sensitivity")
    lines = []
    for is_melanoma, scores in series.values():
        lines += axes.plot(*roc_curve(is_melanoma, scores)[:2])
        flagged = scores >= threshold
        axes.plot(flagged[~is_melanoma].mean(), flagged[is_melanoma].mean(), "o", color=lines[-1].get_color())
    axes.legend(lines, [name.replace("$", r"\$") for name in series], frameon=False, loc="lower right")
    return _address(figure)


def calibration(series: Mapping[str, tuple[Bools, Floats]]) -> str:
    figure, axes = _unit_square("mean score", "share of melanomas")
    for labels, ranks in series.values():
        is_melanoma, scores = labels[ranks <= 1], ranks[ranks <= 1]  # A refusal has no score.
        if not len(scores):
            continue
        bins = int(np.clip(len(scores) // 40, 2, 10))
        shares, means = calibration_curve(is_melanoma, scores, n_bins=bins, strategy="quantile")
        axes.plot(means, shares, "o-", markersize=4)
    return _address(figure)


def _single(size: tuple[float, float]) -> tuple[Figure, Axes]:
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots()
    axes.grid(alpha=0.25)
    return figure, axes


def _unit_square(across: str, up: str) -> tuple[Figure, Axes]:
    figure, axes = _single((4.6, 4.6))
    axes.axline((0, 0), slope=1, color="grey", linestyle=":", linewidth=1)
    axes.set(xlabel=across, ylabel=up, xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    return figure, axes


def as_svg(figure: Figure) -> bytes:
    svg = io.BytesIO()
    with rc_context({"svg.hashsalt": "dermwave", "svg.fonttype": "none"}):  # The same bytes every time.
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()


def _address(figure: Figure) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(as_svg(figure)).decode()
