"""The phone's copy of the catalog, kept up to date a piece at a time."""

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from records.catalog import changes, search
from records.models import Restoration, Source
from tests.browser.steps import ready
from tests.browser.test_fields import PUT
from tests.records.reports.pages import merge
from tools.site import eventually

FACTS = """() => new Promise((resolve) => {
    indexedDB.open("counterfoil").onsuccess = ({target: {result: database}}) => {
        const facts = database.transaction("facts").objectStore("facts");
        const names = facts.getAllKeys(), values = facts.getAll();
        values.onsuccess = () => {
            resolve(Object.fromEntries(names.result.map((name, n) => [name, values.result[n]])));
            database.close();
        };
    };
})"""


@pytest.fixture
def asked(monkeypatch):
    """Each piece that the server gave, of two sources at most."""
    pieces, after = [], changes.after
    monkeypatch.setattr(changes, "PIECE", 2)
    monkeypatch.setattr(changes, "after", lambda cursor: pieces.append(after(cursor)) or pieces[-1])
    return pieces


def caught_up(page, person):
    """The phone's sources, once it has the server's version. They must be what a whole fetch gives."""
    whole = person.get("/phone/catalog").json()
    page.reload()
    eventually(lambda: page.evaluate(FACTS).get("catalog version") == whole["version"], 15)
    facts = page.evaluate(FACTS)
    sources = facts["catalog"]["sources"]
    assert [source[:3] for source in sources] == whole["sources"]
    assert {source[0]: sorted(source[4]) for source in sources if source[4]} == {
        code: sorted(former) for code, former in whole["merged"]
    }
    assert not [name for name in facts if name.startswith("catalog after")]
    return [source[0] for source in sources]


def test_it_follows_edits_merges_and_retirement_by_their_changes_alone(asked, page, amina, ada):
    asked.clear()
    Source.objects.filter(code="417").update(name="Valley Farm")
    caught_up(page, amina)
    assert [piece.sources for piece in asked] == [[("417", "Valley Farm", "Limuru")]]
    merge(ada, "00417", into="00418")
    assert caught_up(page, amina) == ["00418", "417"]
    merge(ada, "00418", into="417")
    assert caught_up(page, amina) == ["417"]
    for active in (False, True):
        Source.objects.filter(code="417").update(active=active)
        assert caught_up(page, amina) == ["417"] * active
    assert not any(piece.afresh for piece in asked)


def test_a_download_that_is_cut_off_goes_on_and_the_old_catalog_serves_meanwhile(asked, page, amina):
    old = {"version": 1, "types": [], "sources": [["7", "Old Farm", "", " 7 \t old farm \t  ", []]]}
    page.evaluate(PUT, [[], {"catalog": old, "catalog version": 1}])  # With no cursor.
    asked.clear()
    page.route("**/phone/catalog?after=0*", lambda route: route.abort())
    with page.expect_event("requestfailed", lambda request: "catalog" in request.url):
        page.reload()
    page.locator("#source").press_sequentially("old")
    expect(page.locator(".picks button")).to_contain_text("Old Farm")
    page.unroute_all()
    assert caught_up(page, amina) == ["00417", "00418", "417"]
    assert [len(piece.sources) for piece in asked] == [2, 1]


def test_after_a_restore_it_forgets_a_source_that_was_lost(asked, visit, amina):
    search.index(Source(code="0", name="Lost Farm")).save()
    Source.objects.filter(code="417").update(name="Valley Farm")
    page = ready(visit(amina, "/records/new/"))
    Source.objects.filter(code="0").delete()
    Restoration.objects.create(lost_from=timezone.now(), lost_until=timezone.now())
    assert caught_up(page, amina) == ["00417", "00418", "417"]
