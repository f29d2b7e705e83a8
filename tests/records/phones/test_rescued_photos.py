import base64
import json

import pytest
from django.utils import timezone

from records.guard.answers import Invalid
from records.models import Dispute, Photo
from records.phones import rescue_files
from tests.helpers import books, entry, rescue_file
from tests.pictures import picture


def text(data):
    return base64.b64encode(data).decode()


def rescue(operator, owner, entries, photos):
    file = json.loads(rescue_file(owner, *entries)) | {"photos": photos}
    return rescue_files.rescue(json.dumps(file).encode(), operator=operator.user, now=timezone.now())[1]


def numbered(count):
    return [entry({"quantity": str(n)}) | {"number": n, "photo": True} for n in range(1, count + 1)]


def test_a_bad_photo_stops_neither_its_entry_nor_another_photo_and_twice_is_once(amina, olive):
    entries = numbered(4)
    photos = {"1": text(b"<svg/>"), "2": "é", "3": ["?"], "4": text(picture())}
    assert rescue(olive, amina, entries, photos) == {"held": 4, "photos": 1, "photos_failed": 3}
    assert rescue(olive, amina, entries, photos) == {"known": 4, "photos": 1, "photos_failed": 3}
    assert (Photo.objects.get().collector, Dispute.objects.count(), books()) == (amina.user, 4, {})


@pytest.mark.parametrize("photos", [7, "photos", {str(n): "" for n in range(rescue_files.MOST_PHOTOS + 1)}])
def test_photos_that_no_phone_wrote_are_a_damaged_file(amina, olive, photos):
    with pytest.raises(Invalid):
        rescue(olive, amina, numbered(1), photos)
    assert not Dispute.objects.exists()
