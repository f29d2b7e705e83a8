"""What collectors and operators read."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from records.catalog import search
from records.models import Dispute, Record, Source, Token
from records.reports import totals
from records.values import quantities
from tests.helpers import history_form


def test_the_list_has_todays_own_records_and_totals_by_type(amina, brian):
    mine = [amina.record(), amina.record(quantity="7.25"), amina.record(type="cash", quantity="1500")]
    old = amina.record(quantity="100", collected_at="2025-03-30T23:59")
    theirs = brian.record()
    page = amina.get("/records/").text
    assert "19.75\xa0L" in page and "1,500\xa0KES" in page and theirs.receipt not in page
    today, backdated = page.split("Recorded today for other days")
    assert all(record.receipt in today for record in mine) and old.receipt in backdated
    assert old.receipt in amina.get("/records/?day=2025-03-30").text
    assert old.receipt not in amina.get("/records/?day=2025-03-31").text


def test_history_that_was_imported_today_is_listed_on_its_own_day_alone(amina, ada):
    ada.send(history_form(ada, b"collector,type,source,quantity,date\namina,milk,417,5,2025-03-30\n"))
    receipt = Record.objects.get().receipt
    assert receipt in amina.get("/records/?day=2025-03-30").text
    assert receipt not in amina.get("/records/").text


def test_totals_are_exact_past_64_bits(amina):
    record = amina.record(type="gold", quantity="999999999999.999")
    copies = [
        Record(**{f.attname: getattr(record, f.attname) for f in Record._meta.fields} | {"id": n})
        for n in range(9999)
    ]
    Record.objects.bulk_create(copies)
    assert totals.by_type(Record.objects.all())[0].quantity == 10000 * (quantities.LIMIT - 1)


def test_sources_are_found_by_code_or_name_with_recent_ones_first(amina):
    def found(text):
        return re.findall('data-code="(.*?)"', amina.get("/sources/", data={"source": text}).text)

    Source.objects.bulk_create(search.index(Source(code=f"0{n:03}", name="Plot")) for n in range(50))
    amina.record(source="00418", now=timezone.now() - timedelta(days=1))
    amina.record(source="0000")  # One that was just done is not wanted again.
    assert (found("")[0], len(found(""))) == ("00418", 8)
    assert found("417") == ["417", "00417"]
    assert found("JOSE lim") == ["00418"]
    assert found("%") == found("\0") == []
    Source.objects.filter(code="00418").update(active=False)
    assert found("josé") == []
    assert "Plot" not in amina.get("/records/new/").text


def test_without_scripts_a_typed_name_is_answered_with_its_code(amina):
    assert "<b>00417</b>" in amina.send(amina.form(source="mary")).text


def test_what_people_type_stays_text(amina, olive):
    markup = "<img src=x onerror=alert(1)>"
    Source.objects.update(name=markup)
    record = amina.record(key=markup, note=markup, reference=markup)
    amina.submit(markup, type=markup, source=markup, quantity=markup, note="\ud800")
    dispute = Dispute.objects.get()
    for path in (record.get_absolute_url(), dispute.get_absolute_url()):
        for address in (path, f"/ops{path}", f"/ops{path[: path.index('/', 1)]}/"):
            page = olive.get(address).text
            assert "&lt;img" in page and markup not in page


def test_a_token_shows_its_arrivals_in_order(amina, olive):
    form = amina.form()
    for change in ({"quantity": "x"}, {}, {}, {"quantity": "2"}):
        amina.send(form | change, headers={"User-Agent": "Mozilla/5.0 (Android 11; TECNO)"})
    token = Token.objects.get()
    assert re.search(r'"Arrivals">\s*4\s*</td>', olive.get("/ops/tokens/").text)
    page = olive.get(f"/ops/tokens/{token.id}/").text
    assert re.findall("<strong>(Not valid|Spent the|Repeat|Other content)", page) == [
        *("Not valid", "Spent the", "Repeat", "Other content")
    ]
    assert "Android 11; TECNO" in page


@pytest.mark.parametrize("path", ["/ops/tokens/", "/ops/records/", "/ops/disputes/"])
def test_the_console_finds_a_key_or_a_receipt_as_heard(amina, olive, path):
    wanted, other = amina.record(key="wanted"), amina.record(key="other")
    for record in (wanted, other):
        amina.submit(record.key, quantity="1")
    for text in (wanted.key, wanted.receipt, wanted.receipt.lower().replace("-", " ").replace("0", "o")):
        results = olive.get(path, data={"q": text}).text.partition('id="results"')[2]
        assert wanted.receipt in results and other.receipt not in results


def test_records_are_filtered_by_each_field(amina, brian, olive):
    milk = amina.record(collected_at="2025-03-30T23:59", reference="S-1")
    cash = brian.record(type="cash", source="417", quantity="5", collected_at="2025-03-31T00:00")

    def found(query):
        page = olive.get(f"/ops/records/?{query}").text
        return [record for record in (milk, cash) if f"/{record.id}/" in page]

    for query in ("collector=amina", "type=milk", "until=2025-03-30", "q=s-1", "q=00417", "q=kamau"):
        assert found(query) == [milk], query
    assert found("since=2025-03-31") == found("q=417") == [cash]
    assert found("type=wool") == found("until=9999-12-31") == found("q=%00") == []


def test_paging_skips_and_repeats_nothing_in_either_direction(amina, olive):
    start = timezone.now() - timedelta(days=1)
    made = [amina.record(collected_at=(start + timedelta(seconds=n // 7)).isoformat()) for n in range(110)]

    def walk(query, direction):
        page = olive.get(f"/ops/records/{query}").text
        ids = re.findall(r'class="code" href="/ops/records/(.*?)/"', page)
        onward = re.findall(rf'href="([^"]*)" rel="{direction}"', page)
        return [(query, ids), *(walk(onward[0].replace("&amp;", "&"), direction) if onward else [])]

    forwards = walk("?type=milk", "next")
    assert sorted(id for _, ids in forwards for id in ids) == sorted(str(record.id) for record in made)
    assert [ids for _, ids in walk(forwards[-1][0], "prev")] == [ids for _, ids in reversed(forwards)]
    assert olive.get("/ops/records/?after=junk").status_code == 400
