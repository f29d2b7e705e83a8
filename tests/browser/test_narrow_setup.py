"""Set-up on a phone."""

from tests.browser.test_narrow_console import PHONE
from tests.helpers import HISTORY, endpoint, form_in, imported, uploaded

SOURCES = b"code,name,area,phone,account\n901,Upper Ridge Farm,Northern valley,ask his son,0110234567\n"
HIDDEN = "tables => Math.max(...tables.map((table) => table.scrollWidth - table.clientWidth))"


def test_no_list_needs_scrolling_sideways(visit, amina, ada):
    imported(ada)
    assert amina.secret
    webhook = f"/ops/setup/webhooks/{endpoint().id}/"
    ada.send(form_in(ada.get(webhook)) | {"do": "test"})
    lists = [f"/ops/setup/{tab}/" for tab in ("people", "sources", "types", "history", "keys", "webhooks")]
    previews = uploaded(ada, SOURCES), uploaded(ada, HISTORY, "old.csv", to="history")
    page, hidden = visit(ada, "/ops/", viewport=PHONE), {}
    for path in (*lists, webhook, *previews):
        page.goto(path)
        hidden[path] = page.locator(".scroll").evaluate_all(HIDDEN)
    assert hidden == dict.fromkeys(hidden, 0)
