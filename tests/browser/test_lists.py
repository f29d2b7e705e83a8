"""The phone's lists and its line at the top tell what is true, and each collection once."""

from playwright.sync_api import expect

from records.models import Dispute, Record, Source, Type
from tests.browser.steps import SYNC, answered, no_signal, pending, ready, record, sign_in, signal, ticket
from tests.helpers import Person, books
from tools.proxy import Fault
from tools.site import eventually

ROWS = "main .entries > li:visible"


def record_with(page, **more):
    page.click("#record summary")
    for name, value in more.items():
        page.fill(f"#{name}", value)
    record(page)


def test_an_entry_confirmed_after_my_list_was_written_is_in_it(page, network, caplog):
    # The list is written first and arrives last, after the entry's answer has reached the phone.
    faults = {SYNC: Fault.DROP_REQUEST, ("GET", "/records/?wait"): Fault.HOLD_ANSWER}
    network.choose = lambda *request: faults.get(request)
    record(page)
    day = page.context.new_page()
    day.evaluate("(address) => { location = address }", f"{network.url}/records/?wait")
    eventually(lambda: page.wait_for_timeout(50) or '"path": "/records/"' in caplog.text)
    assert books() == {}
    signal(network, page)
    expect(ticket(page)).to_have_text("Accepted by the server")
    network.release.set()
    expect(day.locator(".figures strong")).to_have_text("12.5 L")
    expect(day.locator(ROWS)).to_have_count(1)


def test_an_entry_stays_in_my_list_while_the_list_cannot_be_fetched_again(page, network):
    network.choose = lambda *request: Fault.DROP_REQUEST if request == SYNC else None
    record(page)
    page.goto("/records/?wait")
    pending(page, 1)
    network.choose = lambda *request: None if request == SYNC else Fault.DROP_REQUEST
    page.evaluate("dispatchEvent(new Event('online'))")  # Its own next try may take "Send now" away first.
    pending(page, 0)
    expect(page.locator(f"{ROWS} [data-state]")).to_have_text(["Accepted by the server"])
    signal(network, page)
    expect(page.locator(".figures strong")).to_have_text("12.5 L")
    expect(page.locator(ROWS)).to_have_count(1)


def test_after_a_lost_answer_a_receipt_is_listed_once(page, network):
    network.choose = lambda *request: Fault.DROP_ANSWER if request == SYNC else None
    record(page)
    expect(page.locator("#outcome")).to_contain_text("Next try")
    page.goto("/records/?wait")
    pending(page, 0)
    expect(page.locator(f"{ROWS} [data-state]")).to_have_text(["Accepted by the server"])


def test_an_entry_that_never_left_still_waits_on_another_page_and_opens_in_full(page, network):
    no_signal(network)
    page.goto("/records/new/")
    answered(page, lambda: (*SYNC, Fault.DROP_REQUEST) in network.seen)  # It knows that there is no signal.
    record_with(page, reference="B-77", note="The can leaked", collected_at="2025-03-30T14:05")
    expect(ticket(page)).to_have_text("Waiting to sync")
    expect(page.locator("#outcome")).to_contain_text("Mar 30, 14:05")
    page.goto("/records/")
    row = page.locator(ROWS)
    expect(row).to_contain_text("Next try")
    expect(row.locator("[data-state]")).to_have_text("Waiting to sync")
    row.click()
    page.get_by_role("button", name="Send now").click()  # It is drawn again, and stays open.
    expect(row.locator("dd")).to_have_text(
        ["Milk", "00417", "12.5 L", "B-77", "2025-03-30 14:05", "The can leaked"]
    )
    expect(row.get_by_text("It cannot be changed here")).to_be_visible()


def test_someone_elses_unsent_entries_are_counted_with_no_names(page, network):
    network.choose = lambda *request: Fault.DROP_REQUEST if request == SYNC else None
    for quantity in "123":
        record(page, quantity)
    page.get_by_role("link", name="Sign out").click()
    page.locator("dialog").get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/accounts/login/")
    line = page.locator("#queue")
    expect(line).to_have_text("Not yet confirmed on this phone: 3. Whoever saved them must sign in here.")
    expect(line).to_be_visible()
    sign_in(page, "brian")
    expect(line.locator("> *")).to_have_text(
        ["Nothing of yours is waiting", "Waiting for someone else to sign in on this phone: 3"]
    )
    assert books() == {}


