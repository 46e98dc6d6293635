import io
import struct
import sys
import warnings

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageFile

from dermwave import PhotoError
from dermwave._native import resampling
from dermwave.imaging.frame import read_frame

TURNS = Image.Transpose
# How a camera would store an upright photo under each EXIF orientation.
STORED_AS = {
    2: TURNS.FLIP_LEFT_RIGHT,
    3: TURNS.ROTATE_180,
    4: TURNS.FLIP_TOP_BOTTOM,
    5: TURNS.TRANSPOSE,
    6: TURNS.ROTATE_90,
    7: TURNS.TRANSVERSE,
    8: TURNS.ROTATE_270,
}


@pytest.fixture
def saved(tmp_path):
    def save(image, name="photo.png", **options):
        image.save(tmp_path / name, **options)
        return tmp_path / name

    return save


def difference(photo, other):
    return np.abs(read_frame(photo).rgb.astype(int) - read_frame(other).rgb).mean()


def test_a_path_an_image_and_an_array_give_the_same_frame(mole, saved):
    assert read_frame(mole).rgb.shape == (426, 568, 3)
    assert (
        difference(saved(mole), mole)
        == difference(np.asarray(mole), mole)
        == difference(str(saved(mole)), mole)
        == 0
    )


@pytest.mark.parametrize(
    ("size", "fitted"),
    [
        ((1024, 1024), (426, 426)),
        ((450, 600), (568, 426)),
        ((1920, 1080), (568, 320)),
        ((300, 200), (568, 378)),
    ],
)
def test_no_aspect_ratio_is_cropped_or_stretched(size, fitted):
    y, x = np.mgrid[: size[1], : size[0]]
    disc = np.hypot(x - size[0] / 2, y - size[1] / 2) < min(size) / 2 - 4
    frame = read_frame(np.where(disc, 255, 60).astype(np.uint8)).rgb[..., 0] > 157
    assert frame.shape[::-1] == fitted
    assert abs(frame.any(axis=0).sum() - frame.any(axis=1).sum()) <= 2
    assert not frame[[0, -1]].any()


@pytest.mark.parametrize(
    ("old", "new"), [((45, 60), (42, 56)), ((90, 70), (20, 33)), ((9, 9), (1, 1)), ((8, 8), (8, 8))]
)
def test_shrinking_averages_areas(old, new):
    rgbx = np.random.default_rng(0).integers(0, 256, (*old, 4), np.uint8)
    common = rgbx[..., :3].repeat(new[0], axis=0).repeat(new[1], axis=1)
    expected = common.reshape(new[0], old[0], new[1], old[1], 3).mean(axis=(1, 3))
    # Shares are 128ths, and each of the two passes rounds.
    np.testing.assert_allclose(resampling.resize(rgbx, *new[::-1]), expected, atol=3)


def test_enlarging_is_bilinear(mole):
    small = mole.resize((300, 225))
    assert (
        np.abs(
            read_frame(small).rgb - np.asarray(small.resize((568, 426), Image.Resampling.BILINEAR), int)
        ).max()
        <= 2
    )


@pytest.mark.parametrize("orientation", STORED_AS)
@pytest.mark.parametrize("portrait", [False, True])
def test_exif_orientation_is_undone(mole, saved, orientation, portrait):
    upright = mole.transpose(TURNS.ROTATE_90) if portrait else mole
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = upright.transpose(STORED_AS[orientation])
    assert difference(saved(stored, exif=exif), upright) == 0
    assert difference(saved(stored, "photo.jpg", exif=exif, quality=98), upright) < 1


@pytest.mark.parametrize("exif", [b"Exif\0\0garbage!", b"Exif\0\0II*\0\x08\0\0\0\xff\xff\x12\x01\x03\0"])
@pytest.mark.parametrize("host_action", ["error", "ignore"])
def test_damaged_exif_is_ignored(mole, saved, exif, host_action):
    warnings.simplefilter(host_action)
    assert difference(saved(mole, "damaged.jpg", exif=exif), saved(mole, "plain.jpg")) == 0


