"""What the site does once a restore has left its rows."""

import json
import uuid

import pytest
from django.db import IntegrityError
from django.utils import timezone

from records.ledger import submissions
from records.models import Carryover, Dispute, Record, Restoration
from tests.helpers import books, entry, form_in


def restored(**learnt):
    now = timezone.now()
    lost = Restoration.objects.create(lost_from=now, lost_until=now)
    learnt = {"highest_version": 40, "whole": False, "access_in_doubt": True} | learnt
    return Carryover.objects.create(restoration=lost, **learnt)


def review_form(cast):
    restored()
    return form_in(cast.ada.get("/ops/phones/restores/"), "after")


def test_every_kind_of_change_skips_the_lost_versions(cast):
    approved, merged = cast.amina.record(), cast.amina.record(source="00418")
    dispute = cast.brian.dispute(first={"quantity": "7"})
    restored()
    cast.olive.send(cast.olive.selection("approve", approved))
    cast.ada.send(form_in(cast.ada.get(f"/ops/setup/sources/{merged.source_id}/")) | {"into": "417"})
    cast.olive.decide(dispute, "correct")
    assert list(Record.objects.values_list("version", flat=True)) == [41] * 3
    cast.olive.send(form_in(cast.olive.get(f"/ops/disputes/{dispute.id}/")) | {"reason": "wrong"})
    assert (Record.objects.get(id=dispute.record_id).version, books()) == (42, {"milk": (3, 32)})


def test_only_an_admin_reviews_access_and_only_for_the_restores_that_were_shown(cast):
    form, later = review_form(cast), restored()
    theirs = form | {"csrfmiddlewaretoken": cast.olive.form()["csrfmiddlewaretoken"]}
    assert cast.olive.send(theirs).status_code == 403
    assert Carryover.objects.filter(access_in_doubt=True).count() == 2
    cast.ada.send(form)
    assert list(Carryover.objects.filter(access_in_doubt=True)) == [later]


def test_restores_are_paged_and_each_has_what_was_sent_again_before_the_next(amina, olive):
    restored()
    amina.sync(entry(was="accepted"))
    for _ in range(3):
        restored()
    pages = [olive.get(f"/ops/phones/restores/?page={number}").text for number in (1, 2)]
    assert [(page.count("<h2>Lost: "), page.count("<td>amina</td>")) for page in pages] == [(3, 0), (1, 1)]


def test_a_rescue_file_whose_owner_is_gone_is_assigned_to_one_person(cast):
    file = {"counterfoil_rescue": 1, "owner": str(uuid.uuid4()), "name": "Dan Otieno", "entries": [entry()]}

    def upload(**fields):
        return cast.olive.upload("/ops/phones/rescue/", "rescue.json", json.dumps(file).encode(), **fields)

    asked = upload()
    assert (asked.status_code, form_in(asked, "person")["person"]) == (422, "") and "Dan Otieno" in asked.text
    assert [upload(person=name).status_code for name in ("brian", "brian", "amina")] == [303, 303, 422]
    assert Dispute.objects.get().collector == cast.brian.user

    file |= {"owner": str(cast.amina.user.uuid), "entries": [entry()]}
    upload(person="brian")
    assert Dispute.objects.filter(collector=cast.amina.user).count() == 1


@pytest.mark.parametrize(("after_a_restore", "status"), [(True, 503), (False, 500)])
def test_a_save_whose_rows_a_restore_took_away_is_told_to_send_again(
    amina, monkeypatch, after_a_restore, status
):
    def overtaken(plans):
        raise IntegrityError("FOREIGN KEY constraint failed")

    if after_a_restore:
        restored()
    monkeypatch.setattr(submissions, "spend", overtaken)
    form = amina.form(note="typed once")
    answer = amina.in_another_tab(raise_request_exception=False).send(form)
    assert (answer.status_code, form_in(answer)["note"], answer["Retry-After"]) == (status, "typed once", "2")
