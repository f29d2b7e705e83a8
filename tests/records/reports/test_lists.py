"""What the console's lists, filters and exports have in common."""

import json
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import User
from ops_console import filters
from records.ledger import standings
from records.models import Dispute, Handover, Phone, Record, Source, Type
from records.reports import totals
from tests.helpers import command, entry, milliseconds, rescue_file, rows_of
from tests.records.reports.pages import MARCH, merge, read, rows, statement, words
from tests.records.reports.test_exports import csv, xlsx

EXPORTED = ["/ops/records/", "/ops/disputes/", "/ops/handovers/", "/ops/totals/", "statement"]
BACKWARDS = "since=2025-06-30&until=2025-06-01"


def address(path, query):
    return statement("00417", query) if path == "statement" else f"{path}?{query}"


@pytest.mark.parametrize("path", [*EXPORTED, "/ops/activity/"])
def test_dates_the_wrong_way_round_are_an_error_and_not_an_empty_list(olive, path):
    results = olive.get(address(path, BACKWARDS)).text.partition('id="results"')[2]
    assert re.search('role="alert">To: Jun 1, 2025 is before the first day, Jun 30, 2025', results)
    assert 'class="empty"' not in results and "export=" not in results
    assert "is before" not in read(olive, address(path, "since=2025-06-01&until=2025-06-01"))


def test_a_last_day_alone_means_its_month(amina, olive):
    amina.record(collected_at="2025-03-01T07:00"), amina.record(collected_at="2025-02-28T07:00")
    assert rows(olive, "/ops/totals/?until=2025-03-15") == [["Mary Kamau (00417)", "Milk", "1", "12.5 L"]]


@pytest.mark.parametrize("path", EXPORTED)
def test_an_export_that_is_not_understood_is_refused_in_plain_words(olive, path):
    causes = {
        f"{BACKWARDS}&export=csv": "is before the first day",
        "since=junk&export=xlsx": "From: Enter a valid date.",
        "export=pdf": "csv and xlsx",
    }
    if path != "statement":
        causes["type=wool&export=csv"] = "Type: Select a valid choice."
    for query, cause in causes.items():
        refused = olive.get(address(path, query))
        assert (refused.status_code, refused["Content-Type"]) == (400, "text/plain; charset=utf-8"), query
        assert cause in refused.text and "Content-Disposition" not in refused


def test_lists_give_each_record_and_dispute_its_standing(amina, olive):
    when = {"collected_at": "2025-03-10T07:00"}
    _, approved, corrected, void = (amina.record(quantity=n, **when) for n in "1234")
    olive.send(olive.correction(corrected, quantity="5"))
    olive.send(olive.selection("approve", approved, corrected))
    olive.send(olive.selection("void", void))
    amina.dispute()
    olive.decide(amina.dispute(), "discard")
    olive.decide(recorded := amina.dispute(), "record")
    recorded.refresh_from_db()
    olive.send(olive.selection("void", recorded.result))

    lists = {
        "/ops/records/": (Record, {"accepted", "corrected", "void"}),
        statement("00417"): (Record, {"accepted", "corrected", "void"}),
        "/ops/disputes/?state=all": (Dispute, {"held", "discarded", "void"}),
    }
    for path, (model, states) in lists.items():
        body = olive.get(path).text.partition("<tbody>")[2]
        shown = dict(re.findall(r'href="/ops/\w+/([0-9a-f-]{36})/.*?data-state="(\w+)"', body, re.DOTALL))
        assert shown == {id: standings.of(model.objects.get(id=id)).state for id in shown}, path
        assert set(shown.values()) == states, path


def test_namesakes_are_told_apart(cast):
    amina, brian, olive = cast.amina, cast.brian, cast.olive
    User.objects.filter(role="collector").update(name="John Mwangi")
    Source.objects.update(name="Mary Kamau")
    for who in (amina, brian):
        who.record(collected_at="2025-03-10T07:00")
        olive.send(olive.handover(who, "12.5"))
        who.sync(entry({"source": "417"}), unsent=1)
    people = ["John Mwangi (amina)", "John Mwangi (brian)"]
    paths = ["records/", "handovers/", "phones/", "tokens/", f"totals/?{MARCH}&by=collector"]
    for path in [*(f"/ops/{path}" for path in paths), statement("00417")]:
        assert set(people) <= {cell for row in rows(olive, path) for cell in row}, path
    for path in ("records", "disputes", "handovers", "totals", "tokens", "activity"):
        options = re.findall("<option.*?>(.*?)</option>", olive.get(f"/ops/{path}/").text)
        assert set(people) <= set(options), path
    for path in (
        f"{amina.user.id}/{Type.objects.get(code='milk').id}",
        Handover.objects.earliest("signed_at").id,
    ):
        assert read(olive, f"/ops/handovers/{path}/").count(f"Handover: {people[0]}") == 1
    for path in ("/ops/records/", "/ops/totals/?since=2025-03-01"):
        assert {"Mary Kamau (00417)", "Mary Kamau (417)"} <= {
            cell for row in rows(olive, path) for cell in row
        }


def test_a_merged_sources_old_code_finds_its_records(amina, olive, ada):
    record, _ = amina.record(source="00418"), amina.record()
    merge(ada, "00418", into="417")
    assert [row[1] for row in rows(olive, "/ops/records/?q=00418")] == [record.receipt]


