"""Headers that claim a size are enough, as a refusal must come before any pixel is decoded."""

import io
import struct
import zlib

import pytest
from PIL import Image

from dermwave import PhotoError
from dermwave.imaging import limits
from dermwave.imaging.decode import open_image

PHONE_24 = (5712, 4284)


def small(image_format, mode="RGB", **options):
    file = io.BytesIO()
    Image.new(mode, (48, 32)).save(file, image_format, **options)
    return file.getvalue()


def png(width, height, bits=8, colour_type=2):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, bits, colour_type, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT"


def jpeg(width, height, mode="RGB", **options):
    return small("JPEG", mode, **options).replace(
        struct.pack(">HH", 32, 48), struct.pack(">HH", height, width), 1
    )


def jpeg_with_a_scan_for_each_channel(width, height):
    return jpeg(width, height).replace(b"\xff\xda\x00\x0c\x03", b"\xff\xda\x00\x08\x01")


def webp(width, height):
    file = small("WEBP")
    return file[:26] + struct.pack("<HH", width, height) + file[30:]


def tiff(width, height, rows_per_strip):
    file = small("TIFF", compression="tiff_lzw")
    for tag, old, new in ((256, 48, width), (257, 32, height), (278, 32, rows_per_strip)):
        file = file.replace(struct.pack("<HHII", tag, 3, 1, old), struct.pack("<HHII", tag, 3, 1, new))
    return file


TOO_LARGE = {
    "png": (png(10_000, 8000), "73 megapixels"),
    "png with alpha": (png(8000, 6000, colour_type=6), "36 megapixels"),
    "16-bit grey png": (png(8000, 5000, 16, 0), "(24|36) megapixels"),
    "png past Pillow's guard": (png(60_000, 60_000), "73 megapixels"),
    "tall png": (png(1, 31_000_000), "65,535 pixels"),
    "wide png": (png(31_000_000, 1), "65,535 pixels"),
    "webp": (webp(6500, 4900), "18 megapixels"),
    "progressive": (jpeg(8000, 6000, progressive=True), "41 megapixels"),
    "progressive 4:4:4": (jpeg(6500, 4900, progressive=True, subsampling=0), "29 megapixels"),
    "progressive cmyk": (jpeg(6500, 4900, "CMYK", progressive=True), "24 megapixels"),
    "several scans": (jpeg_with_a_scan_for_each_channel(12_000, 9000), "41 megapixels"),
    "tiff of one strip": (tiff(8000, 6000, 6000), "36 megapixels"),
}
ORDINARY = {
    "jpeg": jpeg(*PHONE_24),
    "progressive": jpeg(*PHONE_24, progressive=True, subsampling=0),
    "png with alpha": png(*PHONE_24, colour_type=6),
    "tiff": tiff(*PHONE_24, PHONE_24[1]),
    "12-megapixel webp": webp(4032, 3024),
}


@pytest.mark.parametrize("kind", TOO_LARGE)
def test_a_refusal_names_the_limit_that_applies(kind):
    content, limit = TOO_LARGE[kind]
    with pytest.raises(PhotoError, match=f"limit of {limit}"), open_image(content):
        pass


@pytest.mark.parametrize("kind", ORDINARY)
def test_a_phone_photo_is_within_the_limits(kind):
    with open_image(ORDINARY[kind]) as image:
        assert image.width * image.height > 12e6


def test_a_large_file_leaves_less_memory_for_pixels(tmp_path):
    with (tmp_path / "photo.png").open("wb") as file:
        file.write(png(*PHONE_24))
        file.truncate(200 << 20)
    with pytest.raises(PhotoError, match="20 megapixels"), open_image(tmp_path / "photo.png"):
        pass


@pytest.mark.parametrize(
    ("content", "megabytes"), [(small("WEBP"), 128), (small("JPEG"), 256)], ids=["webp", "jpeg"]
)
def test_a_file_that_is_too_long_is_not_read(tmp_path, content, megabytes):
    with (tmp_path / "photo").open("wb") as file:
        file.write(content)
        file.truncate((megabytes << 20) + 1)
    with pytest.raises(PhotoError, match=f"limit of {megabytes} MB"), open_image(tmp_path / "photo"):
        pass


def test_a_heic_of_more_bits_needs_more_memory_unless_written_as_phones_do(monkeypatch, tmp_path):
    heif = pytest.importorskip("pillow_heif", reason="needs the extra [heic]")
    monkeypatch.setattr(limits, "MAX_MEMORY_BYTES", 12_000_000)
    heif.from_bytes("RGB", (256, 256), bytes(256 * 256 * 3)).save(tmp_path / "8.heic")
    deep = heif.from_bytes("RGB;16", (256, 256), bytes(256 * 256 * 6))
    deep.save(tmp_path / "10.heic")
    deep.save(tmp_path / "tiles.heic", tile_size=128, chroma=420)
    for name in ("8.heic", "tiles.heic"):
        with open_image(tmp_path / name) as image:
            assert image.size == (256, 256)
    with pytest.raises(PhotoError, match="such a HEIC"), open_image(tmp_path / "10.heic"):
        pass
