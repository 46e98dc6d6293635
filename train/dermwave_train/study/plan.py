"""What a study compares, and on which photos."""

from dataclasses import dataclass, replace

import numpy as np

from dermwave.errors import DermwaveError
from dermwave.features import FeatureSet
from dermwave.imaging.frame import Size, scale_to_fit
from dermwave_train.data import DataSet
from dermwave_train.evaluation.folds import require_both_classes, subsample
from dermwave_train.modelling.banks import filter_bank

RESOLUTIONS: tuple[Size, ...] = ((2272, 1704), (1136, 852), (568, 426), (284, 213))
PAPER_TRIALS = 60
DEFAULT_TRIALS = 20
MAX_PHOTOS = 5000

# A few small photos should not cost everyone else a resolution.
_SHARE_THAT_MUST_HAVE_IT = 0.95


@dataclass(frozen=True)
class Plan:
    feature_set: FeatureSet
    wavelets: tuple[str, ...]
    kernels: tuple[str, ...]
    resolutions: tuple[Size, ...] = ()
    """If empty, those of the paper's that the photos really have."""
    enlarge: bool = True
    trials: int = DEFAULT_TRIALS
    exhaustive: bool = False
    balance: float = np.inf
    """The most photos of the larger class for each of the smaller."""
    seed: int = 0

    @property
    def is_as_trained(self) -> bool:
        """Whether a cell is `train`'s model, with its scaler and heads. Else it is the paper's SVM."""
        return bool(self.feature_set.scaling.muting)

    @property
    def twins(self) -> dict[str, str]:
        """Maps each wavelet to the first with the same taps, which is computed for both."""
        first: dict[object, str] = {}
        banks = map(filter_bank, self.wavelets)
        return {bank.name: first.setdefault((bank.low, bank.high), bank.name) for bank in banks}

    @property
    def distinct_wavelets(self) -> list[str]:
        return list(dict.fromkeys(self.twins.values()))


def size_name(size: Size) -> str:
    return f"{size[0]}x{size[1]}"


def settle(plan: Plan, dataset: DataSet) -> tuple[Plan, DataSet, list[str]]:
    """Fixes the resolutions and the photos, the same for all of them, and remarks on both."""
    both = dataset.melanomas_and_nevi()
    require_both_classes(both.is_melanoma, both.groups)
    dataset = dataset.where(dataset.labels != "other") if plan.is_as_trained else both
    lacking = {
        size: [index for index, sample in enumerate(dataset.samples) if scale_to_fit(sample.size, size) > 1]
        for size in plan.resolutions or RESOLUTIONS
    }
    remarks = []
    if not plan.resolutions:
        had = tuple(
            size for size in RESOLUTIONS if 1 - len(lacking[size]) / len(dataset) >= _SHARE_THAT_MUST_HAVE_IT
        )
        if not had:
            raise DermwaveError("the photos are smaller than 284x213; name a size with --resolutions")
        remarks += [
            f"Left out {size_name(size)}: {len(lacking[size])} of {len(dataset)} photos are smaller."
            for size in RESOLUTIONS
            if size not in had
        ]
        plan = replace(plan, resolutions=had, enlarge=False)
    if plan.enlarge:
        remarks += [
            f"{len(small)} of {len(dataset)} photos were enlarged to {size_name(size)}, which adds no detail."
            for size, small in lacking.items()
            if small
        ]
    else:
        dataset = dataset.without(
            {i: f"smaller than {size_name(s)}" for s in plan.resolutions[::-1] for i in lacking[s]}
        )

    limit = 2 * len(dataset) if plan.exhaustive else MAX_PHOTOS
    dataset, sampling = sample_of(dataset, limit, plan.seed, plan.balance)
    return plan, dataset, remarks + sampling


def sample_of(dataset: DataSet, limit: int, seed: int, ratio: float = np.inf) -> tuple[DataSet, list[str]]:
    """About `limit` photos at most, and a remark if any were left out."""
    chosen = subsample(dataset.is_cancer, dataset.groups, limit, seed, ratio)
    sample = dataset.where(chosen)
    require_both_classes(sample.is_melanoma, sample.groups)
    remark = f"Studied a random sample of {len(sample)} of the {len(dataset)} photos."
    return sample, [] if chosen.all() else [remark]
