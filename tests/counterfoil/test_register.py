import uuid
from functools import partial
from operator import methodcaller as call

import pytest
from django.test import Client

from counterfoil.writes import REGISTER, Guard
from records.models import Event, Type
from records.site import consistency
from tests.helpers import (
    HISTORY,
    MILK,
    PASSWORD,
    answer,
    at_once,
    endpoint,
    entry,
    form_in,
    history_form,
    imported,
    phone_link,
    rescue_file,
    uploaded,
)
from tests.ops_console.test_rounds import ROUNDS, opened, uploaded_rounds
from tests.pay import dairy
from tests.pictures import from_phone, picture, put
from tests.records.ledger.test_balances import owing, writing_off
from tests.records.ledger.test_bulk_decisions import choosing, confirming, preview
from tests.records.pay.test_pages import closing_form, rate_form
from tests.records.site.test_after_a_restore import review_form
from tests.rounds import give_round
from tests.routes import any_address, routes
from tests.sheets import filled
from tools.site import ROOT


def test_every_route_that_accepts_a_write_is_in_the_register(ada):
    accepting = set()
    for name, pattern in routes().items():
        for method in ("POST", "PUT", "PATCH", "DELETE"):
            client = Client()
            client.force_login(ada.user, "django.contrib.auth.backends.ModelBackend")
            if client.generic(method, any_address(pattern)).status_code != 405:
                accepting.add(name)
    assert accepting | {"record-new"} == set(REGISTER)


def test_the_docs_show_the_register():
    page = (ROOT / "docs/writes.md").read_text()
    rows = [
        f"| `{routes()[name]}` | {w.does} | {w.unguarded_cost} | {w.guard} |" for name, w in REGISTER.items()
    ]
    assert [line for line in page.splitlines() if line.startswith("| `/")] == rows, "\n".join(rows)


def decided(cast):
    dispute = cast.amina.dispute()
    cast.olive.decide(dispute, "record")
    return dispute


def signing_in(person):
    return form_in(person.get("/accounts/login/"), "password") | {"username": "amina", "password": PASSWORD}


def resuming(person):
    return form_in(person.send(person.form(owner=str(uuid.uuid4()))), "password") | {
        "username": "amina",
        "password": PASSWORD,
    }


def handing_over(cast):
    cast.amina.record()
    return cast.olive.handover(cast.amina, "12.5")


def retiring(cast):
    cast.amina.sync()
    return form_in(cast.olive.get("/ops/phones/"), "csrfmiddlewaretoken")


def changing(cast, method, suffix, **fields):
    path = f"records/{cast.amina.record().id}{suffix}"
    return cast.olive.secret and call(
        "api", method, path, fields | {"reason": "r"}, "k", **{"If-Match": '"1"'}
    )


def setup(cast, page, having="token", **values):
    return form_in(cast.ada.get(f"/ops/setup/{page}/"), having) | values


def slip(cast):
    return (
        form_in(cast.olive.get(f"/ops/records/slip/{cast.amina.user.id}/"))
        | MILK
        | {"collected_at": "2025-03-30"}
    )


def sheet(cast):
    page = cast.olive.get(f"/ops/records/sheet/?round={give_round(cast.amina).id}")
    return filled(page, {"00417": "12.5"})


NEW_PASSWORD = {
    "old_password": PASSWORD,
    "new_password1": "another-phrase-8",
    "new_password2": "another-phrase-8",
}

