"""What a model file says beside its graph, and how that is kept in ONNX metadata."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Final, Literal

from dermwave.errors import DermwaveError, ModelError, PortableModelError
from dermwave.features import FeatureSet, find_feature_set
from dermwave.model.gate import Gate
from dermwave.model.novelty import NoveltyDetector
from dermwave.wavelets import FilterBank

FORMAT_VERSION = 2
INPUT_NAME = "features"
OUTPUT_NAME = "score"
HEADS_NAME = "scores"
"""The graph's second output, which only a model with several heads has."""
BORROWED: Final = "builtin"
"""In place of a gate: the built-in model's. Format 1 had none."""

_PREFIX = "dermwave."
_UNSEALED = b"crc32:--------"


@dataclass(frozen=True)
class Metadata:
    feature_set: FeatureSet
    bank: FilterBank
    threshold: float
    card: dict[str, Any]
    training_hashes: str = ""
    """Space-separated fingerprints of the photos that the model has seen."""
    novelty: NoveltyDetector | None = None
    ordinary_row: tuple[float, ...] = ()
    """The features of an ordinary nevus, which an explanation compares a lesion with."""
    heads: tuple[str, ...] = ("melanoma",)
    gate: Gate | Literal["builtin"] | None = None

    def __post_init__(self) -> None:
        if not 0 < self.threshold < 1:
            raise DermwaveError(f"the threshold must lie between 0 and 1, not {self.threshold}")

    def to_properties(self) -> dict[str, str]:
        """The ONNX metadata. The file made with it must then go through `seal`."""
        properties = {
            "format_version": str(FORMAT_VERSION),
            "feature_set": self.feature_set.name,
            "feature_set_version": str(self.feature_set.version),
            "filter_bank": json.dumps(asdict(self.bank)),
            "threshold": repr(float(self.threshold)),
            "card": json.dumps(self.card),
            "training_hashes": self.training_hashes,
            "novelty": json.dumps(self.novelty and self.novelty.to_dict()),
            "ordinary_row": json.dumps(self.ordinary_row),
            "heads": json.dumps(self.heads),
            "gate": json.dumps(self.gate.to_dict() if isinstance(self.gate, Gate) else self.gate),
            "checksum": _UNSEALED.decode(),
        }
        return {_PREFIX + key: value for key, value in properties.items()}

    @classmethod
    def from_properties(cls, properties: Mapping[str, str], file: bytes) -> "Metadata":
        """Raises ModelError for a foreign, newer or damaged file."""
        ours = {
            key.removeprefix(_PREFIX): value for key, value in properties.items() if key.startswith(_PREFIX)
        }
        if not ours:
            raise ModelError("an ONNX file, but not a dermwave model; make one with `dermwave export`")
        if "reasons" in ours:
            raise PortableModelError(
                "it is a portable file, for phones and browsers; give the model that it was exported from, "
                f"whose id in `dermwave info` is {ours.get('model')}"
            )
        try:
            if (version := int(ours["format_version"])) > FORMAT_VERSION:
                raise ModelError(f"its format {version} is newer than this dermwave reads; upgrade dermwave")
            stamp = ours["checksum"].encode()
            if _checksum(file, stamp) != stamp:
                raise ValueError("its checksum is wrong")
            if version == 1:
                ours = _from_format_1(ours)
            novelty, gate = json.loads(ours["novelty"]), json.loads(ours["gate"])
            return cls(
                find_feature_set(ours["feature_set"], int(ours["feature_set_version"])),
                FilterBank.from_dict(json.loads(ours["filter_bank"])),
                float(ours["threshold"]),
                json.loads(ours["card"]),
                ours["training_hashes"],
                novelty and NoveltyDetector.from_dict(novelty),
                tuple(json.loads(ours["ordinary_row"])),
                tuple(json.loads(ours["heads"])),
                gate if gate in (None, BORROWED) else Gate.from_dict(gate),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise ModelError(f"damaged or altered ({error}); copy or export it again") from error


def _from_format_1(properties: dict[str, str]) -> dict[str, str]:
    novelty = json.loads(properties["reference"])
    return properties | {
        "novelty": json.dumps(novelty and novelty | {"limit_to_clear": novelty["limit"]}),
        "ordinary_row": json.dumps([]),
        "heads": json.dumps(["melanoma"]),
        "gate": json.dumps(BORROWED),
    }


def seal(file: bytes) -> bytes:
    """Fills in the checksum. One flipped bit in a support vector would otherwise go unseen."""
    before, _, after = file.rpartition(_UNSEALED)
    return before + _checksum(file, _UNSEALED) + after


def _checksum(file: bytes, stamp: bytes) -> bytes:
    at, view = file.rindex(stamp), memoryview(file)
    return b"crc32:%08x" % zlib.crc32(view[at + len(stamp) :], zlib.crc32(view[:at]))