@pytest.mark.parametrize("name", ["deep.png", "deep.tiff"])
def test_16_bits_are_scaled_and_not_clipped(mole, saved, name):
    grey = np.asarray(mole.convert("L"))
    assert difference(saved(Image.fromarray(grey.astype(np.uint16) * 257), name), grey) == 0


@pytest.mark.parametrize(
    ("mode", "name"), [("CMYK", "a.tiff"), ("RGBA", "a.png"), ("P", "a.png"), ("RGB", "a.bmp")]
)
def test_other_modes_give_the_frame_of_rgb(mole, saved, mode, name):
    colours = mole.quantize(256, dither=Image.Dither.NONE)
    photo = colours if mode == "P" else colours.convert("RGB").convert(mode)
    assert difference(saved(photo, name), colours.convert("RGB")) == 0


def test_files_are_read_by_content(mole, saved):
    plain = saved(mole, "plain.jpg")
    assert (
        difference(
            saved(mole, "camera.JPG", format="MPO", save_all=True, append_images=[mole.rotate(90)]), plain
        )
        == 0
    )
    assert difference(saved(mole, "really_jpeg.png", format="JPEG"), plain) == 0
    assert difference(saved(mole, "really_png.jpg", format="PNG"), mole) == 0


def display_p3_profile():
    """sRGB's profile with Display P3's primaries, as adapted to D50, written over its own."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    primaries = {
        b"rXYZ": (0.5151, 0.2412, -0.0011),
        b"gXYZ": (0.2920, 0.6922, 0.0419),
        b"bXYZ": (0.1571, 0.0666, 0.7841),
    }
    for tag, xyz in primaries.items():
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(value * 65536) for value in xyz))
    return bytes(profile)


def test_display_p3_becomes_srgb(mole, saved):
    srgb_to_p3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])
    linear = ((np.asarray(mole) / 255 + 0.055) / 1.055) ** 2.4 @ srgb_to_p3.T
    p3 = Image.fromarray(((1.055 * linear ** (1 / 2.4) - 0.055) * 255).round().astype(np.uint8))
    assert difference(p3, mole) > 2
    assert difference(saved(p3, icc_profile=display_p3_profile()), mole) < 0.5


@pytest.mark.parametrize(
    "profile",
    [b"not a profile", ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()],
    ids=["damaged", "srgb"],
)
def test_an_srgb_or_damaged_profile_changes_nothing(mole, saved, profile):
    assert difference(saved(mole, icc_profile=profile), mole) == 0


def test_heic_is_read_through_its_extra(mole, tmp_path):
    heif = pytest.importorskip("pillow_heif", reason="needs the extra [heic]")
    heif.from_pillow(mole).save(tmp_path / "phone.heic", quality=95)
    assert difference(tmp_path / "phone.heic", mole) < 1.5


def test_without_the_extra_heic_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    (tmp_path / "phone.jpg").write_bytes(b"\0\0\0\x18ftypheic" + bytes(100))
    with pytest.raises(PhotoError, match=r"HEIC.*\[heic\]"):
        read_frame(tmp_path / "phone.jpg")


@pytest.mark.parametrize("name", ["cut.jpg", "cut.png", "cut.bmp"])
@pytest.mark.parametrize("kept", [0.01, 0.5, 0.98])
def test_half_a_photo_is_an_error(model, mole, saved, name, kept):
    path = saved(mole, name)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    prediction = model.predict(path)
    assert (prediction.verdict, prediction.score) == ("error", None)


@pytest.mark.parametrize("ending", [b"\xff\xd9", b""], ids=["end marker", "lenient Pillow"])
def test_half_a_jpeg_is_an_error_even_where_libjpeg_accepts_it(mole, saved, ending, monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", not ending)
    path = saved(mole, "cut.jpg")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2] + ending)
    with pytest.raises(PhotoError, match="cut short"):
        read_frame(path)


def test_half_a_jpeg_followed_by_zeros_is_an_error_but_a_whole_one_is_not(mole, saved):
    content = saved(mole, "photo.jpg").read_bytes()
    assert difference(content + bytes(4096), content) == 0
    with pytest.raises(PhotoError, match="cut short"):
        read_frame(content[: len(content) // 2] + bytes(10 * len(content)))


def test_one_pixel_less_gives_nearly_the_same_score(model, mole, saved):
    large = mole.resize((2272, 1704), Image.Resampling.BICUBIC)
    exact, short = (
        saved(large, "exact.jpg", quality=92),
        saved(large.crop((0, 0, 2271, 1703)), "short.jpg", quality=92),
    )
    assert difference(exact, short) < 1
    assert model.predict(exact).score == pytest.approx(model.predict(short).score, abs=0.03)


def flat_jpeg(width, height):
    """A mid-grey JPEG of any size, without its pixels ever being in memory."""
    tile = io.BytesIO()
    Image.new("L", (32, 8), 128).save(tile, "JPEG")
    file = tile.getvalue()
    size_at, four_blocks = file.index(b"\xff\xc0") + 5, file[-5:-2]
    return (
        file[:size_at]
        + struct.pack(">HH", height, width)
        + file[size_at + 4 : -5]
        + four_blocks * (width * height // 256)
        + file[-2:]
    )


def test_reading_leaves_the_hosts_warnings_alone(mole, saved):
    class WarningImage(Image.Image):
        def load(self):
            warnings.warn("the host's own, in the middle of a read", stacklevel=1)
            return super().load()

    photo = mole.copy()
    photo.__class__ = WarningImage
    with pytest.warns(UserWarning, match="the host's own"):
        read_frame(photo)


def test_a_palette_with_transparency_raises_no_warning(mole, saved):
    colours = mole.quantize(256)
    assert difference(saved(colours, transparency=bytes([0, 128])), colours.convert("RGB")) == 0


def test_a_108_megapixel_jpeg_raises_no_warning():
    warnings.simplefilter("error")
    assert (read_frame(flat_jpeg(12000, 9000)).rgb == 128).all()


def test_a_200_megapixel_jpeg_is_scaled_while_it_is_decoded(tmp_path, monkeypatch):
    (tmp_path / "huge.jpg").write_bytes(flat_jpeg(16320, 12240))
    allocated, new = [], Image.core.new
    monkeypatch.setattr(Image.core, "new", lambda mode, size: allocated.append(size) or new(mode, size))
    assert (read_frame(tmp_path / "huge.jpg").rgb == 128).all()
    assert max(allocated) == (2040, 1530)
    with pytest.raises(Image.DecompressionBombError):  # The host program keeps its own guard.
        Image.open(tmp_path / "huge.jpg")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (flat_jpeg(32, 8).replace(b"\x00\x08\x00\x20", b"\xea\x60\xea\x60"), "250 megapixels"),
        (b"", "empty"),
        (b"%!PS-Adobe-3.0 EPSF-3.0", "not a JPEG"),
    ],
    ids=["jpeg", "empty", "postscript"],
)
def test_refusals_name_their_cause(tmp_path, content, cause):
    (tmp_path / "photo.jpg").write_bytes(content)
    with pytest.raises(PhotoError, match=cause):
        read_frame(tmp_path / "photo.jpg")


@pytest.mark.parametrize(
    "array", [np.zeros((426, 568, 3)), np.zeros((3, 426, 568), np.uint8), np.zeros((0, 0, 3), np.uint8)]
)
def test_a_wrong_array_is_an_error(model, array):
    assert model.predict(array).verdict == "error"


def test_the_callers_image_is_left_as_it_was(mole, saved):
    with Image.open(saved(mole.resize((2272, 1704)), "large.jpg")) as image:
        read_frame(image)
        assert image.size == (2272, 1704)
