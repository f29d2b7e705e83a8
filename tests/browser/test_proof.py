"""Statements, cards and a source's page, on A4 and on a phone. `--basetemp FOLDER` keeps them to look at."""

from records.catalog import search
from records.models import Payment, Source
from tests.browser.test_paper import ARABIC, FAULTS, LONG, on_paper
from tests.proof import link, usual_month

PHONE = {"width": 360, "height": 740}


def make_public(settings):
    settings.SITE_URL = "https://records.limuru-dairy.example.org"
    settings.SITE_NAME, settings.SITE_CONTACT = (
        "Limuru Dairy Farmers' Co-operative",
        "0700 123 456, Market Road",
    )


def test_a_usual_month_prints_on_one_page_and_fits_a_phone(visit, cast, settings, tmp_path):
    cast.amina.record(source="00418", collected_at="2026-05-02T06:00")
    usual_month(cast, reason="The scale was read wrongly, as the dairy found when it weighed the can again")
    make_public(settings)
    payment = Payment.objects.filter(source__code="00417").latest("period__since")
    page = visit(cast.olive, f"/ops/pay/{payment.period_id}/statements/", viewport=PHONE)
    assert page.evaluate(FAULTS)["faults"] == []
    first = page.locator(".statement").first
    assert first.locator("tbody th").all_inner_texts() == ["Milk", "Gold", "Changes to earlier periods"]
    assert first.locator("h2").inner_text() == "Mary Kamau (00417)"
    assert "Limuru Dairy" in first.inner_text() and first.locator("figure svg").count() == 1
    page.screenshot(path=tmp_path / "statement-360.png", full_page=True)
    assert on_paper(page, tmp_path / "statements.pdf") == 2

    page = visit(None, link(), viewport=PHONE, java_script_enabled=False)
    assert page.evaluate(FAULTS)["faults"] == []
    page.screenshot(path=tmp_path / "own-records.png")
    page.get_by_role("link", name="May 1").click()
    page.wait_for_selector(".statement")
    assert page.evaluate(FAULTS)["faults"] == []
    page.screenshot(path=tmp_path / "own-statement.png", full_page=True)
    page.get_by_role("link", name="Your records").click()
    page.get_by_role("link", name="Earlier").click()
    page.get_by_text("The scale was read wrongly").wait_for()
    page.screenshot(path=tmp_path / "own-earlier.png")
    assert page.context.cookies() == []


def test_ten_cards_print_on_a_page(visit, olive, settings, tmp_path):
    make_public(settings)
    for n, name in enumerate([LONG, ARABIC, *["Grace Wanjiku Mwangi"] * 15]):
        search.index(Source(code=f"{n:05}", name=name, area="Kiambaa")).save()
    page = visit(olive, "/ops/cards/")
    assert page.locator(".source-cards svg").count() == 20
    assert on_paper(page, tmp_path / "cards.pdf") == 2
