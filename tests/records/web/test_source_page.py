"""A source's private page: what it shows, what it must not, and how much a stranger can ask of it."""

import logging
import re
from types import SimpleNamespace

import pytest
import segno
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from accounts import rate
from records.models import Event, Payment, Source
from records.models.source_links import LinkKey
from records.reports import reasons, source_records
from records.web import source_page
from tests.helpers import command, failing, flag_lookalikes
from tests.pay import close, collect, dairy
from tests.proof import link, opened, read, replacement, usual_month
from tests.records.reports.pages import merge

OF_JOSE = ("José", "Jose", "Njoroge", "00418")


@pytest.fixture(autouse=True)
def afresh(monkeypatch):
    monkeypatch.setattr(rate, "time", SimpleNamespace(monotonic=lambda: 45.0))
    rate._counts.clear()
    reasons._codes_and_names.cache_clear()


def statement(code="00417"):
    return f"{link(code)}?statement={Payment.objects.filter(source__code=code).latest('period__since').id}"


def test_it_shows_records_changes_and_what_is_held(cast, settings):
    settings.SITE_NAME, settings.SITE_CONTACT = "Limuru Dairy", "0700 000 000"
    kept, changed, void = (collect(cast.amina, f"03-0{day}", f"1{day}") for day in (1, 2, 3))
    cast.olive.send(cast.olive.correction(changed, quantity="21", reason="<b>misread</b>"))
    cast.olive.send(cast.olive.selection("void", void, reason="sour"))
    cast.amina.submit(kept.key, quantity="99", collected_at="2026-03-01T06:00")

    text = read(link())
    for said in (
        *("Limuru Dairy", "Mary Kamau", "0700 000 000", "March 2026 Milk (2) 32 L"),
        f"Mar 1 06:00 {kept.receipt} 11 L The office is checking this",
        f"{changed.receipt} 21 L Quantity: 12 L → 21 L <b>misread</b>",
        f"{void.receipt} 13 L Void: does not count sour",
        "do not count yet. Mar 1, 2026, 06:00",
    ):
        assert said in text.replace("( ", "(")
    assert "99 L" in text and "<b>misread" not in opened(link()).text


def test_a_discarded_entry_is_not_hidden_from_its_source(cast):
    held = cast.amina.dispute({"collected_at": "2026-03-01T06:00"}, collected_at="2026-03-01T06:00")
    cast.olive.decide(held, "discard", reason="sent twice")
    text = read(link())
    assert "Under review" not in text and "15 L Milk Discarded sent twice" in text.partition("not counted")[2]


def test_a_month_with_only_a_discarded_entry_can_be_reached(cast):
    collect(cast.amina, "01-05", "1"), collect(cast.amina, "05-05", "1")
    when = {"collected_at": "2026-03-01T06:00"}
    cast.olive.decide(cast.amina.dispute(when | {"source": "00418"}, **when), "discard", reason="no")
    for month in ("01", "05"):
        assert "?on=2026-03-01" in opened(f"{link()}?on=2026-{month}-05").text
    assert "Received, but not counted" in read(link() + "?on=2026-03-01")


def test_a_record_that_was_taken_off_keeps_its_day_and_a_debt_follows_the_total(cast):
    dairy()
    gone = collect(cast.amina, "03-02", "2")
    close("03-31")
    cast.olive.send(cast.olive.correction(gone, source="00418", collected_at="2026-03-20T06:00"))
    close("04-30")
    hers = read(statement())
    assert f"Mar 2, 2026 {gone.receipt}" in hers and "Mar 20" not in hers
    assert f"Mar 20, 2026 {gone.receipt}" in read(statement("00418"))
    assert "Adjustments -91.00 To pay 0.00 KES Carried forward -91.00" in hers


def test_it_shows_nothing_of_another_source(cast):
    amina, olive = cast.amina, cast.olive
    dairy()
    theirs = collect(amina, "03-01", "71", "00418")
    collect(amina, "03-01T06:01", "71", "00418"), flag_lookalikes()
    gone = collect(amina, "03-02", "2", note="With the neighbour's can")
    come, named = collect(amina, "03-03", "73", "00418"), collect(amina, "03-04", "4")
    close("03-31")
    olive.send(olive.correction(gone, source="00418", quantity="72", reason="the neighbour's"))
    olive.send(olive.correction(gone, quantity="74", reason="the neighbour's again"))
    olive.send(olive.correction(come, source="00417", quantity="3", reason="not the neighbour's"))
    reason = "Mary's milk was mixed with jose Njoroge's (00418), 0712 345 678"
    olive.send(olive.correction(named, quantity="5", reason=reason))
    amina.submit(theirs.key, source="00417", quantity="6", collected_at="2026-03-01T06:00")
    amina.submit(named.key, source="00418", quantity="75", collected_at="2026-03-04T06:00")
    close("04-30")

    records, closed = read(link()), read(statement())
    assert f"{gone.receipt} 2 L Taken off" in records and f"{come.receipt} 3 L Moved to you" in records
    assert "06:00 6 L" in records and f"{gone.receipt} -2 L Milk · Corrected" in closed
    printed = olive.get(
        f"/ops/pay/{Payment.objects.latest('period__since').period_id}/statements/?source=00417"
    )
    for text in (records, closed, printed.text.partition("<article")[2].replace("&#x27;", "'")):
        assert "Mary's milk was mixed with … (…), …" in text
        assert [each for each in (*OF_JOSE, "neighbour", theirs.receipt) if each in text] == []
        assert not re.search(r"\b7\d\sL", text)
    assert "71 L" not in read(link() + "?" + statement("00418").partition("?")[2])


