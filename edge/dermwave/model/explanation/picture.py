"""Draws an explanation: the verdict, the photo with its outline and map, and the traits' shares."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from dermwave.features.lesion.maps import maps_of
from dermwave.features.lesion.recipe import Lesion
from dermwave.imaging.frame import Frame
from dermwave.model.explanation.overlay import over_frame
from dermwave.model.explanation.page import INK, QUIET, Page, write
from dermwave.model.explanation.shares import Shares
from dermwave.model.rounding import score_text

OUTLINE, TINT = "#00e5ff", "#ffee00"
RAISES, LOWERS = "#c05621", "#2b6cb0"

_OPACITY = 0.25  # The structures still show through the tint. Set by eye.
_ABOVE_HALF = [0] * 128 + [255] * 128
_BARS_LEFT, _BARS_RIGHT = 150, 460


def draw_photo(page: Page, lesion: Lesion, drops: NDArray[np.float32], threshold: float) -> None:
    frame = _at_full_size(lesion.frame)
    # A drop that is slight beside the threshold stays faint, even if it is this lesion's largest.
    strength = drops.clip(0) / max(float(drops.max()), threshold / 2)
    photo = Image.fromarray(frame.rgb)
    photo.paste(TINT, mask=over_frame(frame, strength * (255 * _OPACITY)))
    draw_contour(photo, over_frame(frame, strength * 255), TINT)
    draw_contour(photo, over_frame(frame, np.asarray(lesion.outline.lesion).clip(0, 1) * 255), OUTLINE)
    page.add(photo)
    page.skip()
    parts = (
        "Parts that raised the score most" if strength.max() > 0.5 else "No one part raised the score much"
    )
    for colour, meaning in ((OUTLINE, "The lesion's outline"), (TINT, parts)):
        ImageDraw.Draw(page.line(meaning, left=36)).rectangle((0, 3, 24, 27), colour, QUIET)


def draw_shares(page: Page, shares: Shares, ordinary: str, threshold: float) -> None:
    page.line(f"Against {ordinary} (score {score_text(shares.ordinary_score, threshold)}),")
    page.line("each trait moved the score by:")
    page.skip()
    lowest, highest = min(0, *shares.by_trait.values()), max(0, *shares.by_trait.values())
    scale = (_BARS_RIGHT - _BARS_LEFT) / max(highest - lowest, threshold)
    zero = _BARS_LEFT - lowest * scale
    for trait, share in sorted(shares.by_trait.items(), key=lambda pair: -pair[1]):
        line = page.line(trait.capitalize())
        draw, (left, right) = ImageDraw.Draw(line), sorted((zero, zero + share * scale))
        draw.rectangle((left, 5, right, 26), RAISES if share > 0 else LOWERS)
        draw.line((zero, 0, zero, line.height), INK, 2)
        write(line, _BARS_RIGHT + 20, f"{share:+.3f}")


def _at_full_size(frame: Frame) -> Frame:
    if not frame.is_halved:
        return frame
    half = Image.fromarray(frame.rgb)
    enlarged = half.resize((2 * half.width, 2 * half.height), Image.Resampling.BICUBIC)
    return frame._replace(rgb=np.asarray(enlarged), is_halved=False)


def draw_contour(photo: Image.Image, levels: Image.Image, colour: str) -> None:
    """A line around all that is above a half."""
    if not (held := levels.point(_ABOVE_HALF).getbbox()):
        return
    box = tuple(np.clip(np.add(held, (-6, -6, 6, 6)), 0, levels.size * 2).tolist())  # Room for both filters.
    inside = np.asarray(levels.crop(box).filter(ImageFilter.BoxBlur(2))) > 127
    (mask,) = maps_of(inside[None].astype(np.float32))
    photo.paste(colour, box, Image.fromarray(inside & (np.asarray(mask.erode(3)) == 0)))
