"""From the bytes that were sent to the picture that is kept."""

import base64
import hashlib
import json
import re
import subprocess
import sys
from contextlib import AbstractContextManager
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from records.jobs import turns
from records.photos import limits

PATIENCE = 10  # Seconds in the queue.

REASONS = {
    "too-large": _("The limit for a photo is 10 MB."),
    "too-many-pixels": _("The limit for a photo is 50 megapixels."),
    "not-a-picture": _("This is not a photo. Choose a JPEG, PNG or WebP picture."),
    "damaged": _("This photo is damaged or incomplete. Take it again, or choose another."),
}

_SIGNATURE = re.compile(rb"\xff\xd8\xff|\x89PNG\r\n\x1a\n|RIFF....WEBP", re.DOTALL)


class Unfit(Exception):
    """Sending it again cannot help."""

    def __init__(self, reason: str) -> None:
        super().__init__(str(REASONS[reason]))
        self.reason = reason


class Busy(Exception):
    """Nothing is wrong with it. Send it again soon."""


_queue = turns.Queue(Busy)


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    thumbnail: bytes
    image: bytes


def checksum(thumbnail: bytes | memoryview, image: bytes | memoryview) -> str:
    return hashlib.sha256(b"".join([thumbnail, image])).hexdigest()


def check_length(length: int) -> None:
    if length > limits.MOST_BYTES:
        raise Unfit("too-large")


def check(data: bytes) -> None:
    """What can be told at a glance. Its name and its stated type count for nothing."""
    check_length(len(data))
    if not _SIGNATURE.match(data):
        raise Unfit("not-a-picture")


def read(data: bytes) -> Picture:
    """Upright, bounded in size and without metadata. It may take seconds, so hold no lock."""
    check(data)
    with _in_turn():
        answer = _decoded(data)
    if "refused" in answer:
        raise Unfit(answer["refused"])
    thumbnail, image = (base64.b64decode(answer[name]) for name in ("thumbnail", "image"))
    return Picture(answer["width"], answer["height"], thumbnail, image)


def _decoded(data: bytes) -> dict:
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "records.photos.decoder"],
            input=data,
            capture_output=True,
            timeout=2 * limits.MOST_SECONDS,
        )
    except (subprocess.TimeoutExpired, BlockingIOError):
        raise Busy from None
    # Killed, perhaps for want of memory. A phone must not give its photo up for that.
    if done.returncode < 0:
        raise Busy
    if done.returncode:
        raise RuntimeError(f"The photo decoder failed: {done.stderr.decode(errors='replace')[-2000:]}")
    return dict(json.loads(done.stdout))


def _in_turn() -> AbstractContextManager[None]:
    return _queue.turn(PATIENCE)