def test_a_dairy_month_and_its_statement_each_weigh_under_20_kb(cast):
    usual_month(cast)
    for address, lines in ((link(), 64), (statement(), 65)):  # The statement has an adjustment too.
        page = opened(address)
        assert len(re.findall(r"<td>\w{4}-\w{4}</td>", page.text)) == lines and len(page.content) < 20_000
        assert "<script" not in page.text and "0110293847" not in page.text
    assert "•••• 1234" in read(statement()) and "The scale was read wrongly" in read(statement())
    assert "?on=2026-03-30" in opened(link()).text and "March 2026" in read(link() + "?on=2026-03-30")


def test_a_long_month_is_paged_and_a_crowded_one_is_shown_by_the_day(cast, monkeypatch):
    def cost():
        with CaptureQueriesContext(connection) as queries:
            opened(address)
        return len(queries)

    address, receipts = link(), [collect(cast.amina, "03-01", "1").receipt]
    few = cost()
    receipts += [collect(cast.amina, f"03-0{day}", "1").receipt for day in range(2, 6)]
    assert cost() == few
    monkeypatch.setattr(source_page, "ROWS", 3)
    assert [each in read(address) for each in receipts] == [False, False, True, True, True]
    assert [each in read(address + "?page=2") for each in receipts] == [True, True, False, False, False]
    monkeypatch.setattr(source_records, "CROWDED", 4)
    assert [each for each in receipts if each in read(address)] == receipts[-1:]
    for odd in ("on=9999-12-31", "on=0001-01-01", "on=%00", "page=-1", "statement=%00", "language=%00"):
        assert "Mary Kamau" in read(f"{address}?{odd}")


def test_it_is_in_the_chosen_language_or_the_phones_or_the_sites(cast, settings):
    settings.SITE_LOCALE = "fr_SN"
    collect(cast.amina, "03-01", "1.5")
    assert "mars 2026" in read(link(), accept_language="wo") and "1,5 L" in read(link())
    assert "Machi 2026" in read(link(), accept_language="wo, sw-KE;q=0.9, en;q=0.8")
    assert "March 2026" in read(link() + "?language=en", accept_language="sw")


def test_no_answer_is_kept_indexed_or_logged_or_sets_a_cookie(cast, caplog, monkeypatch):
    address = link()
    caplog.set_level(logging.INFO)
    pages = [opened(address), cast.olive.get(address), opened(address + "x"), opened(address + "/")]
    assert [page.status_code for page in pages] == [200, 200, 404, 200]
    for page in pages:
        assert not page.cookies and "noindex" in page["X-Robots-Tag"]
        assert (page["Cache-Control"], page["Referrer-Policy"]) == ("no-store", "no-referrer")
    assert Client(enforce_csrf_checks=True).post(address).status_code == 405
    opened(address.upper())
    monkeypatch.setattr(source_page, "_own", None)
    assert Client(raise_request_exception=False).get(address).status_code == 500
    assert "Internal Server Error: /s/" in caplog.text and address[3:] not in caplog.text.lower()


@pytest.mark.parametrize("at", ["SELECT", 'FROM "records_record"'])
def test_a_failure_passes_the_link_to_nothing(cast, at):
    address = link()
    opened(address)
    with failing(at):
        page = Client(raise_request_exception=False).get(address)
    assert page.status_code == 503 and "Something went wrong" in page.text
    assert page["Referrer-Policy"] == "no-referrer" and "noindex" in page["X-Robots-Tag"]
    assert "<script" not in page.text and "/static/" not in page.text


def test_wrong_links_and_a_busy_link_shut_nobody_else_out(cast, monkeypatch):
    monkeypatch.setattr(source_page, "UNKNOWN_LINKS", 2)
    monkeypatch.setattr(source_page, "PER_LINK", 2)
    mary, jose = link(), link("00418")
    assert [opened(f"/s/{wrong}").status_code for wrong in ("é", mary[:2:-1], "a")] == [404, 404, 429]
    assert [opened(mary).status_code for _ in range(2)] == [200, 200]
    with CaptureQueriesContext(connection) as queries:
        refused = [opened(mary), opened(mary.upper().replace("/S/", "/s/")), opened("/s/wrong")]
    assert [(each.status_code, each["Retry-After"]) for each in refused] == [(429, "15")] * 3 and not queries
    assert opened(jose).status_code == 200


def test_a_link_ends_with_the_key_that_signed_it(cast):
    address = link()
    LinkKey.objects.update(key="another site's")
    assert opened(address).status_code == 404


