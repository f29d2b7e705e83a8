"""A round's first day."""

from tests.rounds import at, give_round

MORNING = (6 * 60, 10 * 60)


def test_hours_that_ended_before_the_round_was_made_are_explained(amina, olive):
    give_round(amina, window=MORNING, now=at("14:00", 2))
    first, second = (olive.get("/ops/today/", data={"day": at("12:00", ago).date()}).text for ago in (2, 1))
    assert first.count("The round was made after these hours") == 3  # Beside the round, and each stop.
    assert "2 missed" in second and "made after" not in second
