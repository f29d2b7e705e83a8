"""Every address, as each role and as another collector."""

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from counterfoil.writes import REGISTER
from records.models import Event
from records.values import keys
from tests.helpers import flag_lookalikes
from tests.routes import furnished

EVERYONE = {"stranger", "brian", "amina", "olive", "ada", "vera"}
SIGNED_IN = EVERYONE - {"stranger"}
OPERATORS = {"olive", "ada"}

ALLOWED = {
    **dict.fromkeys(["login", "logout", "resume", "healthz"], EVERYONE),
    **dict.fromkeys(["offline-form", "offline-day", "service-worker", "manifest", "words", "link"], EVERYONE),
    **dict.fromkeys(["api-openapi", "source-page"], EVERYONE),
    "handovers": SIGNED_IN,
    **dict.fromkeys(["api-records", "api-types", "api-sources"], SIGNED_IN),
    **dict.fromkeys(["api-record", "api-dispute", "api-photo"], OPERATORS | {"amina"}),
    **dict.fromkeys(["api-periods", "api-payments", "api-events", "api-void", "metrics"], OPERATORS),
    "api-submission": {"amina"},
    "sync": set(),  # Only as JSON that names its owner: see test_entries.py.
    "phone-photo": set(),  # Only as a PUT that names its owner: see test_album.py.
    **dict.fromkeys(["photo", "thumbnail", "record-photo", "dispute-photo"], OPERATORS | {"amina"}),
    **dict.fromkeys(
        ["home", "password", "records", "record-new", "source-search", "catalog", "language"], SIGNED_IN
    ),
    **dict.fromkeys(["phone-rounds", "phone-done", "phone-rescued"], SIGNED_IN),
    **dict.fromkeys(["receipt", "dispute"], OPERATORS | {"amina"}),
    **{key: {"amina"} for key in ["record-form", "report"]},
}


# A viewer reads what an operator does, but for the pages that only lead to a write.
ONLY_FOR_WRITING = {
    *("record-photo", "dispute-photo", "source-search", "catalog", "phone-rounds", "phone-done"),
    "phone-rescued",
    *("ops-slips", "ops-slip", "ops-sheet", "ops-rescue", "ops-write-off"),
    *("ops-correct", "ops-selected", "ops-bulk-choose"),
    *("ops-round-new", "ops-round-sources", "ops-round-lend", "ops-rounds-upload", "ops-rounds-import"),
}
OWN_ACCOUNT = {"login", "logout", "resume", "link", "password", "language"}


def allowed(name, method):
    others = allowed_but_for_viewers(name, method) - {"vera"}
    reads = method == "get" and "olive" in others and name not in ONLY_FOR_WRITING
    return others | {"vera"} if reads or name in OWN_ACCOUNT else others


def allowed_but_for_viewers(name, method):
    if (name, method) == ("ops-restores", "post"):  # Reviewing access is for an admin.
        return {"ada"}
    return OPERATORS if name.startswith("ops") else {"ada"} if name.startswith("setup") else ALLOWED[name]


def let_in(cast, who, method, address):
    client = Client()
    if who != "stranger" and address.startswith(("/api/", "/metrics")):
        client = Client(headers={"Authorization": f"Bearer {getattr(cast, who).secret}"})
    elif who != "stranger":
        client.force_login(getattr(cast, who).user, "django.contrib.auth.backends.ModelBackend")
    sent = {"token": keys.new(), "action": "void"} if method == "post" else None
    reply = getattr(client, method)(address, sent)
    assert reply.status_code < 500, address
    to_sign_in = reply.get("Location", "").startswith("/accounts/login/?next=")
    return not to_sign_in and reply.status_code not in (401, 403, 404)


def test_each_address_lets_in_only_whom_it_should(cast, vera):
    assert all(getattr(cast, who).secret for who in SIGNED_IN)
    for name, address in furnished(cast).items():
        methods = ["get"] * (
            name not in ("ops-reopen", "ops-retire-phone", "sync", "api-void", "setup-backup", "setup-codes")
        ) + ["post"] * (name in REGISTER.keys() - {"record-new", "api-record"})
        methods = {"phone-photo": ["put"], "api-photo": ["get", "put"]}.get(name, methods)
        for method in methods:
            before = Event.objects.count()
            assert not [
                who for who in EVERYONE - allowed(name, method) if let_in(cast, who, method, address)
            ], name
            assert Event.objects.count() == before
            assert all(let_in(cast, who, method, address) for who in allowed(name, method)), name


def test_pages_run_as_many_queries_with_many_rows_as_with_few(cast):
    amina, olive, addresses = cast.amina, cast.olive, furnished(cast)

    def grow():
        for person in (amina, cast.brian):
            olive.decide(person.dispute(), "correct")
            person.dispute(source="417", type="cash")
            olive.send(olive.correction(person.record(collected_at="2025-01-01T10:00"), source="417"))
            olive.send(olive.handover(person, "1", reason="test"))
            olive.send(olive.selection("void", person.record(), person.record()))
            person.record(), person.record()
        flag_lookalikes()

    def count(name):
        person = olive if name.startswith("ops") else amina
        person.get(addresses[name])
        with CaptureQueriesContext(connection) as queries:
            person.get(addresses[name])
        return len(queries)

    lists = [
        "records",
        "ops",
        *(
            name
            for name in addresses
            if name.startswith("ops") and name.endswith(("s", "activity", "statement", "sign"))
        ),
    ]
    grow()
    few = {name: count(name) for name in lists}
    grow(), grow()
    assert {name: count(name) for name in lists} == few
    assert few.pop("ops-exceptions") <= 28  # It looks for each kind of exception in turn.
    assert few.pop("ops") <= 70  # It also prices the open period, and follows the rounds.
    assert {name: n for name, n in few.items() if n > 22} == {}
