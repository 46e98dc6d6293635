"""A study as files: `results.csv`, `study.json` and `report.html`."""

from collections import Counter
from pathlib import Path
from typing import Any

from dermwave.services.files import write_atomically
from dermwave_train import reports
from dermwave_train.evaluation.metrics import Estimate
from dermwave_train.execution.storage import write_csv, write_json
from dermwave_train.reports import charts
from dermwave_train.study import ranking
from dermwave_train.study.plan import size_name
from dermwave_train.study.ranking import Cell
from dermwave_train.study.results import FORMAT_VERSION, Results
from dermwave_train.study.search import areas


def save(results: Results, folder: Path) -> None:
    rows = results.rows()
    write_csv(folder / "results.csv", rows)
    write_atomically(folder / "report.html", _report(results, rows))
    write_json(folder / "study.json", FORMAT_VERSION, results.summary)


def _report(results: Results, rows: list[dict[str, Any]]) -> str:
    plan, selection = results.plan, results.findings.selection
    means = results.means()
    top = max(means.values(), key=lambda values: values[0])
    estimates = {key: Estimate.from_resamples(values) for key, values in means.items()}

    def by_wavelet(label: str, figure: str) -> str:
        panels = {
            size_name(size): {
                kernel: [
                    getattr(selection.screened[Cell(twin, size, kernel)].best, figure)
                    for twin in plan.twins.values()
                ]
                for kernel in plan.kernels
            }
            for size in plan.resolutions
        }
        return charts.dots(list(plan.twins), panels, label)

    return reports.render(
        "study.html",
        dataset=results.dataset,
        remarks=results.remarks,
        plan=plan,
        summary=results.summary,
        nested_auc=results.findings.nested_auc,
        fold_winners=Counter(
            f"{cell.wavelet} ({cell.kernel})" for cell in results.findings.fold_winners
        ).most_common(),
        conditions={
            kernel: ranking.conditions(areas(selection.finalists), kernel) for kernel in plan.kernels
        },
        finalists=[
            (cell, size_name(cell.resolution), outcome, results.gaps[cell])
            for cell, outcome in sorted(selection.finalists.items(), key=lambda item: -item[1].best.auc)
        ],
        means=[
            (k, size_name(s), estimates[k, s], Estimate.from_resamples(v - top))
            for (k, s), v in means.items()
        ],
        screening=next(iter(selection.screened.values())),
        unconverged=sum(row["unconverged_fits"] for row in rows if not row["same_as"]),
        auc_chart=by_wavelet("AUC", "auc"),
        vector_chart=by_wavelet("support vectors", "support_vectors"),
        mean_chart=charts.intervals(
            [size_name(size) for size in plan.resolutions],
            {kernel: [estimates[kernel, size] for size in plan.resolutions] for kernel in plan.kernels},
            "mean AUC over wavelets",
        ),
    )
