"""A round's first day."""

from records.reports import missed
from tests.rounds import at, give_round

MORNING = (6 * 60, 10 * 60)


def test_hours_that_ended_before_the_round_was_made_are_explained(amina, olive):
    give_round(amina, window=MORNING, now=at("14:00", 2))
    first, second = (olive.get("/ops/today/", data={"day": at("12:00", ago).date()}).text for ago in (2, 1))
    assert first.count("The round was made after these hours") == 3  # Beside the round, and each stop.
    assert "2 missed" in second and "made after" not in second


def test_the_overview_does_not_count_them(amina):
    give_round(amina, window=MORNING, now=at("14:00", 2))
    first, second = at("12:00", 2).date(), at("12:00", 1).date()
    assert missed.counts(first, second, now=at("12:00", 1)) == [(second, 2, at("10:00", 1))]
