"""What became of a set of photos: how many of each class were cleared, and how many refused."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from dermwave.model import Verdict


class Share(NamedTuple):
    part: int
    whole: int

    def __str__(self) -> str:
        return f"{self.part / self.whole:.1%} of {self.whole}" if self.whole else "-"


class Outcomes(NamedTuple):
    """A photo is cleared by `not_suspicious`. A refused one goes to a doctor, as a suspicious one does."""

    melanomas_cleared: Share
    other_cancers_cleared: Share
    harmless_cleared: Share
    refused: Share

    @classmethod
    def of(cls, photos: Iterable[tuple[str, Verdict]]) -> "Outcomes":
        """From each photo's label and verdict. Files that could not be read count nowhere."""
        counts = Counter(photo for photo in photos if photo[1] != "error")

        def cleared(*labels: str) -> Share:
            whole = sum(count for (label, _), count in counts.items() if label in labels)
            return Share(sum(counts[label, "not_suspicious"] for label in labels), whole)

        refused = sum(count for (_, verdict), count in counts.items() if verdict == "unusable")
        return cls(
            cleared("melanoma"),
            cleared("other_cancer"),
            cleared("nevus", "other_harmless"),
            Share(refused, counts.total()),
        )

    def __str__(self) -> str:
        return "; ".join(
            f"{name.replace('_', ' ')} {share}" for name, share in self._asdict().items() if share.whole
        )
