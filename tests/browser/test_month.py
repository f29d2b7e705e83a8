"""A small dairy, from an empty site through a whole month to its payment lists, by the pages alone."""

import re
from datetime import UTC, date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.browser import office
from tests.browser.office import fill_in, follow, send
from tests.browser.steps import no_signal, pending, ready, sign_in, signal, ticket
from tests.browser.test_round import PHONE
from tests.helpers import PASSWORD
from tools.proxy import Proxy

DAY = timedelta(days=1)
RIDGE, VALLEY = ("0001", "0002"), ("0003", "0004")
RATES = {1: ("45.00", "48.25"), 16: ("46.50", "50.15")}  # From that day: for any milk, and with 4% of fat.
FEED = -60


class Calendar:
    """The site is wherever it is noon, so the story stays within one day and within its rounds' hours."""

    def __init__(self):
        now = datetime.now(UTC)
        self.zone = f"Etc/GMT{now.hour - 12:+}"
        self.yesterday = now.astimezone(ZoneInfo(self.zone)).date() - DAY
        last = self.yesterday.replace(day=1) - DAY  # So that there is a second period to close.
        self.month = [last.replace(day=n) for n in range(1, last.day + 1)]


class Can(NamedTuple):
    day: date
    source: str
    litres: str
    fat: str = ""

    @property
    def worth(self):
        """By the dairy's own rules, with none of the product's code."""
        plain, creamy = RATES[max(since for since in RATES if since <= self.day.day)]
        rate = creamy if Decimal(self.fat or 0) >= 4 else plain
        return (Decimal(self.litres) * Decimal(rate)).quantize(Decimal("0.01"), ROUND_HALF_UP)


def milked(day, source, shift=0):
    """Amounts that often end in half a cent, and readings on each side of the band, on it, and missing."""
    n = day.day + int(source) + shift * 5
    return Can(day, source, f"{4 + n % 7}.{n % 9 + 1}", ("3.9", "4.0", "", "4.4", "3.5")[n % 5])


def set_up(desk):
    send(desk, "Start", "Setting up", name="Ada", people="ada", password=PASSWORD, again=PASSWORD)
    follow(desk, "Set-up", "Site")
    send(desk, "Save", "Saved.", site_name="Hill Dairy", currency="KES")
    follow(desk, "Types")
    send(desk, "Save", "Saved.", name="Milk", code="milk", unit="L")
    send(desk, "Save", "Saved.", name="Feed", code="feed", unit="kg", handover="none")
    follow(desk, "Milk", "Add a number")
    send(desk, "Save", "Saved.", name="Fat %", code="fat", decimals=1)

    follow(desk, "Sources", "Import a spreadsheet")
    names = ("Grace Waweru", "Peter Kamau", "Faith Chebet", "Mary Njeri")
    members = [(f"000{n}", name, f"0110{n}") for n, name in enumerate(names, 1)]
    office.upload(desk, "Members", ("Member No", "Farmer Name", "Bank A/C"), *members)
    send(desk, "Import all", "Imported: 4 new")
    office.add_person(desk, "Amina Yusuf\nBrian Otieno", "collector")
    office.add_person(desk, "vera, Vera", "viewer")

    follow(desk, "Plan rounds", "Import a spreadsheet")
    office.upload(
        desk,
        "Routes",
        ("Route", "Collector", "Days", "Start", "End", "Member No"),
        ("Ridge", "Amina Yusuf", "Daily", time(5), time(16), 1),
        (None, None, None, None, None, 2),
        ("Valley", "Brian Otieno", "Daily", time(5), time(16), 3),
        (None, None, None, None, None, 4),
    )
    office.choose_type(desk, "milk")
    send(desk, "Import all", "Imported.")
    office.finished(desk)


def import_history(desk, morning, evening):
    follow(desk, "Set-up", "History")
    rows = [
        (can.day, shift, int(can.source), "Amina Yusuf", float(can.litres), can.fat and float(can.fat))
        for shift, cans in (("AM", morning), ("PM", evening))
        for can in cans
    ]
    office.upload(desk, "Intake", ("Date", "Shift", "Member No", "Collector", "Litres", "Fat %"), *rows)
    office.choose_type(desk, "milk")
    send(desk, "Import all", "Intake.xlsx")
    office.finished(desk)


def set_rates(desk, first):
    follow(desk, "Set-up", "Types", "Milk", "Rates")
    office.reload_until(desk, "KES/L")  # The currency takes effect in a few seconds.
    for day, (plain, creamy) in RATES.items():
        since = first.replace(day=day)
        send(desk, "Save", f"{plain} KES/L", amount=plain, since=since, band="")
        send(desk, "Save", f"{creamy} KES/L", amount=creamy, since=since, band="fat>=", least="4")
    follow(desk, "Types", "Feed", "Rates")
    send(desk, "Save", "-60.00 KES/kg", amount=FEED, since=first)


def sign_in_link(desk, name):
    follow(desk, "People")
    desk.get_by_label(name).check()
    send(desk, "Make QR sign-ins", "Scan this")
    return re.search("/link/.*", desk.locator(".codes .code").inner_text())[0]


def save(phone, **values):
    fill_in(phone, **values)
    phone.locator("#record > button").click()
    expect(phone.locator("#quantity")).to_have_value("")


