"""What the person who holds the dermatoscope reads. The words are in `static/words.json`."""

import json
from datetime import date, datetime
from pathlib import Path
from typing import Any

from dermwave.model.rounding import score_text, threshold_text

WORDS: dict[str, Any] = json.loads((Path(__file__).parent / "static/words.json").read_bytes())


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].removesuffix('.')}."


def plain_reason(reason: str) -> str:
    """A refusal's reason, reworded if it was written for a programmer."""
    return next((plain for clue, plain in WORDS["reasons"].items() if clue in reason), sentence(reason))


def cause_alone(reason: str) -> str:
    """For a doctor, who is not the one to take the photo again."""
    return sentence(plain_reason(reason).partition(";")[0].partition(". ")[0])


def about_score(score: float, threshold: float) -> str:
    return str(WORDS["score"]).format(score=score_text(score, threshold), threshold=threshold_text(threshold))


def day_text(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def time_text(time: datetime) -> str:
    return f"{day_text(time)}, {time:%H:%M}"


def photos_text(count: int) -> str:
    return f"{count} photo{'s' * (count != 1)}"
