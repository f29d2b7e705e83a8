"""Entries that a restore lost come back for the right person and source, and undo no decision unseen."""

import json
from uuid import uuid4

import pytest
from django.utils import timezone

from records.models import Carryover, Dispute, Record, Restoration, Source
from tests.helpers import books, entry, form_in, rescue_file
from tests.records.ledger.test_bulk_decisions import decide_all, preview, still_open
from tests.records.ledger.test_decisions import reverse
from tests.records.reports.pages import words

RESCUE = "/ops/phones/rescue/"


def ownerless(someone, *entries, name="amina"):
    file = json.loads(rescue_file(someone, *entries)) | {"owner": str(uuid4()), "name": name}
    return json.dumps(file).encode()


@pytest.mark.parametrize("was", ["void", "discarded", "corrected", "held"])
def test_what_the_office_had_decided_is_not_recorded_with_the_rest(amina, olive, was):
    sent = entry({"quantity": "700"}, was=was), entry({"quantity": "8"}, was="accepted", number=2)
    olive.upload(RESCUE, "rescue.json", rescue_file(amina, *sent))
    assert "by the office before the restore" in words(preview(olive, "record").text)
    decide_all(olive, "record")
    assert books() == {"milk": (1, 8)}
    [cause, _rescued] = Dispute.objects.open().get().causes
    assert ("voided or discarded" in cause) == (was in ("void", "discarded"))


@pytest.mark.parametrize("shown", ["Mary Kamau", "MARY KAMAU", "00417", ""])
def test_an_entry_is_recovered_if_its_source_is_the_one_that_the_phone_showed(amina, shown):
    restored(whole=False)
    amina.sync(entry(was="accepted", source_name=shown))
    assert (Record.objects.count(), Dispute.objects.count()) == (1, 0)


def restored(*, whole):
    lost = Restoration.objects.create(lost_from=timezone.now(), lost_until=timezone.now())
    Carryover.objects.create(restoration=lost, highest_version=0, whole=whole, access_in_doubt=False)


def test_where_the_sources_were_carried_over_another_name_is_only_a_new_name(amina):
    restored(whole=True)
    amina.sync(entry(was="accepted", source_name="Mary W. Kamau"))
    assert (Record.objects.count(), Dispute.objects.count()) == (1, 0)


def test_one_whose_code_is_now_anothers_is_held_until_that_is_put_right(amina, olive):
    restored(whole=False)
    amina.sync(entry(was="accepted", source_name="Mama Njeri"))
    assert Dispute.objects.get().causes == ["On the phone, this code was Mama Njeri."]
    assert "another name on the phone" in words(preview(olive, "record").text)
    Source.objects.filter(code="00417").update(name="Mama Njeri")
    decide_all(olive, "record")
    assert Record.objects.get().source.name == "Mama Njeri"


def test_the_files_namesake_is_chosen_beforehand(cast, olive):
    for name, chosen in [("Brian", "brian"), ("nobody", "")]:
        asked = olive.upload(RESCUE, "rescue.json", ownerless(cast.amina, entry(), name=name))
        assert (asked.status_code, form_in(asked, "person")["person"]) == (422, chosen)


def test_a_file_that_went_to_the_wrong_person_goes_to_the_right_one_once_none_of_it_counts(cast, olive):
    file = ownerless(cast.amina, entry({"quantity": "11"}))
    olive.upload(RESCUE, "rescue.json", file, person="brian")
    assert olive.upload(RESCUE, "rescue.json", file, person="amina").status_code == 422
    decide_all(olive, "discard")
    assert olive.upload(RESCUE, "rescue.json", file, person="amina").status_code == 303
    decide_all(olive, "record")
    assert olive.upload(RESCUE, "rescue.json", file, person="brian").status_code == 422
    assert (books(), Record.objects.get().collector) == ({"milk": (1, 11)}, cast.amina.user)
    assert not still_open()


@pytest.mark.parametrize("undone", ["discard", "void"])
def test_the_wrong_persons_copy_cannot_be_made_to_count_beside_the_right_ones(cast, olive, undone):
    file = ownerless(cast.amina, entry({"quantity": "11"}))
    olive.upload(RESCUE, "rescue.json", file, person="brian")
    decide_all(olive, "discard" if undone == "discard" else "record")
    wrong = Dispute.objects.get()
    if undone == "void":
        olive.send(olive.selection("void", wrong.result))
    olive.upload(RESCUE, "rescue.json", file, person="amina")
    decide_all(olive, "record")
    if undone == "void":
        refused = olive.send(olive.selection("reinstate", Record.objects.get(collector=cast.brian.user)))
    else:
        reverse(olive, wrong)
        refused = olive.decide(Dispute.objects.open().get(), "record")
    assert "counts already as a record of amina" in words(refused.text)
    assert books() == {"milk": (1, 11)}


def test_a_phone_learns_only_of_what_was_brought_in_as_its_collectors(cast, olive):
    brought, sent = entry(), entry()
    olive.upload(RESCUE, "rescue.json", ownerless(cast.amina, brought), person="amina")
    cast.amina.sync(sent)
    address = f"/phone/rescued?key={brought['key']}&key={sent['key']}&key=%00"
    assert cast.amina.get(address).json()["photos"] == {brought["key"]: False}
    assert cast.brian.get(address).json()["photos"] == {}
