"""A viewer sees and exports what an operator does, and changes nothing."""

from collections import Counter
from html.parser import HTMLParser
from urllib.parse import parse_qs, urldefrag, urljoin, urlsplit

import pytest
from django.db import OperationalError, connection
from django.http import HttpResponse
from django.test.utils import CaptureQueriesContext
from django.urls import path, resolve

from accounts import viewers
from accounts.models import SignInLink, User
from records.ledger import two_people
from records.models import Dispute, Record, Token, Type
from records.rounds.forms import LoanForm, RoundForm
from records.values import keys
from tests.helpers import MILK, Person, books, command, entry, flag_lookalikes, form_in
from tests.pay import collect
from tests.rounds import give_round
from tests.routes import furnished

urlpatterns = [path("next-year/", lambda request: HttpResponse("done"), name="ops-next-year")]


def made_a_viewer(person):
    User.objects.filter(id=person.user.id).update(role="viewer")
    return person


class Offers(HTMLParser):
    """The addresses that a page leads to, and whatever in it is for writing."""

    def __init__(self, html):
        super().__init__()
        self.addresses, self.writes, self.form = [], [], None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "form":
            self.form = attrs
        if attrs.get("name") == "token" or (tag == "form" and attrs.get("method") == "post"):
            self.writes.append(attrs)
        if self.form and "hidden" in self.form:
            return
        if "hx-post" in attrs or "data-select-all" in attrs or attrs.get("name") == "rows":
            self.writes.append(attrs)
        if tag == "button" and self.form:
            self.addresses.append(self.form.get("action", ""))
        self.addresses += [attrs.get("hx-get"), attrs.get({"a": "href", "img": "src"}.get(tag))]

    def handle_endtag(self, tag):
        if tag == "form":
            self.form = None


def walk(person, starts):
    """Each page that links lead to, but only a few of each kind, since days and filters have no end."""
    waiting, seen, kinds = [(each, "") for each in starts], set(), Counter()
    while waiting:
        address, came_from = waiting.pop()
        parts = urlsplit(address)
        if address in seen or parts.netloc or parts.scheme or parts.path.startswith("/static/"):
            continue
        query = parse_qs(parts.query)
        kind = resolve(parts.path).url_name, bool(query), *query.get("export", ())
        seen.add(address), kinds.update([kind])
        if kinds[kind] > (1 if query else 6):
            continue
        page = person.get(address)
        assert page.status_code == 200, f"{address}, from {came_from}"
        if page["Content-Type"].startswith("text/html"):
            offers, here = Offers(page.text), page.wsgi_request.get_full_path()
            waiting += [(urldefrag(urljoin(here, each)).url, here) for each in offers.addresses if each]
            yield page.resolver_match.url_name, offers
        page.close()


@pytest.mark.parametrize("once_collected", [False, True])
def test_no_page_offers_a_viewer_a_write_or_a_closed_door_and_none_stores_anything(
    cast, vera, once_collected
):
    amina, olive, addresses = cast.amina, cast.olive, furnished(cast)
    olive.decide(amina.dispute(first={"quantity": "3"}), "correct")
    amina.send(amina.request(amina.record(quantity="4"), quantity="5"))
    collect(amina, "04-02", "7"), flag_lookalikes()
    Type.objects.update(photo="optional")
    person = made_a_viewer(amina) if once_collected else vera
    person.get("/ops/")  # The sign-in is renewed.
    pages = {name for name in viewers.READS & addresses.keys() if name.startswith("ops")}
    pages |= {"receipt", "dispute", "records", "handovers"}

    with CaptureQueriesContext(connection) as queries:
        found = list(walk(person, [addresses[name] for name in sorted(pages)]))
    assert [
        (name, offers.writes) for name, offers in found if offers.writes and name not in viewers.OWN
    ] == []
    assert {name for name, _ in found} >= pages - {"ops-next"}
    assert [each["sql"] for each in queries if each["sql"].startswith(("INSERT", "UPDATE", "DELETE"))] == []


def test_a_route_that_is_not_listed_is_closed(olive, vera, settings):
    settings.ROOT_URLCONF = __name__
    assert [each.get("/next-year/").status_code for each in (olive, vera)] == [200, 403]


def test_a_viewer_sees_the_figures_that_an_operator_has_in_forms(amina, olive, vera):
    record, round = amina.record(), give_round(amina, [("00417", "8.25")])
    dispute = amina.dispute(first={"quantity": "3"})
    sheet = vera.get(f"/ops/handovers/{amina.user.id}/{record.type_id}/").text
    assert "15.5" in sheet.partition("<form hidden")[0].partition("Expected")[2]
    assert all(text in vera.get(f"/ops/rounds/{round.id}/").text for text in ("amina", "Mary Kamau", "8.25"))
    olive.decide(dispute, "correct")
    decided = Dispute.objects.get(id=dispute.id).get_decision_display()
    assert decided in vera.get(f"/ops/disputes/{dispute.id}/").text.partition("<form hidden")[0]


