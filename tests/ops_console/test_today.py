import pytest
from django.core.management import CommandError
from django.utils import timezone

from records.models import Phone, Source
from records.reports import missed
from tests.helpers import command, entry, rows_of, statements
from tests.rounds import at, give_round

MORNING, EVENING = (6 * 60, 10 * 60), (16 * 60, 19 * 60)
ALL = ["417", "00417", "00418"]


def day(days_ago):
    return at("12:00", days_ago).date()


def today(person, days_ago=1, **more):
    return person.get("/ops/today/", data={"day": day(days_ago)} | more)


def collect(person, source, clock="07:00", days_ago=1, **more):
    return person.record(source=source, collected_at=at(clock, days_ago).isoformat(), **more)


@pytest.fixture
def morning(amina):
    return give_round(amina, ALL, window=MORNING, now=at("05:00", 20))


def test_the_missed_are_listed_with_their_phone_numbers_and_exported(morning, olive, brian):
    Source.objects.filter(code="417").update(phone="+254722000111")
    record = collect(brian, "00417")
    page = today(olive)
    assert [line.visit.source.code for line in page.context["lines"]] == ["417", "00418"]
    assert "1 of 3" in page.text and 'href="tel:+254722000111"' in page.text
    assert f"/ops/records/{record.id}/" in today(olive, round=morning.id).text
    rows = rows_of(command("export_missed", "--day", day(1)))
    assert rows[0] == {"round": "Morning", "collector": "amina", "source": "417", "name": "Hill Farm"}
    download = b"".join(today(olive, export="csv").streaming_content).decode()
    assert [row["name"] for row in rows_of(download)] == [row["name"] for row in rows] and len(rows) == 2


def test_a_day_that_cannot_be_read_is_refused(morning, olive):
    assert "Enter a valid date" in today(olive, day="soon").text
    assert today(olive, day="soon", export="csv").status_code == 400
    with pytest.raises(CommandError, match="give a date"):
        command("export_missed", "--day", "soon")


def test_a_silent_phone_is_told_from_a_missed_stop(morning, olive, amina):
    assert "has ever reported" in today(olive).text
    amina.sync()
    assert [line.look for line in today(olive).context["lines"]] == ["failed"] * 3
    Phone.objects.update(last_contact=at("09:00", 1))
    assert "has not reported since" in today(olive).text
    assert "has not reported since" not in today(olive, 2).text
    Phone.objects.update(last_contact=timezone.now(), unsent=2, oldest_unsent=at("07:00", 1))
    assert "holds unsent entries" in today(olive).text


def test_a_collection_outside_the_hours_is_mentioned_unless_it_is_another_rounds(morning, olive, amina):
    give_round(amina, ["417"], name="Evening", window=EVENING, now=at("05:00", 20))
    collect(amina, "00417", "10:30"), collect(amina, "00418", "00:00"), collect(amina, "417", "17:00")
    page = today(olive)
    assert [len(line.strays) for line in page.context["lines"]] == [0, 1, 1]
    assert "Collected at 10:30" in page.text and "on a slip with no time" in page.text


def test_runs_count_back_to_the_last_visit(morning, olive, amina):
    collect(amina, "00417", days_ago=4), collect(amina, "00418", "11:00", days_ago=3)
    runs = [(run.source.code, run.times, run.since) for run in today(olive).context["runs"]]
    assert runs == [("417", 7, day(7)), ("00417", 3, day(3))]
    collect(amina, "417", "11:00")
    assert [run.source.code for run in today(olive).context["runs"]] == ["00417"]


def test_a_weekly_rounds_run_counts_its_own_days(olive, amina):
    give_round(amina, ["417"], weekdays=str(day(1).weekday()), now=at("05:00", 20))
    assert [(run.times, run.since) for run in today(olive).context["runs"]] == [(3, day(15))]


def test_the_overview_counts_as_the_page_does(morning, olive, amina):
    amina.sync(entry({"source": "00418", "quantity": "x", "collected_at": at("07:00", 1).isoformat()}))
    assert missed.counts(day(1), day(1), now=timezone.now()) == [(day(1), 2, at("10:00", 1))]
    Source.objects.filter(code="417").update(active=False, merged_into=Source.objects.get(code="00417"))
    assert (
        missed.counts(day(1), day(1), now=timezone.now())[0][1]
        == today(olive).context["counts"]["missed"]
        == 1
    )
    assert "Stops missed yesterday" in olive.get("/ops/").text
    collect(amina, "00417")
    assert "Stops missed yesterday" not in olive.get("/ops/").text


def test_more_rounds_take_no_more_statements(morning, olive, brian):
    today(olive)  # The first request also reads the preferences.
    few = statements(lambda: today(olive))
    for name in "ABCDE":
        give_round(brian, ALL, name=name, window=MORNING, now=at("05:00", 20))
    assert statements(lambda: today(olive)) == few
