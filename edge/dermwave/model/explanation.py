"""One picture of what a model measured: the outline, the wavelet energy, and four traits."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from dermwave._native import grid
from dermwave.errors import DermwaveError
from dermwave.features.lesion.maps import Map
from dermwave.features.lesion.pyramid import CELL
from dermwave.imaging.encode import encode
from dermwave.imaging.frame import FRAME_SIZE, Frame, Photo
from dermwave.model.percentiles import shares_below
from dermwave.model.prediction import Prediction
from dermwave.model.rounding import score_text, threshold_text
from dermwave.model.screening import Model

_WIDTH, _HEIGHT = FRAME_SIZE
_GAP = 16
_INK, _QUIET, _TRACK, _ACCENT = "#1d2329", "#5b6670", "#dde2e6", "#2b6cb0"
_HEAT = np.array([(0, 0, 20), (90, 20, 110), (210, 70, 60), (250, 180, 40), (255, 255, 200)])


def require_explainable(model: Model) -> None:
    if not model.metadata.feature_set.traits:
        name = model.metadata.feature_set.name
        raise DermwaveError(
            f"a model on the {name} features uses no outline or traits, so it has none to show"
        )


def explain(model: Model, photo: Photo) -> tuple[Prediction, bytes | None]:
    """The prediction, and its picture as a PNG. A photo that was not judged has no picture."""
    require_explainable(model)
    prediction, evidence = model.examine(photo)
    if evidence is None or prediction.score is None:
        return prediction, None
    lesion, (row, maps), _ = evidence
    frame = _at_full_size(lesion.frame)
    energy = sum(maps[name] for name in ("spots_2", "spots_3", "edges_2", "edges_3")) / np.float32(4)
    heat = np.dstack([np.interp(energy, np.linspace(1.1, 3.0, len(_HEAT)), channel) for channel in _HEAT.T])

    page = Image.new("RGB", (2 * _WIDTH + 3 * _GAP, _HEIGHT + 270), "white")
    outline = _outline(lesion.outline.lesion, frame)
    panels = {
        "The lesion's outline": Image.fromarray(frame.rgb),
        "Wavelet energy: brighter is more": over_frame(
            frame, heat.astype(np.float32) * lesion.outline.field[..., None]
        ),
    }
    for column, (title, panel) in enumerate(panels.items()):
        left = _GAP + column * (_WIDTH + _GAP)
        panel.paste("#00e5ff", mask=outline)
        page.paste(panel, (left + (_WIDTH - panel.width) // 2, 78 + (_HEIGHT - panel.height) // 2))
        _write(page, (left, 52), title, _QUIET)
    verdict = prediction.verdict.replace("_", " ").capitalize()
    score, threshold = score_text(prediction.score, model.threshold), threshold_text(model.threshold)
    _write(page, (_GAP, 12), f"{verdict}: score {score}, threshold {threshold}", size=24)
    _write(page, (2 * _GAP + _WIDTH, 18), ascii(prediction.image or "")[1:-1][-56:], _QUIET)
    _draw_traits(page, model, row, top=_HEIGHT + 92)
    note = "Four of the model's many measures. The score is not a risk, and no verdict rules out melanoma."
    _write(page, (_GAP, page.height - 32), note, _QUIET)
    return prediction, encode(np.asarray(page), "PNG")


def _at_full_size(frame: Frame) -> Frame:
    if not frame.is_halved:
        return frame
    half = Image.fromarray(frame.rgb)
    enlarged = half.resize((2 * half.width, 2 * half.height), Image.Resampling.BICUBIC)
    return replace(frame, rgb=np.asarray(enlarged), is_halved=False)


def _draw_traits(page: Image.Image, model: Model, row: NDArray[np.float64], top: int) -> None:
    shares = shares_below(model.metadata.feature_set, model.metadata.nevus_percentiles, row)
    draw = ImageDraw.Draw(page)
    for line, (trait, share) in enumerate(shares.items()):
        y, left, length = top + 34 * line, 280, 540
        _write(page, (_GAP, y), trait.capitalize())
        draw.rectangle((left, y + 4, left + length, y + 18), _TRACK)
        draw.rectangle((left, y + 4, left + round(share * length), y + 18), _ACCENT)
        _write(page, (left + length + _GAP, y), f"more than {share:.0%} of the training nevi")


def over_frame(frame: Frame, cells: Map) -> Image.Image:
    """A picture of the grid, enlarged to lie exactly over the frame."""
    height, width = frame.rgb.shape[:2]
    left, top = (cells.shape[1] - width / CELL) / 2, (cells.shape[0] - height / CELL) / 2
    box = (left, top, left + width / CELL, top + height / CELL)
    return Image.fromarray(cells.astype(np.uint8)).resize((width, height), Image.Resampling.BILINEAR, box)


def _outline(lesion: Map, frame: Frame) -> Image.Image:
    inside = np.asarray(over_frame(frame, lesion.clip(0, 1) * 255).filter(ImageFilter.BoxBlur(2))) > 127
    return Image.fromarray(inside & (grid.erode(inside.astype(np.float32), 2) == 0))


def _write(page: Image.Image, corner: tuple[int, int], text: str, colour: str = _INK, size: int = 17) -> None:
    try:
        font = ImageFont.load_default(size)
    except TypeError:  # Raspberry Pi OS Bookworm's Pillow has its font in one size only.
        font = ImageFont.load_default()
    ImageDraw.Draw(page).text(corner, text, colour, font)
