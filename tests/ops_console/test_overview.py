import re
import uuid
from datetime import date, timedelta
from html import unescape

from django.utils import timezone
from django.utils.html import strip_tags

from accounts.models import User
from ops_console.views import overview
from records.history import feed
from records.models import LostPeriod, Preference
from records.reports import pay_outlook
from records.reports.months import Month
from records.site import counters
from records.values import times
from tests.helpers import command, statements
from tests.pay import close, collect, dairy
from tests.rounds import give_round
from tests.routes import furnished


def said(person, address="/ops/"):
    return " ".join(unescape(strip_tags(person.get(address).text)).split())


def tabs(page):
    nav = re.search(r'(?s)<nav aria-label="Main">.*?</nav>', page.text)[0]
    return re.findall(r">([\w-]+)</a>", nav), re.findall(r'aria-current="page">([\w-]+)', nav)


def test_a_site_with_no_pay_or_rounds_sees_neither_but_can_find_them(amina, olive):
    collect(amina, "03-02", "10"), counters.count(now=timezone.now())
    page, text = olive.get("/ops/"), said(olive)
    assert not {"Pay", "Rounds"} & set(tabs(page)[0])
    assert "Needs attention Nothing" in text
    assert not re.search("To be paid|Owed|Today's rounds|Repeats|not closed", text)
    way = re.search(r'href="(\S+)">Close a period', page.text)[1]
    assert tabs(olive.get(way))[1] == ["Periods"]
    dairy(), give_round(amina)
    assert {"Pay", "Rounds"} <= set(tabs(olive.get("/ops/"))[0])
    assert re.search(r"<title>\s*Pay\b", olive.get(way).text)


def test_every_page_of_the_console_marks_one_tab(cast):
    pages = {name: cast.ada.get(to) for name, to in furnished(cast).items() if to.startswith("/ops/")}
    whole = {name: page for name, page in pages.items() if b'class="desk"' in getattr(page, "content", b"")}
    assert len(whole) > 25
    assert [name for name, page in whole.items() if len(tabs(page)[1]) != 1] == []


def test_a_viewer_is_offered_nothing_that_only_writes(olive):
    assert "/records/new/" in olive.get("/ops/").text
    User.objects.filter(id=olive.user.id).update(role="viewer")
    page = olive.get("/ops/")
    assert page.status_code == 200 and not re.search("/records/new/|Close a period|Plan rounds", page.text)


def test_an_earlier_month_shows_its_quantities_and_a_wrong_one_shows_this_month(amina, olive):
    collect(amina, "02-10", "1000"), collect(amina, "03-10", "1250.5")
    text = said(olive, "/ops/?month=2026-03")
    assert "Milk 1,250.5 L +25% on February, over days 10–28 of each All of February: 1,000 L" in text
    amina.record(quantity="3")
    for asked in ("", "soon", "2026-13", "9999-12"):
        assert "so far" in (text := said(olive, f"/ops/?month={asked}")) and "Milk 3 L" in text
    assert "Nothing was recorded" in said(olive, "/ops/?month=0001-01")


def test_a_record_added_to_a_closed_month_needs_attention_until_it_is_carried(amina, olive, monkeypatch):
    dairy(), collect(amina, "03-02", "10"), close("03-31")
    assert "Changes to closed" not in said(olive)
    collect(amina, "03-15", "40")
    text = said(olive)
    assert "1 Changes to closed periods" in text and "April 2026 is over and not closed" in text
    assert "The open period 1,820.00 KES" in text and "Last closed 455.00 KES" in text
    with monkeypatch.context() as patch:
        patch.setattr(pay_outlook, "MOST_PRICED", 0)
        assert "Too much has happened" in (text := said(olive)) and "1,820" not in text
    with monkeypatch.context() as patch:
        patch.setattr(feed, "head", lambda: 10**6)
        assert "Too much has happened" in said(olive)
    command("close_period", "--through", Month.of(timezone.localdate()).before.last, "--reason", "month end")
    assert not re.search("Changes to closed|not closed", said(olive))


def test_a_first_month_is_due_once_it_has_rates_and_records(amina, olive, monkeypatch):
    last = Month.of(timezone.localdate()).before
    due = f"{times.day(last.first, 'yMMMM')} is over and not closed"
    Preference.objects.create(name="currency", value="KES")
    command("set_rate", "milk", "50", "--from", last.first)
    assert due not in said(olive)
    amina.record(collected_at=f"{last.last}T06:00", quantity="2")
    assert due in (text := said(olive)) and "The open period 100.00 KES" in text
    monkeypatch.setattr(pay_outlook, "MOST_PRICED", 0)
    assert "The open period Preview" in said(olive)


def test_a_closing_that_a_restore_lost_needs_attention_until_it_is_made_again(amina, olive):
    days = {"since": date(2026, 3, 1), "through": date(2026, 3, 31)}
    LostPeriod.objects.create(id=uuid.uuid4(), closed_at=timezone.now(), listed="{}", **days)
    assert "A restore lost the closing of Mar 1, 2026 to Mar 31, 2026" in said(olive)
    dairy(), collect(amina, "03-02", "10"), close("03-31")
    assert "A restore lost the closing" not in said(olive)


def test_todays_rounds_show_their_progress_with_the_unfinished_first(amina, brian, olive, monkeypatch):
    give_round(amina, ["00417"], name="Hill"), give_round(brian, ["00418", "417"], name="Valley")
    amina.record(source="00417")
    assert "Valley 0 of 2 Hill 1 of 1 All 2 rounds 1 of 3 stops" in said(olive)
    monkeypatch.setattr(overview, "LIGHT", 2)
    assert "Today's rounds All 2 rounds See their progress" in said(olive)


def test_more_days_and_types_take_no_more_statements(amina, olive):
    amina.record(), olive.get("/ops/")
    before = statements(lambda: olive.get("/ops/"))
    for days_ago in (1, 20, 400):
        day = timezone.localdate() - timedelta(days=days_ago)
        amina.record(type="cash", quantity="5", collected_at=f"{day}T06:00")
    assert statements(lambda: olive.get("/ops/")) == before