def catch_up(phone, day, source, type="milk", unlisted=False, **values):
    """A collection from the collector's notebook. With the round done, the form takes any source."""
    fill_in(phone, type=type, source=source)
    if unlisted:
        phone.check("#unlisted")
    if not phone.locator("#collected_at").is_visible():
        phone.get_by_text("Slip number, time or note").click()
    save(phone, collected_at=f"{day}T07:30", **values)


def work_with_no_signal(phone, network, notebook, feed, unlisted):
    expect(ready(phone).locator("#progress")).to_have_text("0 of 2")
    no_signal(network)
    save(phone, quantity="6", x_fat="4.3")
    expect(phone.locator("#stop bdi")).to_have_text("Peter Kamau")
    save(phone, quantity="8")
    expect(phone.locator("#progress")).to_have_text("2 of 2")
    for can in notebook:
        catch_up(phone, can.day, can.source, quantity=can.litres, x_fat=can.fat)
    catch_up(phone, unlisted.day, "0002", type="feed", quantity=feed)
    catch_up(phone, unlisted.day, "Mama Njeri", unlisted=True, quantity=unlisted.litres)
    pending(phone, len(notebook) + 4)
    signal(network, phone)
    pending(phone, 0)


def type_the_dead_phones_sheet(desk, cans):
    follow(desk, "Rounds")
    expect(desk.get_by_role("row", name="Ridge")).to_contain_text("14 L")
    follow(desk, "Type a sheet")
    send(desk, "Open the sheet", "A sheet from Brian Otieno", round="Valley", day=cans[0].day)
    for can in cans:
        cells = desk.locator(f"[data-source='{can.source}'] input")
        cells.nth(0).fill(can.litres), cells.nth(1).fill(can.fat)
    send(desk, "Record these rows", "2 rows were recorded.")


def settle_and_weigh(desk, litres):
    follow(desk, "Disputes", "Needs mending")
    desk.get_by_label("Mend and record it").check()
    send(desk, "Decide and go on", "Decided.", source="0004", reason="She is Mary Njeri")
    follow(desk, "Disputes")
    office.reload_until(desk, "Both count meanwhile")  # The worker pairs it with her row on the sheet.
    follow(desk, "Handovers", "Count and sign")
    send(desk, "Sign and approve", "differs from the records by -0.5 L", counted=litres - Decimal("0.5"))
    send(desk, "Sign and approve", "Signed.", reason="Spilt")


def close(desk, total, **days):
    follow(desk, "Pay")
    send(desk, "Preview", f"{total:,} KES", **days)
    send(desk, "Close the period", "Closed", reason="Month end")
    office.reload_until(desk, "CSV for a bank")


def test_from_an_empty_site_through_a_month_to_the_payment_list(visit, new_site):
    calendar = Calendar()
    month = calendar.month
    first, last = month[0], month[-1]
    # Twenty days are in the old workbook. The rest are in Amina's notebook, and on Brian's paper sheet.
    morning, evening = (
        [milked(day, source, shift) for day in month[:20] for source in RIDGE + VALLEY] for shift in (0, 1)
    )
    notebook = [milked(day, RIDGE[day.day % 2]) for day in month[20:]]
    sheet = [milked(last, source) for source in VALLEY]
    unlisted, feed, late = Can(last, "0004", "4"), 300, Can(month[14], "0002", "150.1", "4.0")
    cans = [*morning, *evening, *notebook, *sheet, unlisted]
    assert {can.day for can in cans} == set(month)
    earned = {source: sum(can.worth for can in cans if can.source == source) for source in RIDGE + VALLEY}
    earned["0002"] += feed * FEED
    debt = earned["0002"]
    assert -late.worth < debt < 0

    site = new_site(COUNTERFOIL_TIME_ZONE=calendar.zone)
    site.serve("--workers", "1")
    desk = visit(None, re.search("http.*/link/.*", site.log.read_text())[0], url=site.url)
    set_up(desk)
    import_history(desk, morning, [milked(first - DAY, "0001"), *evening])  # The day before is never paid.
    set_rates(desk, first)

    with Proxy(site.port) as network:
        phone = visit(None, sign_in_link(desk, "Amina Yusuf"), url=network.url, viewport=PHONE)
        phone.get_by_role("button", name="Sign in").click()
        work_with_no_signal(phone, network, notebook, feed, unlisted)
        type_the_dead_phones_sheet(desk, sheet)
        settle_and_weigh(desk, 14 + sum(Decimal(can.litres) for can in [*notebook, unlisted]))
        close(desk, sum(earned.values()) - debt, since=first, through=last)
        closed, paid = desk.url, office.payment_list(desk)
        assert paid == [
            f"{source} 0110{int(source)} {amount} 0.00 0.00 {max(amount, 0):.2f}"
            for source, amount in earned.items()
        ]

        catch_up(phone, late.day, late.source, quantity=late.litres, x_fat=late.fat)
        expect(ticket(phone)).to_have_text("Accepted by the server")
    close(desk, late.worth + debt, through=calendar.yesterday)
    assert office.payment_list(desk) == [f"0002 01102 0.00 {late.worth} {debt} {late.worth + debt}"]
    follow(desk, "Statements")
    expect(desk.locator(".statement")).to_contain_text("Arrived after its period was closed")

    auditor = visit(None, closed, url=site.url)
    sign_in(auditor, "vera")
    assert office.payment_list(auditor) == paid
