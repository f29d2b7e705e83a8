"""Awkward names and amounts, on A4 and on screens. `--basetemp FOLDER` keeps the PDFs to look at."""

import re
from pathlib import Path

import pytest

from accounts.models import User
from records.catalog import search
from records.models import Dispute, Handover, Source, Type
from tests.helpers import flag_lookalikes
from tests.records.reports.pages import MARCH, merge, statement

LONG = "Wanjiru Nyambura Cooperative Society of Smallholder Dairy Farmers " * 2 + "W" * 60
ARABIC = "محمد عبد الرحمن بن خالد"
A4 = {"width": 703, "height": 1032}  # Inside the margins of print.css.
# What offers to print itself. A new one needs a place in `printable`.
WITH_A_PRINT_BUTTON = {
    "receipt",
    "sign",
    "handover",
    "statement",
    "totals",
    "codes",
    "paper",
    "cards",
    "exceptions",
    "statements",
}

FAULTS = r"""() => {
  const faults = [], edge = document.documentElement.clientWidth + 1;
  const whole = /[-+]?\d[\d,.]*\u00a0(L|KES|g)\b|\b[0-9A-Z]{4}-[0-9A-Z]{4}\b/g;
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  let seen = 0;
  while (texts.nextNode()) {
    const text = texts.currentNode, scroller = text.parentElement.closest(".scroll");
    const scrolls = scroller && getComputedStyle(scroller).overflowX === "auto";
    const frame = text.parentElement.closest("td, th, li, .card, .receipt, main").getBoundingClientRect();
    range.selectNode(text);
    const right = scrolls ? frame.right + 1 : Math.min(edge, frame.right + 1);
    const box = range.getBoundingClientRect();
    if (text.data.trim() && box.right > right) faults.push(`overflows: ${text.data}`);
    for (const found of text.data.matchAll(whole)) {
      range.setStart(text, found.index);
      range.setEnd(text, found.index + found[0].length);
      const lines = new Set([...range.getClientRects()].map((box) => Math.round(box.top)));
      seen += lines.size;
      if (lines.size > 1) faults.push(`breaks: ${found[0]}`);
    }
  }
  if (document.documentElement.scrollWidth > edge) faults.push("the page is too wide");
  return { faults, seen };
}"""


def on_paper(page, file):
    """Checks the layout at the paper's width, prints it, and counts the pages."""
    page.wait_for_load_state()  # The page shows without waiting for its printer's styles.
    page.set_viewport_size(A4)
    page.emulate_media(media="print")
    assert page.evaluate(FAULTS)["faults"] == [], file.name
    return len(re.findall(rb"/Type /Page\b", page.pdf(path=file, format="A4")))


@pytest.fixture
def printable(cast):
    """The address of each kind of page, filled with what is hardest to fit."""
    amina, brian, olive = cast.amina, cast.brian, cast.olive
    for person, name in ((amina, LONG[-150:]), (brian, ARABIC), (olive, "שרה כהן")):
        User.objects.filter(id=person.user.id).update(name=name)
    Source.objects.filter(code="00417").update(name=LONG)
    search.index(Source(code="12-34", name=ARABIC)).save()
    Type.objects.filter(code="cash").update(name="Market fees and other dues, paid in cash")

    def cash(who, day, quantity="999999999999", **more):
        return who.record(type="cash", quantity=quantity, collected_at=f"2025-03-{day:02}T07:00", **more)

    largest = cash(amina, 1, reference="R" * 64, note=LONG)
    mirrored = cash(brian, 2, "2750", source="12-34", reference="104")
    cash(amina, 3, "2750", source="12-34", reference="105")
    cash(amina, 3, "150", source="00418")
    corrected, redated, void = (cash(amina, day, "1250000", reference=f"A-{day}") for day in (4, 5, 6))
    brian.record(type="gold", quantity="999999999999.999", collected_at="2025-03-07T07:00")
    olive.send(olive.handover(amina, "999999999999", type="cash", reason=LONG))
    olive.send(olive.correction(corrected, quantity="125000", source="12-34", reason=LONG))
    olive.send(olive.correction(redated, collected_at="2025-04-02T09:00"))
    olive.send(olive.selection("void", void))
    merge(cast.ada, "00418", into="12-34")
    cash(amina, 8, "5000"), cash(amina, 8, "5000"), flag_lookalikes()
    amina.send(amina.request(cash(amina, 9, source="12-34"), quantity="2750"))
    amina.submit(largest.key, type="cash", quantity="888888888888", collected_at="2025-03-01T07:00")
    brian.sync(unsent=3)
    return {
        "receipt-long": largest.get_absolute_url(),
        "receipt-right-to-left": mirrored.get_absolute_url(),
        "receipt-corrected": corrected.get_absolute_url(),
        "sign": f"/ops/handovers/{amina.user.id}/{largest.type_id}/",
        "handover": f"/ops/handovers/{Handover.objects.get().id}/",
        "statement-long": statement("00417"),
        "statement-right-to-left": statement("12-34"),
        "statement-merged": statement("00418"),
        "totals": f"/ops/totals/?{MARCH}",
        "totals-filtered": f"/ops/totals/?{MARCH}&by=day&collector=amina&type=cash",
        "exceptions": f"/ops/exceptions/?{MARCH}",
        "list-of-records": f"/ops/records/?{MARCH}",
        "list-of-handovers": "/ops/handovers/",
        "list-of-disputes": "/ops/disputes/",
        "record": f"/ops/records/{corrected.id}/",
        "dispute": f"/ops/disputes/{Dispute.objects.get(kind='conflict').id}/",
    }


