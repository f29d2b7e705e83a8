"""Photos beside a real server: a cut upload, a restore, and the move to PostgreSQL."""

import socket
from contextlib import closing

import pytest

from tests.helpers import entry, signed_in
from tests.pictures import picture
from tools.site import Site, eventually

pytestmark = pytest.mark.process
MILK = {"type": "milk", "source": "00001", "quantity": "10"}


def sync(phone, sent):
    message = {"owner": phone.cookies["signed_in_as"], "entries": [sent]}
    return phone.post("/phone/sync", json=message).json()["entries"][0]


def upload(phone, line, data):
    query = {"owner": phone.cookies["signed_in_as"], "key": line["key"], "fingerprint": line["fingerprint"]}
    return phone.build_request("PUT", "/phone/photo", params=query, content=data)


def send_photo(phone, line, colour):
    """Returns it as it is kept."""
    assert phone.send(upload(phone, line, picture(colour))).json()["photo"] == "kept"
    return kept(phone, line)


def kept(phone, line):
    return phone.get(f"/photos/{line['about'][0]}.jpg").raise_for_status().content


def half_sent(site, request):
    head = b"".join(b"%s: %s\r\n" % header for header in request.headers.raw)
    connection = socket.create_connection(("127.0.0.1", site.port))
    half = request.content[: len(request.content) // 2]
    connection.sendall(b"PUT %s HTTP/1.1\r\n%s\r\n%s" % (request.url.raw_path, head, half))
    return connection


def test_photos_outlive_cut_uploads_and_a_restore(site):
    site.furnish(["amina"])
    site.serve()
    before, late, lost, damaged = (entry(MILK | {"quantity": str(n)}, photo=True) for n in range(1, 5))
    with closing(signed_in(site, "amina")) as phone:
        # More than there are threads. The half that comes is a whole picture, which must not be kept.
        slow = upload(phone, sync(phone, before), picture("black") + bytes(2**19))
        stalled = [half_sent(site, slow) for _ in range(16)]
        sync(phone, late)
        for connection in stalled:
            connection.close()
        images = [send_photo(phone, sync(phone, before), "red")]
        site.run("backup", "copy")
        images += [send_photo(phone, sync(phone, late), "blue"), send_photo(phone, sync(phone, lost), "lime")]
        send_photo(phone, line := sync(phone, damaged), "teal")
        site.query(f"DROP TRIGGER photo_never_updated {'ON records_photo' if site.database_url else ''}")
        site.query(f"UPDATE records_photo SET image = 'x' WHERE id = '{line['about'][0].replace('-', '')}'")

        site.run("restore", "copy", "--no-input")
        site.run("verify")
        lines = [sync(phone, each | {"was": "accepted"}) for each in (before, late, lost, damaged)]
        assert [line["photo"] for line in lines] == ["kept", "kept", "kept", "waiting"]
        assert [kept(phone, line) for line in lines[:3]] == images
        send_photo(phone, lines[3], "teal")
    told = "SELECT count(*), count(DISTINCT record_id) FROM records_event WHERE type = 'record.photo_added'"
    eventually(lambda: site.query(told) == [(4, 4)], 30)
    site.run("verify")


def test_photos_move_to_postgresql(site):
    if not site.database_url:
        pytest.skip("It needs PostgreSQL.")
    earlier = Site(site.home)
    earlier.furnish(["amina"])
    try:
        earlier.serve()
        with closing(signed_in(earlier, "amina")) as phone:
            image = send_photo(phone, sync(phone, entry(MILK, photo=True)), "red")
    finally:
        earlier.kill()
    earlier.run("backup", "copy")
    site.run("restore", "copy", "--no-input")
    assert site.query("SELECT image FROM records_photo") == [(image,)]
    site.run("verify")
