import io

import numpy as np
import pytest
from PIL import Image, ImageSequence, TiffImagePlugin

from dermwave import PhotoError
from dermwave.imaging.frame import read_frame
from dermwave.synthetic import draw_lesion

NEW_SUBFILE_TYPE, OLD_SUBFILE_TYPE = 254, 255


@pytest.fixture
def heif():
    return pytest.importorskip("pillow_heif", reason="needs the extra [heic]")


def file_of(first, image_format, *others):
    file = io.BytesIO()
    first.copy().save(
        file, image_format, save_all=image_format != "JPEG", append_images=[other.copy() for other in others]
    )
    return file.getvalue()


def tiff_of(*pages):
    file = io.BytesIO()
    with TiffImagePlugin.AppendingTiffWriter(file) as writer:
        for image, tags in pages:
            image.save(writer, "TIFF", tiffinfo=tags)
            writer.newFrame()
    return file.getvalue()


@pytest.mark.parametrize("image_format", ["TIFF", "GIF", "PNG", "WEBP"])
def test_several_pages_or_frames_are_an_error(model, mole, image_format):
    file = file_of(draw_lesion(), image_format, mole)
    for photo in (file, Image.open(io.BytesIO(file))):
        prediction = model.predict(photo)
        assert prediction.verdict == "error"
        assert "several" in prediction.reason
    assert read_frame(file_of(mole, image_format)).rgb.shape == (426, 568, 3)


def test_a_copy_of_each_page_is_judged(model, mole):
    pages = ImageSequence.Iterator(Image.open(io.BytesIO(file_of(draw_lesion(), "TIFF", mole))))
    assert [model.predict(page.copy()) for page in pages] == [
        model.predict(draw_lesion()),
        model.predict(mole),
    ]


def test_an_image_whose_file_is_closed_is_read(mole):
    with Image.open(io.BytesIO(file_of(mole, "GIF"))) as image:
        image.load()
    assert read_frame(image).rgb.shape == (426, 568, 3)


def test_an_mpo_is_one_photo(model, mole):
    file = file_of(mole, "MPO", mole.reduce(2))
    as_jpeg = file_of(mole, "JPEG")
    assert model.predict(file).score == model.predict(as_jpeg).score is not None
    assert model.predict(Image.open(io.BytesIO(file))) == model.predict(Image.open(io.BytesIO(as_jpeg)))


@pytest.mark.parametrize("mark", [{NEW_SUBFILE_TYPE: 1}, {OLD_SUBFILE_TYPE: 2}])
@pytest.mark.parametrize("order", [1, -1], ids=["preview last", "preview first"])
def test_a_tiff_with_a_preview_is_one_photo(mole, mark, order):
    file = tiff_of(*[(mole, {}), (mole.reduce(4), mark)][::order])
    np.testing.assert_array_equal(read_frame(file).rgb, read_frame(mole).rgb)


def test_a_smaller_page_is_no_preview_unless_it_says_so(mole):
    with pytest.raises(PhotoError, match="several pages"):
        read_frame(
            tiff_of((draw_lesion(), {}), (mole.reduce(4), {NEW_SUBFILE_TYPE: 1}), (mole.reduce(2), {}))
        )


def test_a_raw_photos_preview_is_not_judged(mole):
    with pytest.raises(PhotoError, match="raw photo"):
        read_frame(tiff_of((mole, {NEW_SUBFILE_TYPE: 1, 330: 8})))


def test_a_heic_of_several_pictures_is_an_error(heif, mole, tmp_path):
    pictures = heif.from_pillow(draw_lesion())
    pictures.add_from_pillow(mole)
    pictures.save(tmp_path / "burst.heic", quality=30)
    with pytest.raises(PhotoError, match="several pictures"):
        read_frame(tmp_path / "burst.heic")


def test_a_heic_gives_its_main_picture_and_not_its_thumbnail(heif, mole, tmp_path):
    photo = heif.from_pillow(mole.resize((800, 600)))
    photo.info["thumbnails"] = [400]
    photo.save(tmp_path / "phone.heic", quality=30)
    main = heif.open_heif(tmp_path / "phone.heic")
    assert main.info["thumbnails"]
    frames = (read_frame(source, (284, 213)).rgb for source in (tmp_path / "phone.heic", np.asarray(main)))
    np.testing.assert_array_equal(*frames)