def test_every_printable_page_fits_a4(visit, ada, printable, tmp_path):
    templates = (Path(__file__).parents[2] / "templates").rglob("*.html")
    assert {each.stem for each in templates if "data-print" in each.read_text()} == WITH_A_PRINT_BUTTON

    page = visit(ada, "/ops/setup/people/")
    page.check("[data-select-all]")
    page.get_by_role("button", name=re.compile("QR")).click()
    page.wait_for_selector(".codes img")
    assert on_paper(page, tmp_path / "codes.pdf") == 1
    for name, address in printable.items():
        page.goto(address)
        on_paper(page, tmp_path / f"{name}.pdf")
        assert page.evaluate(FAULTS)["seen"], name

    page.goto(printable["totals-filtered"])
    printed = " ".join(page.inner_text("main").split())
    chosen = ("By: Day", "(amina)", "Type: Market fees", "From: Mar 1, 2025", "To: Mar 31, 2025")
    assert [words for words in chosen if words not in printed] == []


def test_a_month_of_two_rounds_a_day_prints_on_one_page(visit, amina, olive, tmp_path):
    User.objects.filter(id=amina.user.id).update(name="Amina Wanjiru Hassan")
    for n in range(62):
        amina.record(collected_at=f"2025-03-{n // 2 + 1:02}T{6 + n % 2 * 11:02}:00", reference=f"S-{n:04}")
    olive.send(olive.handover(amina, "775"))
    page = visit(olive, statement("00417"))
    assert on_paper(page, tmp_path / "statement-62-rows.pdf") == 1
    assert len(re.findall(r"\bS-\d{4}", page.inner_text("main"))) == 62


def test_a_long_name_leaves_room_for_a_lists_other_columns(visit, olive, printable):
    page = visit(olive, "/ops/", viewport={"width": 1280, "height": 800})
    lists = [f"/ops/{name}/" for name in ("records", "disputes", "handovers", "phones", "tokens", "activity")]
    for address in [*lists, *(printable[name] for name in ("sign", "handover", "statement-long", "totals"))]:
        page.goto(address)
        hidden = page.locator(".scroll").evaluate_all("all => all.map(it => it.scrollWidth - it.clientWidth)")
        assert set(hidden) == {0}, address


def test_a_right_to_left_name_does_not_reorder_the_code_beside_it(visit, olive, printable):
    left_edges = """(cell) => {
      const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), range = document.createRange();
      const edges = {};
      while (texts.nextNode()) {
        for (const part of ["محمد", "12", "34"]) {
          const at = texts.currentNode.data.indexOf(part);
          if (at < 0) continue;
          range.setStart(texts.currentNode, at);
          range.setEnd(texts.currentNode, at + 1);
          edges[part] = range.getBoundingClientRect().left;
        }
      }
      return [edges["محمد"], edges["12"], edges["34"]];
    }"""
    page = visit(olive, "/ops/", viewport={"width": 1280, "height": 800})
    for address in (f"/ops/totals/?{MARCH}&collector=brian&type=cash", printable["statement-right-to-left"]):
        page.goto(address)
        name, first, second = page.locator("td, h1", has_text="12-34").first.evaluate(left_edges)
        assert name < first < second, address


def test_with_large_text_an_amount_stays_whole(visit, amina, olive):
    record = amina.record(type="cash", quantity="2750")
    amina.record(quantity="1250.75")
    shown = [(amina, "/records/"), (amina, record.get_absolute_url()), (olive, "/ops/totals/")]
    for person, address in [*shown, (olive, f"/ops/handovers/{amina.user.id}/{record.type_id}/")]:
        page = visit(person, address, viewport={"width": 360, "height": 740})
        page.evaluate("document.documentElement.style.fontSize = '200%'")
        found = page.evaluate(FAULTS)
        assert found["seen"] and [each for each in found["faults"] if "breaks" in each] == [], address
