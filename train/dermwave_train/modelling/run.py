"""A training run: a folder of plain data from which the model can be fitted again."""

import io
import zipfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dermwave.errors import DermwaveError
from dermwave.features import FeatureSet, find_feature_set
from dermwave.features.feature_set import Scaling
from dermwave.services.files import write_atomically
from dermwave.wavelets import FilterBank
from dermwave_train.execution.storage import read_json, write_json
from dermwave_train.modelling.calibration import Sigmoid
from dermwave_train.modelling.fitting import Choice, Examples
from dermwave_train.modelling.svm import Setting

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Run:
    feature_set: FeatureSet
    bank: FilterBank
    scaling: Scaling
    choice: Choice
    examples: Examples
    fingerprints: list[str]
    card: dict[str, Any]

    def save(self, folder: Path) -> None:
        arrays = io.BytesIO()
        np.savez(arrays, allow_pickle=False, fingerprints=self.fingerprints, **vars(self.examples))
        write_atomically(folder / "features.npz", arrays.getvalue())
        settings = {
            "feature_set": self.feature_set.name,
            "feature_set_version": self.feature_set.version,
            "filter_bank": asdict(self.bank),
            "scaling": self.scaling._asdict() | {"muting": list(self.scaling.muting.values())},
            "svm": self.choice.setting._asdict(),
            "sigmoid": self.choice.sigmoid._asdict(),
            "threshold": self.choice.threshold,
            "card": self.card,
        }
        write_json(folder / "run.json", FORMAT_VERSION, settings)

    @classmethod
    def load(cls, folder: Path) -> "Run":
        stored = read_json(folder / "run.json", "run", FORMAT_VERSION)
        try:
            arrays = dict(np.load(io.BytesIO((folder / "features.npz").read_bytes())))
            fingerprints = arrays.pop("fingerprints").tolist()
            feature_set = find_feature_set(stored["feature_set"], stored["feature_set_version"])
            muting = dict(zip(feature_set.scaling.muting, stored["scaling"]["muting"], strict=True))
            return cls(
                feature_set,
                FilterBank.from_dict(stored["filter_bank"]),
                Scaling(**stored["scaling"] | {"muting": muting}),
                Choice(Setting(**stored["svm"]), Sigmoid(**stored["sigmoid"]), stored["threshold"]),
                Examples(**arrays),
                fingerprints,
                stored["card"],
            )
        except (EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
            raise DermwaveError(f"the run in {folder} is damaged ({error}); train it again") from error
