import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from dermwave.imaging.borders import photo_box
from dermwave.imaging.frame import FRAME_SIZE, read_frame
from dermwave.synthetic import draw_lesion

SIZES = [FRAME_SIZE, (284, 213)]


def framed(photo, colour, bands):
    return ImageOps.expand(photo, bands, colour)


def captioned(photo, paper, ink, lines=1, padding=8):
    """With a strip below it whose lines of text run its whole width."""
    text = Image.new("L", (photo.width // 2, 11 * lines))
    for line in range(lines):
        ImageDraw.Draw(text).text((2, 11 * line), "Left upper back, 14 June, Dr Quigley, x10. " * 3, 255)
    text = text.crop(text.getbbox())
    page = framed(photo, paper, (0, 0, 0, 2 * text.height + padding + 6))
    page.paste(ink, (4, photo.height + padding), text.resize((2 * text.width, 2 * text.height)))
    return page


def on_noisy_paper(photo):
    paper = np.random.default_rng(0).normal(235, 3, (photo.height + 80, photo.width + 80, 3))
    page = Image.fromarray(paper.round().astype(np.uint8))
    page.paste(photo, (40, 40))
    return page


def as_file(image, image_format="JPEG", **options):
    file = io.BytesIO()
    image.save(file, image_format, **options)
    return file.getvalue()


def edge_brightness(frame):
    """Not the colour, which a JPEG smears from a band into the photo's first line."""
    luma = frame.rgb @ [0.299, 0.587, 0.114]
    return [line.mean() for line in (luma[0], luma[-1], luma[:, 0], luma[:, -1])]


def round_field(photo, radius):
    y, x = np.ogrid[: photo.height, : photo.width]
    inside = np.hypot(x + 0.5 - photo.width / 2, y + 0.5 - photo.height / 2) < radius
    return Image.fromarray(np.where(inside[..., None], photo, 6).astype(np.uint8))


BORDERS = {
    "white frame": lambda photo: framed(photo, "white", 40),
    "thin frame": lambda photo: framed(photo, "white", 14),
    "thick frame": lambda photo: framed(photo, "white", 400),
    "grey bars": lambda photo: framed(photo, "#727272", (0, 75)),
    "black bars": lambda photo: framed(photo, "black", (100, 0)),
    "bars that make it portrait": lambda photo: framed(photo, "black", (0, 300)),
    "blue on one side": lambda photo: framed(photo, "#2040c0", (90, 0, 0, 0)),
    "more than half on one side": lambda photo: framed(photo, "white", (0, 0, 800, 0)),
    "black in white": lambda photo: framed(framed(photo, "black", (60, 0)), "white", 30),
    "grey in white": lambda photo: framed(framed(photo, "#e6e6e6", 60), "white", 20),
    "a keyline around white": lambda photo: framed(framed(photo, "white", 40), "black", 2),
    "noisy paper": on_noisy_paper,
    "caption": lambda photo: captioned(photo, "white", "black"),
    "caption on black": lambda photo: captioned(photo, "black", "white"),
    "caption in colour": lambda photo: captioned(photo, "navy", "yellow"),
    "caption of three lines": lambda photo: captioned(photo, "white", "black", lines=3),
    "caption that touches the photo": lambda photo: captioned(photo, "white", "black", padding=0),
    "caption in a frame": lambda photo: framed(captioned(photo, "black", "white"), "white", 30),
}


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("turn", [0, 90, 180])
def test_a_border_goes_and_leaves_the_very_same_frame(mole, border, turn):
    page = BORDERS[border](mole).rotate(turn, expand=True)
    expected = read_frame(mole.rotate(turn, expand=True)).rgb
    for photo in (page, np.asarray(page), as_file(page, "BMP")):
        np.testing.assert_array_equal(read_frame(photo).rgb, expected)


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("size", SIZES)
def test_a_border_goes_from_a_jpeg(mole, border, size):
    frame, expected = read_frame(as_file(BORDERS[border](mole), quality=75), size), read_frame(mole, size)
    assert frame.rgb.shape == pytest.approx(expected.rgb.shape, abs=4)
    assert frame.enlargement == pytest.approx(expected.enlargement, rel=0.02)
    assert edge_brightness(frame) == pytest.approx(edge_brightness(expected), abs=8)


def test_a_framed_photo_gets_the_verdict_of_its_original(model, mole):
    prediction, original = (model.predict(as_file(p, quality=90)) for p in (framed(mole, "gray", 50), mole))
    assert prediction.verdict == original.verdict == "suspicious"
    assert prediction.score == pytest.approx(original.score, abs=0.03)


def test_an_array_of_the_frames_own_size_loses_its_border():
    photo = draw_lesion(2, size=(568, 320))
    np.testing.assert_array_equal(read_frame(np.asarray(framed(photo, "gray", (0, 53)))).rgb, photo)


@pytest.mark.parametrize("size", SIZES)
def test_a_jpeg_in_a_thick_frame_is_as_sharp_as_without_it(size):
    photo = draw_lesion(3, 0.5, (608, 448))
    # Bands of whole JPEG blocks leave the photo's own blocks as they were.
    files = [as_file(image, quality=90, subsampling=0) for image in (framed(photo, "white", 800), photo)]
    np.testing.assert_array_equal(*(read_frame(file, size).rgb for file in files))


def test_too_small_is_said_of_the_photo_and_not_of_its_frame(model, mole):
    assert "too small" in model.predict(framed(mole.resize((200, 150)), "white", 150)).reason


def test_black_beyond_a_round_field_goes_and_its_corners_stay(mole):
    photo = round_field(mole, 200)
    assert photo_box(photo) == pytest.approx((100, 25, 500, 425), abs=1)
    assert (read_frame(photo).rgb[:40, :40] == 6).all()
    assert photo_box(round_field(mole, 310)).size == mole.size


@pytest.mark.parametrize("colour", ["white", "black"])
def test_a_band_under_two_percent_stays(mole, colour):
    assert photo_box(framed(mole, colour, (11, 0, 13, 0))) == (0, 0, 611, 450)


@pytest.mark.parametrize("gain", [1.3, 1.6, 2.0])
@pytest.mark.parametrize("irregularity", [0, 1])
def test_overexposed_skin_is_no_border(gain, irregularity):
    photo = draw_lesion(4, irregularity).point(lambda value: min(255, round(value * gain)))
    assert photo_box(photo).size == photo.size


def test_smooth_skin_beside_a_ruler_is_no_border(mole):
    skin = np.asarray(mole.convert("L").point(lambda value: min(value, 170)).convert("RGB"))
    photo = Image.fromarray((skin - np.linspace(24, 0, mole.width)[:, None]).astype(np.uint8))
    photo.paste("white", (0, 0, 150, mole.height))
    assert photo_box(photo).right == mole.width


@pytest.mark.parametrize("colour", ["black", "white"])
@pytest.mark.parametrize("size", [(600, 450), (1, 1), (3, 500)])
def test_a_blank_image_stays_whole(colour, size):
    assert photo_box(Image.new("RGB", size, colour)).size == size


@pytest.mark.parametrize("border", ["white-border", "white-bars", "grey-bars"])
def test_real_melanomas_in_borders_are_caught(model, real_data, border):
    photo = real_data.parent / f"cases/photos/melanoma-{border}.png"
    if not photo.exists():
        pytest.skip("needs the framed photos that lie beside the data sets")
    assert model.predict(photo).verdict == "suspicious"