def test_a_slip_saved_twice_is_one_row_and_types_with_one_name_are_totalled_apart(visit, amina):
    Type.objects.filter(code="cash").update(name="Milk")
    page = ready(visit(amina, "/records/new/"))
    for _ in range(2):
        record_with(page, reference="B-77")
        expect(ticket(page)).to_have_text("Accepted by the server")
    expect(page.locator("#outcome")).to_contain_text("It counts once")
    expect(page.locator(ROWS)).to_have_count(1)
    record(page, "150", type="cash")
    pending(page, 0)
    page.goto("/phone/day")
    expect(page.locator(".figures strong")).to_have_text(["150 KES", "12.5 L"])
    expect(page.locator(ROWS)).to_have_count(2)


def test_the_amounts_that_stand_in_my_list_add_up_to_its_total(visit, amina, olive):
    olive.decide(amina.dispute({"quantity": "1"}, quantity="2"), "record")
    olive.decide(amina.dispute({"quantity": "3"}, quantity="4"), "correct")
    olive.decide(amina.dispute({"quantity": "8"}, quantity="99"), "discard")
    for quantity, decision in [("40", "apply"), ("16", "decline")]:
        asked = amina.record(quantity=quantity)
        amina.send(amina.request(asked, withdraw="yes"))
        olive.decide(Dispute.objects.get(record=asked), decision)
    page = visit(amina, "/records/")
    assert books() == {"milk": (5, 31)}
    standing = page.locator(f"{ROWS} strong:not(.struck)").all_inner_texts()
    assert sorted(int(amount.split()[0]) for amount in standing) == [1, 2, 4, 8, 16]
    expect(page.locator(f"{ROWS} .struck")).to_have_text(["40 L", "99 L"])
    page.goto(Record.objects.get(quantity=40_000).get_absolute_url())
    expect(page.locator(f"{ROWS} strong:not(.struck)")).to_have_count(0)


def test_sign_out_warns_someone_with_no_password_even_on_a_page_from_the_cache(visit, network, amina):
    amina.user.set_unusable_password()
    amina.user.save()
    page = ready(visit(Person(amina.user), "/records/new/"))
    for _ in ("with a signal", "with none"):
        page.get_by_role("link", name="Sign out").click()
        expect(page.locator("dialog")).to_contain_text("you will need a new code from the office")
        page.get_by_role("button", name="Stay signed in").click()
        no_signal(network)
        page.reload()
        pending(page, 0)


# Each amount is on one line, each receipt comes after the name, and nothing is off the screen.
MISDRAWN = """() => {
    const boxes = (node) => {
        const range = new Range();
        range.selectNodeContents(node);
        return [...range.getClientRects()];
    };
    const all = (css) => [...document.querySelectorAll(css)].filter((each) => each.offsetParent);
    const broken = all(".entries :is(strong, .code), .figures strong, .amount")
        .filter((each) => new Set(boxes(each).map((box) => Math.round(box.top))).size > 1);
    const mixed = all(".entries small > bdi + .code").filter((code) => {
        const [name, own] = [boxes(code.previousElementSibling).pop(), boxes(code)[0]];
        return own.top < name.bottom - 4 && own.left < name.right;
    });
    const wide = document.documentElement.scrollWidth > innerWidth ? [location.pathname] : [];
    return [...broken, ...mixed].map((each) => each.textContent).concat(wide);
}"""


def test_long_and_right_to_left_names_and_large_text_break_no_page(visit, network, amina):
    Source.objects.filter(code="00417").update(name="Wolfeschlegelsteinhausenbergerdorff" * 3)
    Source.objects.filter(code="00418").update(name="محمد عبد الله")
    Type.objects.filter(code="cash").update(name="نقد")
    held = amina.dispute({"type": "cash", "quantity": "2750"}, type="cash", source="00418")
    page = ready(visit(amina, "/records/new/", viewport={"width": 360, "height": 740}))
    network.choose = lambda *request: Fault.DROP_REQUEST if request == SYNC else None
    record(page, "2750", source="00418", type="cash")
    record(page, "2750", type="cash")
    receipt = held.record.get_absolute_url()
    for path in (
        "/records/new/",
        "/records/?wait",
        "/phone/day",
        receipt,
        f"{receipt}report/",
        held.get_absolute_url(),
    ):
        page.goto(path)
        pending(page, 2)
        for size in ("100%", "200%"):
            page.evaluate("(size) => { document.documentElement.style.fontSize = size }", size)
            assert page.evaluate(MISDRAWN) == [], (path, size)
