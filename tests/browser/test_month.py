"""A small dairy, from an empty site to its payment lists, through the pages alone."""

import re
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.browser import office
from tests.browser.office import fill_in, follow, send
from tests.browser.steps import no_signal, pending, ready, sign_in, signal, ticket
from tests.browser.test_round import PHONE
from tests.helpers import PASSWORD
from tools.proxy import Proxy


class Calendar:
    """The site is wherever it is noon, so the story stays within one day and within its rounds' hours."""

    def __init__(self):
        now = datetime.now(UTC)
        self.zone = f"Etc/GMT{now.hour - 12:+}"
        self.today = now.astimezone(ZoneInfo(self.zone)).date()

    def ago(self, days):
        return self.today - timedelta(days=days)


def set_up(desk, ago):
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

    follow(desk, "History")
    office.upload(
        desk,
        "Intake",
        ("Date", "Shift", "Member No", "Collector", "Litres", "Fat %"),
        (ago(40), "AM", 1, "Amina Yusuf", 50, 4.5),  # Before the first period, so never paid.
        (ago(9), "AM", 1, "Amina Yusuf", 7.5, 4.1),
        (ago(9), "PM", 1, "Amina Yusuf", 7.5, None),
        (ago(9), "AM", 2, "Amina Yusuf", 10, 3.6),
    )
    office.choose_type(desk, "milk")
    send(desk, "Import all", "Intake.xlsx")
    office.finished(desk)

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


def set_rates(desk, since):
    follow(desk, "Set-up", "Types", "Milk", "Rates")
    office.reload_until(desk, "KES/L")  # The currency takes effect in a few seconds.
    send(desk, "Save", "45.00 KES/L", amount="45", since=since)
    send(desk, "Save", "48.50 KES/L", amount="48.50", since=since, band="fat>=", least="4")
    follow(desk, "Types", "Feed", "Rates")
    send(desk, "Save", "-60.00 KES/kg", amount="-60", since=since)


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


def work_with_no_signal(phone, network, ago):
    expect(ready(phone).locator("#progress")).to_have_text("0 of 2")
    no_signal(network)
    save(phone, quantity="6", x_fat="4.3")
    expect(phone.locator("#stop bdi")).to_have_text("Peter Kamau")
    save(phone, quantity="8")
    expect(phone.locator("#progress")).to_have_text("2 of 2")
    catch_up(phone, ago(3), "0002", type="feed", quantity="20")
    catch_up(phone, ago(3), "Mama Njeri", unlisted=True, quantity="4")
    pending(phone, 4)
    signal(network, phone)
    pending(phone, 0)


def type_the_dead_phones_sheet(desk, day):
    follow(desk, "Rounds")
    expect(desk.get_by_role("row", name="Ridge")).to_contain_text("14 L")
    follow(desk, "Type a sheet")
    send(desk, "Open the sheet", "A sheet from Brian Otieno", round="Valley", day=day)
    faith, mary = (desk.locator(f"[data-source='{code}'] input") for code in ("0003", "0004"))
    faith.nth(0).fill("11"), faith.nth(1).fill("4.2"), mary.nth(0).fill("5")
    send(desk, "Record these rows", "2 rows were recorded.")


def settle_and_weigh(desk):
    follow(desk, "Disputes", "Needs mending")
    desk.get_by_label("Mend and record it").check()
    send(desk, "Decide and go on", "Decided.", source="0004", reason="She is Mary Njeri")
    follow(desk, "Disputes")
    office.reload_until(desk, "Both count meanwhile")  # The worker pairs it with her row on the sheet.
    follow(desk, "Handovers", "Count and sign")
    send(desk, "Sign and approve", "differs from the records by -0.5 L", counted="17.5")
    send(desk, "Sign and approve", "Signed.", reason="Spilt")


def close(desk, total, **days):
    follow(desk, "Pay")
    send(desk, "Preview", total, **days)
    send(desk, "Close the period", "Closed", reason="Month end")
    office.reload_until(desk, "CSV for a bank")


def test_from_an_empty_site_to_the_payment_list(visit, new_site):
    calendar = Calendar()
    site, ago = new_site(COUNTERFOIL_TIME_ZONE=calendar.zone), calendar.ago
    site.serve("--workers", "1")
    desk = visit(None, re.search("http.*/link/.*", site.log.read_text())[0], url=site.url)
    set_up(desk, ago)
    set_rates(desk, ago(50))

    with Proxy(site.port) as network:
        phone = visit(None, sign_in_link(desk, "Amina Yusuf"), url=network.url, viewport=PHONE)
        phone.get_by_role("button", name="Sign in").click()
        work_with_no_signal(phone, network, ago)
        type_the_dead_phones_sheet(desk, ago(3))
        settle_and_weigh(desk)
        close(desk, "1,639.75 KES", since=ago(30), through=ago(2))
        first, paid = desk.url, office.payment_list(desk)
        assert paid == [
            "0001 01101 701.25 0.00 0.00 701.25",  # 7.5 L at 48.50, and 7.5 L at 45
            "0002 01102 -750.00 0.00 0.00 0.00",  # 10 L at 45, less 20 kg at 60
            "0003 01103 533.50 0.00 0.00 533.50",  # 11 L at 48.50
            "0004 01104 405.00 0.00 0.00 405.00",  # 5 L from paper and the 4 L that were held, at 45
        ]

        catch_up(phone, ago(4), "0002", quantity="20", x_fat="4.0")
        expect(ticket(phone)).to_have_text("Accepted by the server")
    close(desk, "220.00 KES", through=ago(1))
    assert office.payment_list(desk) == ["0002 01102 0.00 970.00 -750.00 220.00"]
    follow(desk, "Statements")
    expect(desk.locator(".statement")).to_contain_text("Arrived after its period was closed")

    auditor = visit(None, first, url=site.url)
    sign_in(auditor, "vera")
    assert office.payment_list(auditor) == paid
