import json
from uuid import uuid4

from django.urls import reverse

from ops_console import filters
from records.models import Dispute
from tests.helpers import entry, rescue_file


def test_among_very_many_people_a_rescue_files_owner_is_typed(amina, olive, monkeypatch):
    monkeypatch.setattr(filters, "MOST_OFFERED", 4)
    file = json.dumps(json.loads(rescue_file(amina, entry())) | {"owner": str(uuid4())}).encode()
    asked = olive.upload(reverse("ops-rescue"), "rescue.json", file).text
    assert 'placeholder="Username"' in asked and "oscar" not in asked
    olive.upload(reverse("ops-rescue"), "rescue.json", file, person="amina")
    assert Dispute.objects.get().collector == amina.user
