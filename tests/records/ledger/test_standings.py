"""However an entry ends, every screen and the API say the same of it."""

import re

import pytest

from accounts.models import User
from records.ledger import standings
from tests.endings import ENDINGS
from tests.helpers import books, statements


def first_state(html):
    return re.search(r'data-state="(\w+)"', html)[1]


def row_linking_to(address, html, tag):
    [row] = [
        row for row in re.findall(f"<{tag}[ >].*?</{tag}>", html, re.DOTALL) if f'href="{address}' in row
    ]
    return row


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_phone_the_list_the_receipt_the_console_and_the_api_agree(cast, ending):
    story, state = ENDINGS[ending]
    amina, olive, sent = cast.amina, cast.olive, story(cast)
    [resent] = amina.sync(sent).json()["entries"]
    [checked] = amina.sync(checks=[sent | {"fingerprint": resent["fingerprint"]}]).json()["entries"]
    address, table = resent["url"], resent["url"].split("/")[1]
    listing = olive.get(f"/ops/{table}/?state=all" if table == "disputes" else "/ops/records/").text
    said = {
        "sent again": resent["state"],
        "asked after": checked["state"],
        "my list": first_state(row_linking_to(address, amina.get("/records/").text, "li")),
        "its page": first_state(amina.get(address).text),
        "the console's list": first_state(row_linking_to(f"/ops{address}", listing, "tr")),
        "the console's page": first_state(olive.get(f"/ops{address}").text),
        "the API": amina.api("GET", address.strip("/")).json()["standing"],
    }
    for id in resent["about"][1:]:  # The dispute that the record came of.
        said["its dispute"] = first_state(amina.get(f"/disputes/{id}/").text)
        said["its dispute, in the API"] = amina.api("GET", f"disputes/{id}").json()["standing"]
    if sent["number"] == 1:  # It is what its key was spent on.
        said["its key"] = amina.api("GET", f"submissions/{sent['key']}").json()["state"]
    assert said == dict.fromkeys(said, state)
    books()


def test_asking_after_a_key_that_is_not_spent_reads_only_its_token(amina):
    user, answers = User.objects.get(username="amina"), []
    assert statements(lambda: answers.extend(standings.outcomes(user, [("unsent", "0" * 64)]))) == 1
    assert answers == [None]
