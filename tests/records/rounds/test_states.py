from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from records.guard.answers import Invalid
from records.history.events import Act
from records.models import Edition, Source
from records.rounds import editions, schedule
from records.values import hours
from tests.helpers import FAT, entry, give_fields, statements
from tests.rounds import at, give_round, stop_states

MORNING, EVENING, NIGHT = (300, 540), (960, 1140), hours.window(22 * 60, 4 * 60)
ALL = ["00418", "00417", "417"]


def when(clock, days_ago=1):
    return at(clock, days_ago).isoformat()


def test_each_stop_is_done_nothing_held_or_missed_whoever_came(cast):
    Source.objects.create(code="9", name="Ninth")
    give_round(cast.amina, [*ALL, "9"], window=MORNING, now=at("04:00", 3))
    cast.brian.record(source="00418", collected_at=when("05:00"))
    cast.amina.record(source="00417", quantity="0", note="Cow is dry", collected_at=when("08:59:59"))
    cast.amina.sync(entry({"source": "417", "quantity": "x", "collected_at": when("06:00")}))

    states = [("00418", "done"), ("00417", "nothing"), ("417", "held")]
    assert stop_states(1) == {"Morning": [*states, ("9", "missed")]}
    assert stop_states(1, now=at("08:59", 1)) == {"Morning": [*states, ("9", "due")]}


def test_only_a_live_record_of_its_type_in_its_window_accounts_for_a_stop(cast):
    give_round(cast.amina, ALL, window=MORNING, now=at("04:00", 3))
    give_round(cast.amina, ALL, "Evening", window=EVENING, now=at("04:00", 3))
    cast.amina.record(source="00418", collected_at=when("17:00"))
    cast.amina.record(source="00418", collected_at=when("09:00"))
    cast.amina.record(source="00417", type="cash", quantity="5", collected_at=when("06:00"))
    cast.olive.send(cast.olive.selection("void", cast.amina.record(source="417", collected_at=when("06:00"))))

    assert stop_states(1) == {
        "Morning": [(code, "missed") for code in ALL],
        "Evening": [("00418", "done"), ("00417", "missed"), ("417", "missed")],
    }


def test_a_night_round_belongs_to_the_day_on_which_it_opens(amina):
    give_round(amina, ["417"], window=NIGHT, now=at("12:00", 4))
    amina.record(source="417", collected_at=when("03:00", 2))

    assert [stop_states(days)["Morning"] for days in (3, 2)] == [[("417", "done")], [("417", "missed")]]


def test_a_round_falls_on_its_weekdays_from_the_day_it_was_made(amina):
    give_round(amina, weekdays=str(at("12:00", 2).weekday()), now=at("12:00", 10))

    assert [days for days in range(20) if stop_states(days)] == [2, 9]


@pytest.mark.parametrize(("clock", "first_day"), [("08:00", 3), ("09:00", 2)])
def test_an_edit_leaves_the_days_before_and_a_day_that_is_over(amina, clock, first_day):
    give_round(amina, ["417"], window=MORNING, now=at("12:00", 5))
    give_round(amina, ["00418"], window=MORNING, now=at(clock, 3))
    give_round(amina, ["00417"], window=MORNING, now=at(clock, 3))

    for days in range(1, 6):
        assert stop_states(days)["Morning"] == [("00417" if days <= first_day else "417", "missed")]


def test_a_new_round_is_mended_on_its_first_day_and_the_same_again_changes_nothing(amina):
    give_round(amina, ["417"], window=MORNING, now=at("12:00", 1))
    give_round(amina, ["00417"], window=MORNING, now=at("12:05", 1))
    round = give_round(amina, ["00417"], window=MORNING)

    assert (stop_states(1), round.version, Edition.objects.count()) == (
        {"Morning": [("00417", "missed")]},
        2,
        1,
    )


def test_a_retired_round_keeps_its_past_and_can_come_back(amina):
    round = give_round(amina, window=MORNING, now=at("04:00", 5))
    with transaction.atomic():
        editions.retire(round, Act(None, at("12:00", 4)))
    give_round(amina, window=MORNING, now=at("04:00", 1))

    assert [days for days in range(7) if stop_states(days)] == [0, 1, 4, 5]


def test_a_retired_source_is_not_missed_while_it_rests_and_keeps_its_place(amina):
    give_round(amina, ALL, window=MORNING, now=at("04:00", 5))
    for active, days in ((False, 4), (True, 2)):
        Source.objects.filter(code="00417").update(active=active)
        editions.follow_sources(now=at("04:00", days))
    editions.follow_sources(now=at("04:00", 1))

    expected = [[code for code, _ in stop_states(days)["Morning"]] for days in (5, 4, 3, 2)]
    assert expected == [ALL, ["00418", "417"], ["00418", "417"], ALL]
    assert Edition.objects.count() == 3


def test_two_stops_whose_sources_were_merged_are_one(amina):
    give_round(amina, ALL)
    Source.objects.filter(code="00418").update(active=False, merged_into=Source.objects.get(code="417"))
    amina.record(source="00418")

    assert stop_states() == {"Morning": [("417", "done"), ("00417", "due")]}


def test_a_loan_moves_one_day_to_the_stand_in_until_it_is_taken_back(cast):
    round, today = give_round(cast.amina), timezone.localdate()
    tomorrow, act = today + timedelta(days=1), Act(None, timezone.now())

    def days_of(person):
        return [each.day for each in schedule.between(today, tomorrow, collector=person.user)]

    with transaction.atomic():
        editions.lend(round, tomorrow, cast.brian.user, act)
        assert (days_of(cast.amina), days_of(cast.brian)) == ([today], [tomorrow])
        editions.lend(round, tomorrow, None, act)
        assert (days_of(cast.amina), days_of(cast.brian)) == ([today, tomorrow], [])
        with pytest.raises(Invalid, match="today or a later day"):
            editions.lend(round, today - timedelta(days=1), cast.brian.user, act)


def test_more_rounds_take_no_more_statements(amina):
    give_round(amina)
    one = statements(stop_states)
    for name in "ABC":
        give_round(amina, ALL, name)

    assert statements(stop_states) == one


def test_a_stop_with_nothing_needs_no_required_field(amina):
    give_fields("milk", (*FAT[:3], {"required": True}))
    give_round(amina)
    amina.sync(entry({"quantity": "0", "note": "Cow is dry"}), entry({"source": "00418"}))

    assert stop_states() == {"Morning": [("00417", "nothing"), ("00418", "held")]}
