"""What a phone pays for, from the real server: a live one sends other headers."""

import pytest
from django.conf import settings

from tools.bench import air
from tools.meter import Meter

# Each rule as the browser understood it. It keeps the spaces of a value that it cannot work out yet.
RULES = """(text) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(text);
    return [...sheet.cssRules].map((rule) => rule.cssText
        .replace(/\\s*([(),])\\s*/g, "$1").replace(/\\s+/g, " "));
}"""


@pytest.mark.process
@pytest.mark.slow
def test_a_save_is_one_request_under_2_kb_and_the_heaviest_form_is_under_60(browser, site):
    cookies = site.seed(1, 50, 0)[0]["cookies"]
    site.serve()
    with Meter(site.port) as meter:

        def requests_before_the_save(parts):
            filling, saving = air.collection(browser, meter, meter.url, cookies, parts)
            assert saving.requests == ["POST /phone/sync"]
            assert 1000 < saving.bytes < 2000
            return filling.requests

        assert requests_before_the_save(()) == ["GET /phone/done"]
        air.add_fields(site)
        assert requests_before_the_save(air.WITH_FIELDS) == ["GET /phone/done"]
        air.add_round(site)
        assert requests_before_the_save(air.ON_A_ROUND) == []
    assert 30_000 < air.first_load(browser, site.url, cookies, air.ON_A_ROUND, air.OVER_HTTPS) < 60_000


def test_each_stylesheet_means_the_same_as_it_is_sent(visit):
    page, folder = visit(None, "/accounts/login/"), settings.ASSETS / "static"
    for path in folder.rglob("*.css"):
        sent = page.request.get(settings.STATIC_URL + path.relative_to(folder).as_posix()).text()
        written = path.read_text(encoding="utf-8")
        assert len(sent) < len(written)
        assert page.evaluate(RULES, sent) == page.evaluate(RULES, written), path.name