def test_a_viewer_exports_and_reads_the_api_as_an_operator_does(amina, olive, vera):
    record = amina.record()
    ours, theirs = (each.get("/ops/records/?export=csv").getvalue() for each in (vera, olive))
    assert ours == theirs and record.receipt.encode() in ours
    for address in ("records", f"records/{record.id}", "sources", "events", "periods"):
        assert vera.api("GET", address).json() == olive.api("GET", address).json()
    refused = vera.api("POST", "records", MILK, keys.new())
    assert (refused.status_code, refused["Content-Type"]) == (403, "application/problem+json")
    assert Record.objects.count() == 1


def test_an_api_key_is_not_judged_by_the_browsers_sign_in(amina, vera):
    headers = {"Authorization": f"Bearer {amina.secret}", "Idempotency-Key": keys.new()}
    assert vera.client.post("/api/v1/records", MILK, "application/json", headers=headers).status_code == 201


def test_a_viewer_is_added_by_command_and_lands_on_the_console_with_no_token(cast, monkeypatch):
    monkeypatch.setenv("COUNTERFOIL_PASSWORD", "a long enough password")
    command("add_user", "auditor", "--role", "viewer")
    auditor = Person(User.objects.get(username="auditor", role="viewer"))
    tokens = Token.objects.count()
    assert [auditor.get(start).wsgi_request.path for start in ("/", "/records/new/")] == ["/ops/", "/ops/"]
    assert Token.objects.count() == tokens


def test_forms_that_were_open_before_the_change_of_role_do_nothing(amina, olive):
    record = amina.record()
    forms = olive.form(), olive.correction(record, quantity="1"), olive.handover(amina, "12.5")
    before = books()
    assert [made_a_viewer(olive).send(form).status_code for form in forms] == [403] * 3
    assert (books(), Record.objects.get().version) == (before, 1)


def test_a_phone_is_told_to_keep_its_entries_and_they_count_once_the_role_is_back(olive):
    unsent = entry()
    refused = made_a_viewer(olive).sync(unsent)
    assert (refused.status_code, refused.json(), books()) == (401, {"error": "signin"}, {})
    User.objects.filter(id=olive.user.id).update(role="collector")
    olive.sync(unsent)
    assert Record.objects.get().key == unsent["key"]


def test_a_database_that_fails_once_lets_no_viewer_through(olive):
    form, failures = olive.form(), [OperationalError("failed by the test")]
    made_a_viewer(olive)

    def fail_once(execute, sql, *rest):
        if "accounts_signin" in sql and failures:
            raise failures.pop()
        return execute(sql, *rest)

    with connection.execute_wrapper(fail_once):
        page = olive.send(form)
    assert (page.status_code, form_in(page)["quantity"], books()) == (503, form["quantity"], {})


def test_what_another_person_typed_in_a_viewers_browser_is_kept_for_them(amina, vera):
    csrf = form_in(vera.get("/accounts/password/"), "old_password")["csrfmiddlewaretoken"]
    page = vera.send(amina.form(quantity="77.25") | {"csrfmiddlewaretoken": csrf})
    assert (page.status_code, books()) == (403, {})
    assert "77.25" in form_in(page, "draft")["draft"]


def test_a_viewer_is_no_colleague_to_the_only_operator(cast, vera):
    made_a_viewer(cast.oscar), made_a_viewer(cast.ada)
    assert two_people.refusal(cast.olive.user, cast.olive.user.id) == ""


def test_a_viewer_is_not_offered_as_a_collector_and_gets_no_qr_code(olive, ada, vera):
    for address in ("/ops/records/slip/", "/ops/records/sheet/", "/ops/rounds/new/"):
        page = olive.get(address).text
        assert "brian" in page and "vera" not in page, address
    assert "stand_in" in LoanForm({"stand_in": "vera"}).errors
    assert "collector" in RoundForm({"collector": "vera"}, {}).errors
    assert "collector" not in RoundForm({"collector": "vera"}, {"collector": "vera"}).errors
    assert "Make a QR" not in ada.get(f"/ops/setup/people/{vera.user.id}/").text
    ada.send(form_in(ada.get("/ops/setup/people/"), "seed") | {"rows": vera.user.id})
    assert not SignInLink.objects.exists()
