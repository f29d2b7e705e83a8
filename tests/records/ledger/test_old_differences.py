from contextlib import closing

import pytest

from tests.helpers import form_in, signed_in
from tests.records.site.test_preferences import stored_site
from tools.site import Site

SHEET = "/ops/handovers/1/1/"  # The stored site's milk, which was once signed for 0.5 L short.


@pytest.mark.process
def test_an_upgrade_turns_no_old_difference_into_a_debt(site):
    stored_site(site)
    if site.database_url:
        Site(site.home).run("backup", "moving")
        site.run("restore", "moving", "--no-input")
    assert site.run("verify") == "Everything agrees.\n"
    assert site.query("SELECT expected - counted FROM records_handover") == [(500,)]
    assert site.query("SELECT DISTINCT handover FROM records_type") == [("noted",)]
    site.query("UPDATE records_type SET handover = 'owed'")
    site.serve("--no-worker")
    with closing(signed_in(site, "olive")) as desk:
        assert "Owed from handovers" not in desk.get("/ops/").text
        assert "Nothing is owed" in desk.get(f"{SHEET}write-off/").text
        slip = form_in(desk.get("/ops/records/sheet/?collector=1&type=1&day=2025-01-30"), "shown_at")
        desk.post(slip.action, data=slip | {"source.1": "00001", "quantity.1": "10"})
        form = form_in(desk.get(SHEET), "counted")
        desk.post(form.action, data=form | {"counted": "0", "reason": "Lost"})
        [(before, short)] = site.query(
            "SELECT brought_forward, expected - counted FROM records_handover WHERE reason = 'Lost'"
        )
        assert before == 0 and "Owed from handovers" in desk.get("/ops/").text
        assert form_in(desk.get(f"{SHEET}write-off/"), "amount")["version"] == str(short)
