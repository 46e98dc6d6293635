"""What a study found: a row for each cell, and the wavelet to deploy."""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from dermwave.errors import DermwaveError
from dermwave.features import FeatureSet, find_feature_set
from dermwave.imaging.frame import FRAME_SIZE, Size
from dermwave.wavelets import kernel_taps
from dermwave_train.arrays import Floats
from dermwave_train.data import DataSet
from dermwave_train.evaluation.metrics import Estimate, mean_fold_auc, resample
from dermwave_train.execution.storage import read_json
from dermwave_train.modelling.banks import filter_bank
from dermwave_train.study import ranking
from dermwave_train.study.plan import Plan, size_name
from dermwave_train.study.ranking import Cell
from dermwave_train.study.search import Findings, Outcome, areas

FORMAT_VERSION = 1


def read_choice(folder: Path) -> tuple[FeatureSet, str, str]:
    """The feature set, wavelet and kernel that a finished study chose."""
    study = read_json(folder / "study.json", "study", FORMAT_VERSION)
    if not (choice := study.get("deploy")):
        raise DermwaveError(f"the study in {folder} chose nothing, as it left out {size_name(FRAME_SIZE)}")
    feature_set = find_feature_set(study["feature_set"], study["feature_set_version"])
    return feature_set, choice["wavelet"], choice["kernel"]


@dataclass
class Results:
    plan: Plan
    dataset: DataSet
    findings: Findings
    remarks: list[str]

    @cached_property
    def summary(self) -> dict[str, Any]:
        return {
            "feature_set": self.plan.feature_set.name,
            "feature_set_version": self.plan.feature_set.version,
            "resolutions": " ".join(map(size_name, self.plan.resolutions)),
            "photos": {label: count for label, count in self.dataset.counts.items() if count},
            "seed": self.plan.seed,
            "deploy": self._deployment(),
        }

    def rows(self) -> list[dict[str, Any]]:
        selection = self.findings.selection
        rows = []
        for wavelet, twin in self.plan.twins.items():
            for cell in (cell for cell in selection.screened if cell.wavelet == twin):
                outcome = selection.finalists.get(cell, selection.screened[cell])
                setting, gap = outcome.best.setting, self.gaps.get(cell)
                rows.append(
                    {
                        "wavelet": wavelet,
                        "resolution": size_name(cell.resolution),
                        "kernel": cell.kernel,
                        "auc": outcome.best.auc,
                        "trials": outcome.trials,
                        "sample_size": len(outcome.folds.photos),
                        "finalist": cell in selection.finalists,
                        "within_noise_of_best": None if gap is None else gap.high >= 0,
                        "screening_auc": selection.screened[cell].best.auc,
                        "c": setting.c,
                        "gamma": setting.shape / self._axes
                        if cell.kernel in ("gaussian", "cauchy")
                        else None,
                        "degree": int(setting.shape) if cell.kernel == "polynomial" else None,
                        "support_vectors": round(outcome.best.support_vectors),
                        "unconverged_fits": outcome.unconverged,
                        "same_as": twin if twin != wavelet else None,
                    }
                )
        return rows

    @property
    def _axes(self) -> int:
        """How many numbers the SVM sees."""
        return self.plan.feature_set.scaling.axes or len(self.plan.feature_set.names)

    def _deployment(self) -> dict[str, Any] | None:
        if self.findings.nested_auc is None:
            return None
        cell = self.findings.selection.winner
        vectors = round(self.findings.selection.finalists[cell].best.support_vectors)
        taps_per_sample = np.count_nonzero(kernel_taps(filter_bank(cell.wavelet))[0][0]) / 2
        return {
            "wavelet": cell.wavelet,
            "kernel": cell.kernel,
            "nested_auc": self.findings.nested_auc._asdict(),
            "chosen_in_folds": sum(other.wavelet == cell.wavelet for other in self.findings.fold_winners),
            "within_noise": [
                other.wavelet
                for other, gap in self.gaps.items()
                if other[1:] == cell[1:] and other != cell and gap.high >= 0
            ],
            "cost": {
                "transform_multiply_adds": round(taps_per_sample * self.plan.feature_set.filtered_samples),
                "support_vectors": vectors,
                "svm_multiply_adds": vectors * self._axes,
            },
        }

    def _resampled(self, outcome: Outcome) -> Floats:
        photos = outcome.folds.photos
        area = partial(
            mean_fold_auc, self.dataset.is_cancer[photos], outcome.best.decisions, outcome.folds.fold_of
        )
        return resample(area, self.dataset.groups[photos])

    @cached_property
    def gaps(self) -> dict[Cell, Estimate]:
        """Each finalist's AUC less the best one's at its resolution and kernel, on paired resamples."""
        finalists = self.findings.selection.finalists
        resampled = {cell: self._resampled(outcome) for cell, outcome in finalists.items()}
        gaps = {}
        for cell, values in resampled.items():
            leader = ranking.at_resolution(areas(finalists), cell.kernel, cell.resolution)[0]
            gaps[cell] = Estimate.from_resamples(values - resampled[cell._replace(wavelet=leader)])
        return gaps

    def means(self) -> dict[tuple[str, Size], Floats]:
        """Resamples of the mean over wavelets. It uses the screening, where all cells had equal effort."""
        screened = self.findings.selection.screened
        return {
            (kernel, size): np.mean(
                [
                    self._resampled(screened[Cell(wavelet, size, kernel)])
                    for wavelet in self.plan.distinct_wavelets
                ],
                axis=0,
            )
            for kernel in self.plan.kernels
            for size in self.plan.resolutions
        }
