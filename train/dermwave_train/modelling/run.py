"""A training run: a folder of plain data, with the fitted model and the rows that it was fitted to."""

import io
import json
import zipfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dermwave.errors import DermwaveError
from dermwave.features import FeatureSet, find_feature_set
from dermwave.model.gate import Gate
from dermwave.services.files import write_atomically
from dermwave.wavelets import FilterBank
from dermwave_train.arrays import Floats
from dermwave_train.execution.storage import read_json, write_json
from dermwave_train.modelling.adaptation import Adapted
from dermwave_train.modelling.classifier import Classifier
from dermwave_train.modelling.format_1 import from_format_1
from dermwave_train.modelling.reduced_svm import ReducedSvms
from dermwave_train.modelling.svm import Setting
from dermwave_train.modelling.whitening import Scaler

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Run:
    feature_set: FeatureSet
    bank: FilterBank
    classifier: Classifier | Adapted
    gate: Gate | None
    """Only if the run fitted one of its own."""
    rows: Floats
    labels: NDArray[np.str_]
    fingerprints: list[str]
    card: dict[str, Any]

    def save(self, folder: Path) -> None:
        svms, arrays = self.classifier.logits, io.BytesIO()
        np.savez(
            arrays,
            allow_pickle=False,
            rows=self.rows.astype(np.float32),
            labels=self.labels,
            fingerprints=self.fingerprints,
            gate=json.dumps(self.gate and self.gate.to_dict()).encode(),
            base=np.frombuffer(
                self.classifier.base if isinstance(self.classifier, Adapted) else b"", np.uint8
            ),
            centres=svms.centres,
            coefficients=svms.coefficients,
            intercepts=svms.intercepts,
            **svms.scaler._asdict(),
        )
        write_atomically(folder / "features.npz", arrays.getvalue())
        settings = {
            "feature_set": self.feature_set.name,
            "feature_set_version": self.feature_set.version,
            "filter_bank": asdict(self.bank),
            "svm": svms.setting._asdict(),
            "contrasts": self.classifier.contrasts,
            "threshold": self.classifier.threshold,
            "card": self.card,
        }
        write_json(folder / "run.json", FORMAT_VERSION, settings)

    @classmethod
    def load(cls, folder: Path) -> "Run":
        stored = read_json(folder / "run.json", "run", FORMAT_VERSION)
        try:
            stored |= np.load(io.BytesIO((folder / "features.npz").read_bytes()))
            if stored["format_version"] == 1:
                stored |= from_format_1(stored)
            scaler = Scaler(*(stored[name] for name in Scaler._fields))
            svms = ReducedSvms(
                scaler,
                Setting(**stored["svm"]),
                stored["centres"],
                stored["coefficients"],
                stored["intercepts"],
            )
            fitted, base = (tuple(stored["contrasts"]), svms, stored["threshold"]), stored["base"].tobytes()
            gate = json.loads(stored["gate"].item())
            return cls(
                find_feature_set(stored["feature_set"], stored["feature_set_version"]),
                FilterBank.from_dict(stored["filter_bank"]),
                Adapted(base, *fitted) if base else Classifier(*fitted),
                gate and Gate.from_dict(gate),
                stored["rows"].astype(np.float64),
                stored["labels"],
                stored["fingerprints"].tolist(),
                stored["card"],
            )
        except (EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
            raise DermwaveError(f"the run in {folder} is damaged ({error}); train it again") from error
