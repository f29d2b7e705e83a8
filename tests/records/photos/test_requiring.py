from django.utils import timezone

from records.models import Type
from tests.helpers import form_in, imported


def test_requiring_a_photo_asks_nothing_of_older_records(amina, ada):
    def save_type(**values):
        page = ada.get(f"/ops/setup/types/{Type.objects.get(code='milk').id}/")
        assert ada.send(form_in(page, "unit") | values).status_code == 303

    older = amina.record()
    save_type(photo="required")
    newer = amina.record(quantity="3")
    amina.record(quantity="0")  # Nothing was there to photograph.
    save_type(name="Fresh milk")

    assert ada.get("/ops/records/").text.count("Photo waiting") == 1
    assert "Photo waiting" in amina.get(newer.get_absolute_url()).text
    assert "Photo waiting" not in amina.get(older.get_absolute_url()).text
    assert "photo" not in amina.api("GET", f"records/{older.id}").json()


def test_imported_history_waits_for_no_photo(amina, ada):
    Type.objects.update(photo="required", photo_required_at=timezone.now())
    past = imported(ada).records.all()
    amina.record()
    assert len(past) == 2 and ada.get("/ops/records/").text.count("Photo waiting") == 1
    assert "photo" not in ada.api("GET", f"records/{past[0].id}").json()
