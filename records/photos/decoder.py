"""A program of its own: a picture comes on its input, and JSON goes to its output.

The largest picture takes hundreds of megabytes to decode, which a server process would not give back.
"""

import base64
import io
import json
import resource
import sys
from contextlib import suppress
from typing import Any

from PIL import ExifTags, Image, ImageCms, ImageOps

from records.photos import limits

FORMATS = ("JPEG", "PNG", "WEBP")


def main() -> None:
    with suppress(ValueError, OSError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_DATA, (limits.MOST_MEMORY, limits.MOST_MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (limits.MOST_SECONDS, limits.MOST_SECONDS))
    json.dump(answer(sys.stdin.buffer.read()), sys.stdout)


def answer(data: bytes) -> dict[str, Any]:
    Image.MAX_IMAGE_PIXELS = None  # Ours is checked below, before any pixel is read.
    try:
        sent = Image.open(io.BytesIO(data), formats=FORMATS)
        if sent.width * sent.height > limits.MOST_PIXELS:
            return {"refused": "too-many-pixels"}
        picture = _as_kept(sent)
    except MemoryError:
        return {"refused": "too-many-pixels"}
    except Exception:  # Pillow has no one error for a bad file.
        return {"refused": "damaged"}
    kept = {"width": picture.width, "height": picture.height, "image": _jpeg(picture)}
    picture.thumbnail((limits.THUMBNAIL_SIDE, limits.THUMBNAIL_SIDE))
    return kept | {"thumbnail": _jpeg(picture)}


def _as_kept(picture: Image.Image) -> Image.Image:
    """Of an animation, the first frame."""
    scale = min(1, limits.LONGEST_SIDE / max(picture.size))
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
    picture.draft(None, size)  # A JPEG is then decoded at a fraction of its size.
    picture.load()
    orientation = Image.Exif()
    with suppress(Exception):  # Damaged metadata does not spoil a picture.
        orientation[ExifTags.Base.Orientation] = int(picture.getexif()[ExifTags.Base.Orientation])
    profile = picture.info.get("icc_profile")
    small = _smooth(picture).resize(size, Image.Resampling.LANCZOS, reducing_gap=2)
    # A new image, so nothing but its pixels can come along.
    plain = Image.new("RGB", size, "white")
    plain.paste(_in_srgb(small, profile), mask=small if small.mode == "RGBA" else None)
    plain.getexif().update(orientation)
    return ImageOps.exif_transpose(plain)


def _smooth(picture: Image.Image) -> Image.Image:
    """In a mode of 8 bits that can be resized."""
    if picture.mode.startswith("I"):  # Grey in 16 bits, which `convert` alone would clip to white.
        return picture.point(lambda level: level / 257).convert("L")
    if picture.has_transparency_data:
        return picture if picture.mode == "RGBA" else picture.convert("RGBA")
    return picture.convert("RGB") if picture.mode in ("1", "P") else picture


def _in_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            picture = (
                ImageCms.profileToProfile(picture, io.BytesIO(profile), srgb, outputMode="RGB") or picture
            )
    return picture.convert("RGB")


def _jpeg(picture: Image.Image) -> str:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=75, optimize=True)
    return base64.b64encode(file.getvalue()).decode()


if __name__ == "__main__":
    main()
