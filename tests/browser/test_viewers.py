"""The phone of someone who is made a viewer."""

import json
from pathlib import Path

from playwright.sync_api import expect

from accounts.models import User
from records.models import Dispute
from tests.browser.steps import record
from tests.helpers import books


def test_unsent_entries_stay_in_sight_and_reach_the_office_by_rescue_file(page, amina, olive):
    User.objects.filter(id=amina.user.id).update(role="viewer")
    record(page)
    expect(page.locator("#queue")).to_have_attribute("data-pending", "1")
    page.goto("/records/new/")
    expect(page).to_have_url("/ops/")
    expect(page.locator("#queue")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save a rescue file").click()
    data = Path(download.value.path()).read_bytes()
    assert books() == {}
    olive.upload("/ops/phones/rescue/", "rescue.json", data)
    assert Dispute.objects.get().key == json.loads(data)["entries"][0]["key"]
