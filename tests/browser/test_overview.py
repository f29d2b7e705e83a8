from tests.browser.test_paper import on_paper
from tests.pay import close, collect, dairy
from tests.rounds import give_round

NAME = "Githunguri <Dairy> Farmers' Co-operative Society of Kiambu"


def test_a_full_overview_prints_on_one_page_under_the_sites_name(visit, cast, settings, tmp_path):
    dairy(), collect(cast.amina, "03-02", "10"), close("03-31"), collect(cast.amina, "03-15", "40")
    for type in ("milk", "cash", "gold"):
        cast.amina.record(type=type, quantity="200")
    for n in range(12):
        give_round(cast.amina, name=f"Round {n}")
    cast.amina.dispute()
    settings.SITE_NAME = NAME
    page = visit(cast.olive, "/ops/")
    assert page.title() == f"Overview · {NAME}"
    assert on_paper(page, tmp_path / "overview.pdf") == 1
    assert NAME in page.inner_text("main")


def test_a_long_name_costs_the_form_no_row(visit, amina, settings):
    page = visit(amina, "/records/new/", viewport={"width": 360, "height": 640})
    before = page.locator(".top").bounding_box()
    settings.SITE_NAME = NAME
    page.reload()
    assert page.inner_text(".brand") == NAME and page.locator(".top").bounding_box() == before
    assert page.evaluate("document.documentElement.scrollWidth") == 360
