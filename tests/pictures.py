"""Pictures, and the ways to send one."""

import io
from urllib.parse import urlencode

from PIL import Image


def picture(colour="teal", size=(64, 48), format="JPEG", mode="RGB", **options):
    return encoded(Image.new(mode, size, colour), format, **options)


def encoded(image, format="JPEG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))


def put(person, record, data):
    return person.api("PUT", f"records/{record.id}/photo", data, content_type="image/jpeg")


def from_phone(person, line, data, **query):
    """`line` is the entry's in the answer to a sync."""
    query = {"owner": person.user.uuid, "key": line["key"], "fingerprint": line["fingerprint"]} | query
    return person.client.put(f"/phone/photo?{urlencode(query)}", data, "image/jpeg")
