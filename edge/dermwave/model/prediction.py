"""What a model says of a photo, or of a lesion from several photos."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from dermwave.errors import PhotoError, UnusablePhotoError

Verdict: TypeAlias = Literal["suspicious", "not_suspicious", "unusable", "error"]

HEADS = ("melanoma", "other_cancer")
_NEARLY_1 = 1 - 2.0**-24  # The largest float32 below 1. It keeps the odds finite.


@dataclass(frozen=True)
class Prediction:
    image: str | None
    """The photo's path, if it came from one."""
    verdict: Verdict
    score: float | None = None
    """From 0 to 1, higher for any cancer that the model knows. It is not a patient's risk."""
    reason: str | None = None
    """Why there is no score or, for a lesion, why some of its photos have no part in it."""
    scores: dict[str, float] | None = field(default=None, hash=False)
    """Each head's own score."""
    model: str | None = None
    """The first 12 hex digits of the model file's SHA-256."""

    @classmethod
    def of_score(
        cls,
        image: str | None,
        score: float,
        scores: Mapping[str, float],
        threshold: float,
        model: str | None = None,
    ) -> "Prediction":
        return cls(
            image, "not_suspicious" if score < threshold else "suspicious", score, None, dict(scores), model
        )

    @classmethod
    def of_refusal(
        cls, image: str | None, error: PhotoError | UnusablePhotoError, model: str | None = None
    ) -> "Prediction":
        return cls(
            image, "error" if isinstance(error, PhotoError) else "unusable", reason=str(error), model=model
        )

    @classmethod
    def of_lesion(cls, photos: Sequence["Prediction"], threshold: float) -> "Prediction":
        """Averages the odds of the photos that were judged, so one worrying view outweighs a bland one.

        On the corpus's lesions with several photos, that ranked better than the highest score, and at the
        same threshold missed no more cancers than one photo does.
        """
        names = [photo.image for photo in photos if photo.image]
        image = ", ".join(names) if names else None
        judged = [(photo.score, photo.scores) for photo in photos if photo.score is not None and photo.scores]
        left_out = sorted(
            (photo for photo in photos if photo.reason), key=lambda photo: photo.verdict == "error"
        )
        if not judged:
            return replace(left_out[0], image=image)
        _, heads = judged[0]
        scores = {head: _mean_by_odds([own[head] for _, own in judged]) for head in heads}
        lesion = cls.of_score(
            image, _mean_by_odds([score for score, _ in judged]), scores, threshold, photos[0].model
        )
        if not left_out:
            return lesion
        return replace(
            lesion, reason=f"{len(left_out)} of its {len(photos)} photos left out: {left_out[0].reason}"
        )


def _mean_by_odds(scores: Sequence[float]) -> float:
    odds = sum(score / (1 - min(score, _NEARLY_1)) for score in scores) / len(scores)
    return min(
        max(odds / (1 + odds), min(scores)), max(scores)
    )  # So that equal scores stay exactly as they are.
