import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageDraw, ImageFont

from dermwave import Model
from dermwave.features import find_feature_set
from dermwave.model.explanation import explain, page, picture
from dermwave.model.explanation.occlusion import score_drops
from dermwave.model.explanation.ordinary import ordinary_mole, ordinary_row_of
from dermwave.model.explanation.shares import trait_shares
from dermwave.synthetic import draw_lesion


def pixels_of(png, colour):
    return (np.asarray(Image.open(io.BytesIO(png))) == ImageColor.getrgb(colour)).all(axis=2)


@pytest.fixture(params=["scalable", "bitmap"])
def font(request, monkeypatch):
    """Pillow 9.4 has only the bitmap font, and takes no size."""
    if request.param == "bitmap":
        bitmap = getattr(ImageFont, "load_default_imagefont", ImageFont.load_default)()
        monkeypatch.setattr(ImageFont, "load_default", lambda: bitmap)


def test_a_ragged_mole_gets_a_longer_outline_and_longer_bars(model):
    def png_of(irregularity):
        prediction, png = explain(model, photo := draw_lesion(0, irregularity))
        assert prediction == model.predict(photo)
        return png

    even, ragged = png_of(0), png_of(1)
    for colour in (picture.OUTLINE, picture.RAISES):
        assert pixels_of(even, colour).sum() < pixels_of(ragged, colour).sum()


def test_the_map_finds_the_blotch_that_a_score_rests_on():
    model = Model.load()
    column = model.metadata.feature_set.names.index("lesion_spread:lightness")
    model.score = lambda rows: np.exp(np.asarray(rows)[:, column])
    photo = draw_lesion(size=(568, 426))
    ImageDraw.Draw(photo).ellipse((304, 176, 336, 208), (30, 20, 20))
    lesion = model.metadata.feature_set.prepare(model.metadata.feature_set.read(photo))
    (score,) = model.score([lesion.measure(model.metadata.bank)])
    drops = score_drops(model, lesion, score)
    assert np.unravel_index(drops.argmax(), drops.shape) == pytest.approx((192 / 8, 320 / 8), abs=3)


def test_shares_are_shapley_values():
    def score(rows):
        a, b, c, also_a, _ = rows.T
        return 0.1 + a + also_a + 6 * a * b * c - b

    shares = trait_shares(score, ["a", "b", "c", "a", "idle"], np.ones(5), np.zeros(5))
    assert shares.ordinary_score == 0.1
    assert shares.by_trait == pytest.approx({"a": 4, "b": 1, "c": 2, "idle": 0})


@pytest.mark.parametrize("version", [1, 2])
def test_the_features_fall_into_the_five_traits(version):
    features = find_feature_set("lesion", version)
    assert set(map(features.trait_of, features.names)) == {"asymmetry", "border", "colour", "texture", "size"}


def test_the_ordinary_mole_is_the_median_of_the_cleared_nevi_or_else_drawn(model):
    nevi, scores = np.array([[1.0], [2.0], [6.0], [50.0]]), np.array([0.1, 0.1, 0.1, 0.9])
    kept, drawn = (
        ordinary_mole(replace(model.metadata, ordinary_row=ordinary_row_of(nevi, scores, threshold)))
        for threshold in (0.5, 0.05)
    )
    assert kept.row.tolist() == [2]
    assert "drawn" in drawn.description
    assert model.score([drawn.row]) < model.threshold


@pytest.mark.usefixtures("font")
def test_capitals_are_eight_pixels_high_at_360_wide_and_a_long_line_keeps_its_end():
    def ink(text):
        sheet = page.Page()
        sheet.line(text)
        return np.asarray(Image.open(io.BytesIO(sheet.png())).convert("L")) < 160

    capitals = ink("HE")
    assert capitals.any(axis=1).sum() * 360 / capitals.shape[1] >= 8
    assert ink(" " * 100 + "HE").any()


def test_the_picture_gives_its_warnings_and_no_all_clear(model, monkeypatch):
    written = []
    monkeypatch.setattr(page, "write", lambda strip, left, text, *style: written.append(text))
    explain(model, draw_lesion())
    words = " ".join(written).lower()
    assert "not suspicious" in words
    assert "the score is not a risk, and no verdict rules out melanoma" in words
    assert not any(word in words for word in ("benign", "healthy"))


def test_explain_writes_one_picture_for_each_judged_photo(dermwave, mole, tmp_path):
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
        mole.save(tmp_path / name / "mole.jpg")
    mole.convert("L").save(tmp_path / "grey.jpg")
    first, again = (dermwave("predict", tmp_path, "--explain", tmp_path / "why") for _ in range(2))
    assert first == again
    pictures = {path: path.read_bytes() for path in (tmp_path / "why").glob("mole.jpg.*.explained.png")}
    dermwave("predict", tmp_path / "b", "--explain", tmp_path / "why")
    assert len(set(pictures.values())) == 2
    assert {path: path.read_bytes() for path in (tmp_path / "why").iterdir()} == pictures
