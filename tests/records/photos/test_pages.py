"""Photos on the receipt and in the console."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from records.models import Dispute, Photo, Record, Type
from tests.helpers import entry, flag_lookalikes, form_in
from tests.pictures import picture, put


def add(person, page, data):
    form = form_in(page, "file")
    return person.client.post(form.action, form | {"file": SimpleUploadedFile("photo.jpg", data)})


def test_a_site_that_asks_for_no_photo_is_shown_none(amina, olive):
    dispute = amina.dispute()
    for address in (dispute.record.get_absolute_url(), dispute.get_absolute_url()):
        assert "photo" not in amina.get(address).text.lower()
    assert "photo" not in olive.get(f"/ops/disputes/{dispute.id}/").text.lower()


def test_with_scripts_off_it_is_added_from_the_receipt(amina):
    Type.objects.update(photo="required")
    record = amina.record()
    receipt = amina.get(record.get_absolute_url())
    assert "Photo waiting" in receipt.text

    refused = add(amina, receipt, b"<svg/>")
    assert refused.status_code == 422 and "This is not a photo" in refused.text
    too_large = add(amina, refused, picture() + bytes(10 * 2**20))
    assert too_large.status_code == 422 and "10 MB" in too_large.text
    assert not Photo.objects.exists()

    large = picture() + bytes(2**20)
    assert {add(amina, refused, large)["Location"] for _ in range(2)} == {f"/records/{record.id}/#photo"}
    other = add(amina, receipt, picture("red"))
    assert other.status_code == 409 and "another photo already" in other.text
    shown = amina.get(record.get_absolute_url()).text
    assert f"/photos/{record.id}/small.jpg" in shown and "Photo added" in shown
    assert "Photo waiting" not in shown and 'type="file"' not in shown


@pytest.mark.parametrize(("asked", "taken", "waiting"), [("optional", False, False), ("", True, True)])
def test_an_optional_photo_is_waiting_only_if_a_phone_has_it(amina, asked, taken, waiting):
    Type.objects.update(photo=asked)
    amina.sync(entry(photo=taken))
    shown = amina.get(Record.objects.get().get_absolute_url()).text
    assert ("Photo waiting" in shown) == waiting and 'type="file"' in shown


def test_a_held_entry_takes_one_from_its_own_page(amina, olive):
    Type.objects.update(photo="optional")
    dispute = amina.dispute()
    assert add(amina, amina.get(dispute.get_absolute_url()), picture()).status_code == 303
    photo = Photo.objects.get()
    assert photo.id != dispute.record_id
    assert photo.get_absolute_url() in olive.get(f"/ops/disputes/{dispute.id}/").text


def test_the_office_sees_both_sides_of_a_lookalike_and_a_collector_only_their_own(amina, brian, olive):
    Type.objects.update(lookalike_minutes=10)
    first, second = brian.record(), amina.record()
    put(brian, first, picture()), put(amina, second, picture())
    flag_lookalikes()
    dispute = Dispute.objects.get()
    office = olive.get(f"/ops/disputes/{dispute.id}/").text
    assert f"/photos/{first.id}.jpg" in office and f"/photos/{second.id}.jpg" in office
    assert "the very same photo" in office
    own = amina.get(dispute.get_absolute_url()).text
    assert f"/photos/{second.id}" in own and str(first.id) not in own and "very same" not in own


def test_a_kept_copy_is_of_no_use_to_the_next_person_on_the_phone(amina, brian):
    record = amina.record()
    put(amina, record, picture(size=(800, 600)))
    for address in (f"/photos/{record.id}.jpg", f"/photos/{record.id}/small.jpg"):
        reply = amina.client.get(address, headers={"Accept-Encoding": "gzip"})
        assert reply.content.startswith(b"\xff\xd8") and reply["Content-Type"] == "image/jpeg"
        assert (reply["Cache-Control"], reply["X-Content-Type-Options"]) == ("private, no-cache", "nosniff")
        again = {"If-None-Match": reply["ETag"]}
        statuses = [
            each.get(address, headers=again).status_code for each in (amina.client, brian.client, Client())
        ]
        assert statuses == [304, 404, 302]


def test_no_page_or_list_reads_an_image(amina, olive):
    dispute = amina.dispute()
    put(amina, dispute.record, picture())
    assert olive.secret
    with CaptureQueriesContext(connection) as queries:
        for address in ("/ops/records/", f"/ops/disputes/{dispute.id}/", f"/records/{dispute.record_id}/"):
            olive.get(address)
        olive.api("GET", "records")
    asked = [query["sql"] for query in queries if "records_photo" in query["sql"]]
    assert asked and not [sql for sql in asked if '"image"' in sql or '"thumbnail"' in sql]


def test_an_operator_who_adds_one_in_the_console_is_led_back_there(amina, olive):
    Type.objects.update(photo="optional")
    page = f"/ops/records/{amina.record().id}/"
    refused = add(olive, olive.get(page), b"<svg/>")
    assert f'href="{page}"' in refused.text
    assert add(olive, refused, picture())["Location"] == f"{page}#photo"