def tally(person, query):
    return words(
        re.search('<p class="tally">.*?</p>', person.get(f"/ops/records/?{query}").text, re.DOTALL)[0]
    )


def test_records_are_counted_and_summed_for_the_filter(amina, brian, olive):
    amina.record(), amina.record(type="cash", quantity="2750"), brian.record(quantity="1", source="417")
    olive.send(olive.selection("void", amina.record()))
    assert tally(olive, "") == "4 records · Cash 2,750 KES · Milk 13.5 L · Void, and in no sum: 1"
    assert tally(olive, "collector=brian") == tally(olive, "q=417") == "1 record · Milk 1 L"
    assert tally(olive, "type=cash&status=accepted") == "1 record · Cash 2,750 KES"


def test_sums_that_cover_only_the_newest_records_say_so(amina, brian, olive, monkeypatch):
    monkeypatch.setattr(totals, "MOST_TALLIED", 3)
    brian.record(quantity="100", collected_at="2025-03-01T07:00")
    for day in range(2, 7):
        amina.record(quantity=str(day), collected_at=f"2025-03-0{day}T07:00")
    assert "only for those collected after Mar 3, 2025, 07:00" in tally(olive, "type=milk")
    assert tally(olive, "type=milk").endswith("3 records · Milk 15 L")
    assert tally(olive, "until=2025-03-03") == "3 records · Milk 105 L"
    assert tally(olive, "collector=brian") == "1 record · Milk 100 L"


def test_with_no_first_day_a_collector_or_a_search_is_summed_less_far_back(amina, olive, monkeypatch):
    monkeypatch.setattr(totals, "MOST_SCATTERED", 2)
    for day in range(2, 7):
        amina.record(quantity=str(day), collected_at=f"2025-03-0{day}T07:00")
    for query in ("collector=amina", "q=00417"):
        assert "only for those collected after Mar 4, 2025, 07:00" in tally(olive, query)
        assert tally(olive, query).endswith("2 records · Milk 11 L")
        assert tally(olive, f"{query}&since=2025-01-01") == tally(olive, "") == "5 records · Milk 20 L"


@pytest.mark.parametrize("few", [0, 1000])
def test_a_search_by_name_finds_the_same_however_many_sources_fit(amina, olive, monkeypatch, few):
    monkeypatch.setattr(filters, "FEW_SOURCES", few)
    amina.record(quantity="2"), amina.record(quantity="5", source="417")
    assert tally(olive, "q=hill") == "1 record · Milk 5 L"


def test_the_disputes_export_can_be_read_without_json(amina, olive):
    conflict = amina.dispute(reference="S-1", note="again")
    amina.sync(entry({"source": "Mama Njeri", "quantity": "a lot"}))
    amina.send(amina.request(amina.record(quantity="40", reference="S-2"), withdraw="1"))
    columns = "source source_name quantity typed_quantity reference".split()
    found = xlsx(olive, "/ops/disputes/?")
    assert [[row[name] for name in columns] for row in found] == [
        ["00417", "Mary Kamau", 15, "15", "S-1"],
        [None, "Mama Njeri", None, "a lot", None],
        ["00417", "Mary Kamau", 40, None, "S-2"],
    ]
    assert (found[0]["receipt"], found[0]["note"], found[0]["unit"]) == (conflict.receipt, "again", "L")
    assert "{" not in csv(olive, "/ops/disputes/?")


def test_the_disputes_command_keeps_its_columns_and_gains_more(amina):
    conflict = amina.dispute()
    [row] = rows_of(command("export_disputes"))
    first = "id kind state collector key record submitted opened_at twin cause decision reason decided_by"
    assert list(row)[:15] == [*first.split(), "decided_at", "result"]
    assert (row["record"], json.loads(row["submitted"])["quantity"]) == (str(conflict.record_id), "15")
    assert (row["source"], row["quantity"], row["receipt"]) == ("00417", "15", conflict.receipt)


def test_rescued_entries_are_no_longer_unsent(amina, olive):
    amina.sync(unsent=5, oldest_unsent=milliseconds(hours=-2))
    stranded = [entry(number=n) for n in range(1, 6)]
    for some, left in ((stranded[:2], 3), (stranded[:2], 3), (stranded, 0)):
        olive.upload("/ops/phones/rescue/", "r.json", rescue_file(amina, *some))
        assert rows(olive, "/ops/phones/")[0][2] == str(left)
        assert ("Phones may hold" in read(olive, "/ops/totals/")) == bool(left)


def test_a_phone_is_called_silent_only_when_it_is(amina, olive):
    amina.sync(unsent=5)
    for path in ("/ops/totals/", "/ops/handovers/"):
        assert "amina: last in contact on" in read(olive, path) and "not heard" not in read(olive, path)
    Phone.objects.update(last_contact=timezone.now() - timedelta(minutes=16))
    assert "amina: not heard from since" in read(olive, "/ops/totals/")


def test_activity_says_whose_record_was_changed(amina, olive):
    record = amina.record()
    olive.send(olive.selection("void", record, reason="sour"))
    assert rows(olive, "/ops/activity/?about=record")[0][2:] == [
        "Voided",
        f"{record.receipt} · amina",
        "sour",
    ]