def test_a_link_is_replaced_once_and_only_by_an_admin(cast):
    old, other = link(), link("00418")
    form, second_tab = replacement(cast.ada), replacement(cast.ada)
    assert cast.olive.send(form).status_code == 403 and link() == old

    cast.ada.send(form)
    new = link()
    cast.ada.send(form)
    assert "replaced meanwhile" in cast.ada.send(second_tab).text and link() == new
    assert [opened(each).status_code for each in (old, new, other)] == [404, 200, 200]
    [event] = Event.objects.filter(payload__contains="Replaced the link of Mary Kamau")
    assert new[3:] not in event.payload

    cast.ada.send(replacement(cast.ada))
    assert [opened(each).status_code for each in (old, new, link())] == [404, 404, 200]


def test_a_merged_sources_card_opens_what_it_became_until_that_is_replaced(cast):
    dairy()
    record, card = collect(cast.amina, "03-01", "2", "00418"), link("00418")
    close("03-31")
    merge(cast.ada, "00418", into="00417")

    text = read(card)
    assert "Mary Kamau" in text and f"{record.receipt} 2 L" in text and "91.00 KES" in text
    assert [each for each in (*OF_JOSE, "Moved") if each in text] == [] and link("00418") == link()
    cast.ada.send(replacement(cast.ada))
    assert opened(card).status_code == 404


def test_after_a_merge_two_statements_of_one_period_are_told_apart(cast):
    dairy()
    collect(cast.amina, "03-01", "1"), collect(cast.amina, "03-01", "2", "00418")
    close("03-31")
    merge(cast.ada, "00418", into="00417")

    for listing in (read(link()), read(f"{link()}?statement=all")):
        assert "91.00 KES Under an earlier code" in listing and listing.count("earlier code") == 1
    for payment in Payment.objects.all():
        text = read(f"{link()}?statement={payment.id}")
        assert ("Under an earlier code" in text) == (payment.source.code == "00418")
        assert [each for each in OF_JOSE if each in text] == []


def test_cards_are_for_one_source_an_area_or_all_and_say_when_they_are_useless(cast, settings):
    def cards(query=""):
        return re.findall('<b class="code">(.*?)</b>', cast.olive.get(f"/ops/cards/?{query}").text)

    Source.objects.filter(code="417").update(area="Tigoni")
    Source.objects.filter(code="00418").update(active=False)
    assert (cards(), cards("area=Tigoni"), cards("source=00418")) == (["00417", "417"], ["417"], ["00418"])

    dairy(), collect(cast.amina, "03-01", "2"), close("03-31")
    statements = f"/ops/pay/{Payment.objects.get().period_id}/statements/"
    for address in ("/ops/cards/", statements):
        for url, public in (
            ("", False),
            ("http://127.0.0.1:8000", False),
            ("https://milk.example.org", True),
        ):
            settings.SITE_URL = url
            page = cast.olive.get(address).text
            assert ("no public address" not in page) == public
            assert bool(re.search(r"<figure>\s*<svg", page)) == (public or address != statements)


def test_printed_statements_are_in_the_sites_language(cast, settings):
    dairy(), collect(cast.amina, "03-01", "2.5"), close("03-31")
    settings.SITE_LOCALE = "fr_SN"  # After the commands, which load the stored choice.
    page = cast.olive.get(f"/ops/pay/{Payment.objects.get().period_id}/statements/").text
    console, _, paper = page.partition("<article")
    assert "Mar 1, 2026" in console
    assert [each for each in ("Quantité", "1 mars 06:00", "<td>113,75</td>") if each not in paper] == []


def test_only_a_records_events_carry_its_sources_phone(cast):
    Source.objects.filter(code="00417").update(phone="+254712345678")
    record, without = cast.amina.record(), cast.amina.record(source="00418")
    cast.olive.send(cast.olive.selection("void", record))
    assert [each.data["phone"] for each in record.events.all()] == ["+254712345678"] * 2
    assert "phone" not in without.events.get().data
    for address in (f"records/{record.id}", f"submissions/{record.key}"):
        answer = cast.amina.api("GET", address)
        assert answer.status_code == 200 and "712345678" not in answer.text
    assert "712345678" not in cast.amina.get(record.get_absolute_url()).text
    command("verify")


def test_each_card_and_statement_has_the_code_of_its_own_source(cast, settings):
    settings.SITE_URL = "https://milk.example.org"
    dairy(), collect(cast.amina, "03-01", "2"), collect(cast.amina, "03-01", "2", "00418"), close("03-31")
    cast.ada.send(replacement(cast.ada))
    for address in ("/ops/cards/", f"/ops/pay/{Payment.objects.first().period_id}/statements/"):
        papers = cast.olive.get(address).text.split("<article")[1:]
        for code, paper in zip(("00417", "00418"), papers, strict=False):
            drawn = segno.make_qr(settings.SITE_URL + link(code), error="m", mask=2).svg_inline()
            assert code in paper and re.findall(' d="(.*?)"', drawn)[-1][20:] in paper
        assert len(papers) >= 2
