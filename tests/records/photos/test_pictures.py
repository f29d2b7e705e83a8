import struct
import zlib

import pytest
from PIL import ExifTags, Image, ImageCms

from records.photos import pictures
from tests.pictures import encoded, opened, picture


def is_near(found, expected):
    return all(abs(a - b) < 12 for a, b in zip(found, expected, strict=True))


def claiming(width, height):
    """A small PNG whose header says that it is this large."""
    data, header = picture(format="PNG"), b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def noise(format):
    return encoded(Image.effect_noise((200, 200), 60).convert("RGB"), format)


ANIMATED = {"save_all": True, "append_images": [Image.new("RGB", (64, 48), "blue")]}
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
READ = {
    "cmyk": (picture((0, 255, 255, 0), mode="CMYK"), (255, 0, 0)),
    "16 bits": (picture(32768, mode="I;16", format="PNG"), (128, 128, 128)),
    "transparent": (picture((0, 0, 0, 0), mode="RGBA", format="PNG"), (255, 255, 255)),
    "half transparent, with a profile": (
        picture((0, 0, 0, 128), mode="RGBA", format="PNG", icc_profile=SRGB),
        (127, 127, 127),
    ),
    "transparent palette": (picture(0, mode="P", format="PNG", transparency=0), (255, 255, 255)),
    "animated png": (picture("red", format="PNG", **ANIMATED), (255, 0, 0)),
    "animated webp": (picture("red", format="WEBP", **ANIMATED), (255, 0, 0)),
    "damaged metadata": (picture("red", exif=b"Exif\0\0nonsense", icc_profile=b"nonsense"), (255, 0, 0)),
}
REFUSED = {
    "nothing": (b"", "not-a-picture"),
    "svg": (b'<svg xmlns="http://www.w3.org/2000/svg"/>', "not-a-picture"),
    "gif": (picture(format="GIF"), "not-a-picture"),
    "a script behind a signature": (b"\xff\xd8\xff<script>alert(1)</script>", "damaged"),
    **{f"half a {format}": (noise(format)[:9000], "damaged") for format in ("JPEG", "PNG", "WEBP")},
    "bomb": (claiming(60_000, 60_000), "too-many-pixels"),
    "just too many pixels": (encoded(Image.new("1", (7100, 7100)), "PNG"), "too-many-pixels"),
}


@pytest.mark.parametrize("name", READ)
def test_an_unusual_picture_is_read_rightly(name):
    data, colour = READ[name]
    kept = opened(pictures.read(data).image)
    assert (kept.format, kept.size) == ("JPEG", (64, 48)) and is_near(kept.getpixel((9, 9)), colour)


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_no_whole_picture_is_refused(name):
    data, reason = REFUSED[name]
    with pytest.raises(pictures.Unfit) as refusal:
        pictures.read(data)
    assert refusal.value.reason == reason


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_it_is_turned_upright_bounded_and_stripped(format):
    sent = Image.new("RGB", (2000, 1000), "blue")
    sent.paste("red", (0, 0, 1000, 1000))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "SECRET"
    read = pictures.read(encoded(sent, format, exif=exif, comment="SECRET") + b"SECRET")
    assert (read.width, read.height) == (800, 1600)
    for data, size in ((read.image, (800, 1600)), (read.thumbnail, (120, 240))):
        kept = opened(data)
        assert kept.size == size and is_near(kept.getpixel((size[0] - 9, 9)), (255, 0, 0))
        assert is_near(kept.getpixel((9, size[1] - 9)), (0, 0, 255))
        assert b"SECRET" not in data and not kept.getexif()
