"""A narrow page that is filled from the top down, with text that a phone shows legibly."""

from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from dermwave.imaging.encode import encode
from dermwave.imaging.frame import FRAME_SIZE

WIDTH, _ = FRAME_SIZE
INK, QUIET = "#1d2329", "#4a545d"
TEXT_SIZE = 25
"""15 pixels, when the page is shown 360 wide."""

_MARGIN = 16
_LINE_SPACING = 1.3
_BITMAP_FONT_SIZE = 11


class Page:
    def __init__(self) -> None:
        self._strips: list[Image.Image] = []

    def add(self, strip: Image.Image) -> None:
        self._strips.append(strip)

    def skip(self) -> None:
        self.add(Image.new("RGB", (WIDTH, _MARGIN // 2), "white"))

    def line(self, text: str, colour: str = INK, size: int = TEXT_SIZE, left: int = 0) -> Image.Image:
        """Adds a line of text, and returns it for more to be drawn on."""
        strip = Image.new("RGB", (WIDTH, round(_LINE_SPACING * size)), "white")
        write(strip, left, text, colour, size)
        self.add(strip)
        return strip

    def png(self) -> bytes:
        height = sum(strip.height for strip in self._strips)
        sheet, top = Image.new("RGB", (WIDTH + 2 * _MARGIN, height + 2 * _MARGIN), "white"), _MARGIN
        for strip in self._strips:
            sheet.paste(strip, ((sheet.width - strip.width) // 2, top))
            top += strip.height
        return encode(np.asarray(sheet), "PNG")


def write(strip: Image.Image, left: int, text: str, colour: str = INK, size: int = TEXT_SIZE) -> None:
    strip.paste(colour, (left, 0), _lettering(text, size, strip.width - left, strip.height))


@lru_cache(maxsize=32)  # Most lines are the same on every page.
def _lettering(text: str, size: int, width: int, height: int) -> Image.Image:
    """A mask of the text. One that is too long is squeezed, not cut."""
    try:
        font, zoom = ImageFont.load_default(size), 1.0
    except TypeError:  # Raspberry Pi OS Bookworm's Pillow has its font in one small size only.
        font, zoom = ImageFont.load_default(), size / _BITMAP_FONT_SIZE
    letters = Image.new("L", (int(font.getlength(text)) + 2, round(height / zoom)))
    # Without a space before it, the small font's T loses its left arm.
    ImageDraw.Draw(letters).text((1 - font.getlength(" "), 0), f" {text}", 255, font)
    return letters.resize((min(round(zoom * letters.width), width), height), Image.Resampling.BICUBIC)
