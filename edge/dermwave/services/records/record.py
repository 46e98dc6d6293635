"""One judged photo, and its line in a result log."""

import hashlib
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import NamedTuple

from dermwave.model import Prediction
from dermwave.services.resultlog import Result

_PREDICTION_KEYS = [field.name for field in fields(Prediction)]


class Label(NamedTuple):
    """What the sender says of a photo."""

    id: str
    """Chosen by the sender, so that a photo which is sent again is still one record."""
    mole_id: str
    mole: str
    """The mole's name. It is not what makes two photos one mole: two patients may share it."""
    upload_name: str
    time: datetime


@dataclass(frozen=True)
class Record:
    label: Label
    prediction: Prediction
    """Its `image` is the saved photo's name in the folder."""
    threshold: float
    sha256: str
    bytes: int
    is_saved: bool = False
    save_error: str | None = None

    def to_result(self, modified_ns: int) -> Result:
        return {
            **asdict(self.prediction),
            "threshold": self.threshold,
            "time": self.label.time.isoformat(timespec="seconds"),
            "sha256": self.sha256,
            "bytes": self.bytes,
            "modified_ns": modified_ns,
            "id": self.label.id,
            "mole_id": self.label.mole_id,
            "mole": self.label.mole,
            "upload_name": self.label.upload_name,
        }

    @classmethod
    def from_result(cls, result: Result) -> "Record":
        """A line that `watch` wrote is a mole of its own, with no name."""
        own_id = id_of(result)
        label = Label(
            own_id,
            result.get("mole_id", own_id),
            result.get("mole", ""),
            result.get("upload_name") or result["image"] or "",
            datetime.fromisoformat(result["time"]),
        )
        prediction = Prediction(**{key: result[key] for key in _PREDICTION_KEYS if key in result})
        return cls(label, prediction, result["threshold"], result["sha256"], result["bytes"], is_saved=True)


def id_of(result: Result) -> str:
    if "id" in result:
        return str(result["id"])
    return hashlib.sha256(ascii([result["image"], result["sha256"]]).encode()).hexdigest()[:32]