# For each write: who sends it, the form, and the events that are its one effect.
WRITES = {
    "records": ("amina", lambda c: c.amina.form(), ["record.created"]),
    "dispute": (
        "amina",
        lambda c: form_in(c.amina.get(c.amina.dispute().get_absolute_url())) | {"meant": "another"},
        ["record.created", "dispute.decided"],
    ),
    "report": ("amina", lambda c: c.amina.request(c.amina.record(), withdraw="yes"), ["dispute.opened"]),
    "ops-slip": ("olive", slip, ["record.created"]),
    "ops-sheet": ("olive", sheet, ["record.created"]),
    "ops-correct": (
        "olive",
        lambda c: c.olive.correction(c.amina.record(), quantity="1"),
        ["record.corrected"],
    ),
    "ops-selected": (
        "olive",
        lambda c: c.olive.selection("void", c.amina.record(), c.brian.record()),
        ["record.voided"] * 2,
    ),
    "ops-dispute": (
        "olive",
        lambda c: c.olive.decision(c.amina.dispute(), "record"),
        ["record.created", "dispute.decided"],
    ),
    "ops-bulk-choose": ("olive", lambda c: c.amina.dispute() and choosing(c.olive, "record"), []),
    "ops-bulk": (
        "olive",
        lambda c: c.amina.dispute() and confirming(preview(c.olive, "record")),
        ["record.created", "dispute.decided"],
    ),
    "ops-reopen": (
        "olive",
        lambda c: form_in(c.olive.get(f"/ops/disputes/{decided(c).id}/")) | {"reason": "wrong"},
        ["record.voided", "dispute.reopened"],
    ),
    "ops-sign": ("olive", handing_over, ["record.approved", "handover.signed"]),
    "ops-write-off": ("olive", lambda c: writing_off(owing(c)), ["handover.signed"]),
    "ops-round-new": (
        "olive",
        lambda c: (
            form_in(c.olive.get("/ops/rounds/new/")) | {"name": "A", "collector": "amina", "type": "milk"}
        ),
        ["setup.round"],
    ),
    "ops-round": (
        "olive",
        lambda c: opened(c.olive, give_round(c.amina)) | {"codes": "417"},
        ["setup.round"],
    ),
    "ops-round-lend": (
        "olive",
        lambda c: opened(c.olive, give_round(c.amina), "lend/") | {"stand_in": "brian"},
        ["setup.round"],
    ),
    "ops-rounds-upload": ("olive", lambda c: call("upload", "/ops/rounds/import/", "r.csv", ROUNDS), []),
    "ops-rounds-import": (
        "olive",
        lambda c: form_in(c.olive.get(uploaded_rounds(c.olive)), "version"),
        ["setup.round"],
    ),
    "ops-close": ("olive", lambda c: dairy() or closing_form(c.olive), ["period.closed"]),
    "setup-rates": ("ada", lambda c: dairy() or rate_form(c.ada), ["setup.rate"]),
    "sync": ("amina", lambda c: call("sync", entry()), ["record.created"]),
    "phone-photo": (
        "amina",
        lambda c: partial(from_phone, line=c.amina.sync(entry()).json()["entries"][0], data=picture()),
        ["record.photo_added"],
    ),
    "api-photo": (
        "amina",
        lambda c: c.amina.secret and partial(put, record=c.amina.record(), data=picture()),
        ["record.photo_added"],
    ),
    "record-photo": (
        "amina",
        lambda c: call("upload", f"/records/{c.amina.record().id}/photo/", "a.jpg", picture()),
        ["record.photo_added"],
    ),
    "dispute-photo": (
        "amina",
        lambda c: call("upload", f"/disputes/{decided(c).id}/photo/", "a.jpg", picture()),
        ["record.photo_added"],
    ),
    "ops-rescue": (
        "olive",
        lambda c: call("upload", "/ops/phones/rescue/", "rescue.json", rescue_file(c.amina, entry())),
        ["dispute.opened"],
    ),
    "ops-retire-phone": ("olive", retiring, ["setup.phone"]),
    "ops-restores": ("ada", review_form, ["setup.restore"]),
    "api-records": (
        "amina",
        lambda c: c.amina.secret and call("api", "POST", "records", MILK, "k"),
        ["record.created"],
    ),
    "api-record": ("olive", lambda c: changing(c, "PATCH", "", quantity="1"), ["record.corrected"]),
    "api-void": ("olive", lambda c: changing(c, "POST", "/void"), ["record.voided"]),
    "setup-keys": (
        "ada",
        lambda c: setup(c, "keys", "secret", name="Scale", user=c.amina.user.id),
        ["setup.key"],
    ),
    "setup-webhooks": (
        "ada",
        lambda c: setup(c, "webhooks", "secret", url="https://hook.example/"),
        ["setup.webhook"],
    ),
    "setup-webhook": ("ada", lambda c: setup(c, f"webhooks/{endpoint().id}", do="test"), ["setup.test"]),
    "setup-site": ("ada", lambda c: setup(c, "site", locale="fr"), ["setup.site"]),
    "setup-backup": ("ada", lambda c: setup(c, "site").to("/ops/setup/site/backup/"), ["setup.backup"] * 2),
    "setup-types": ("ada", lambda c: setup(c, "types", code="wool", name="Wool", unit="kg"), ["setup.type"]),
    "setup-type": ("ada", lambda c: setup(c, f"types/{Type.objects.first().id}", high="9"), ["setup.type"]),
    "setup-sources": ("ada", lambda c: setup(c, "sources", code="1", name="New"), ["setup.source"]),
    "setup-source": (
        "ada",
        lambda c: setup(c, f"sources/{c.amina.record().source_id}", into="417"),
        ["setup.source", "record.corrected"],
    ),
    "setup-upload": (
        "ada",
        lambda c: call("upload", "/ops/setup/sources/import/", "s.csv", b"code,name\n1,A"),
        [],
    ),
    "setup-import": (
        "ada",
        lambda c: form_in(c.ada.get(uploaded(c.ada, b"name\nA\nA") + "?code=(make codes)")),
        ["setup.source"],
    ),
    "setup-history": ("ada", lambda c: call("upload", "/ops/setup/history/", "old.csv", HISTORY), []),
    "setup-history-preview": (
        "ada",
        lambda c: history_form(c.ada),
        ["setup.import", *["record.created"] * 2],
    ),
    "setup-history-import": (
        "ada",
        lambda c: setup(c, f"history/{imported(c.ada).id}", reason="wrong file"),
        ["setup.import", *["record.voided"] * 2],
    ),
    "setup-people": ("ada", lambda c: setup(c, "people", people="Cara Otieno"), ["setup.person"]),
    "setup-person": ("ada", lambda c: setup(c, f"people/{c.amina.user.id}", "sign_out"), ["setup.person"]),
    "setup-codes": ("ada", lambda c: setup(c, "people", "seed", rows=c.amina.user.id), ["setup.person"]),
    "link": ("brian", lambda c: form_in(c.brian.get(phone_link(c.ada, c.amina)), "csrfmiddlewaretoken"), []),
    "language": ("amina", lambda c: c.amina.form(language="sw").to("/accounts/language/"), []),
    "login": ("amina", lambda c: signing_in(c.amina), []),
    "resume": ("amina", lambda c: resuming(c.amina), []),
    "logout": ("amina", lambda c: form_in(c.amina.get("/accounts/logout/"), "csrfmiddlewaretoken"), []),
    "password": (
        "amina",
        lambda c: form_in(c.amina.get("/accounts/password/"), "old_password") | NEW_PASSWORD,
        [],
    ),
}


@pytest.mark.parametrize("together", [False, True], ids=["in turn", "at once"])
@pytest.mark.parametrize("name", sorted(set(REGISTER) - {"record-new"}))
def test_a_write_sent_twice_has_one_effect(cast, name, together):
    who, prepare, effect = WRITES[name]
    person, form = getattr(cast, who), prepare(cast)
    send = form if callable(form) else call("send", form)
    sends = [partial(send, person.in_another_tab()) for _ in range(2)]
    before = Event.objects.count()
    replies = at_once(*sends) if together else [each() for each in sends]
    assert {reply.resolver_match.url_name for reply in replies} == {name}
    assert [event.type for event in Event.objects.order_by("id")[before:]] == effect
    assert all(reply.status_code < 500 for reply in replies)
    if REGISTER[name].guard in (Guard.TOKEN, Guard.VERSION):
        assert answer(replies[0]) == answer(replies[1]) and replies[0].status_code < 400
    assert list(consistency.problems()) == []
