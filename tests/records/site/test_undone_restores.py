"""A restore that was undone has lost nothing."""

from datetime import timedelta

import pytest
from django.utils import timezone

from records.models import Restoration
from records.site import restores


def lost(*periods):
    """Each is from one hour of yesterday to another."""
    start = timezone.now() - timedelta(days=1)
    return [
        Restoration.objects.create(
            lost_from=start + timedelta(hours=a), lost_until=start + timedelta(hours=b)
        )
        for a, b in periods
    ]


@pytest.mark.parametrize(
    ("second_from", "first_stands"),
    [(1, False), (4, False), (5, True), (6, True)],
    ids=["an older backup", "the copy that was kept", "a copy that ends in the restore", "a later backup"],
)
def test_a_restore_stands_until_a_backup_from_before_it_is_restored(db, second_from, first_stands):
    first, second = lost((2, 5), (second_from, 7))
    assert set(restores.in_force()) == ({first, second} if first_stands else {second})


def test_a_restore_stands_again_when_the_one_that_outdid_it_is_undone(db):
    first, _mistake, undo = lost((2, 5), (1, 7), (6, 8))
    assert set(restores.in_force()) == {first, undo}


def test_nobody_is_told_to_make_again_what_an_undo_brought_back(olive):
    lost((2, 5), (4, 7))
    assert olive.get("/ops/").text.count("A restore lost the changes") == 1
    _, undo, undone = olive.get("/ops/phones/restores/").text.split("<h2>Lost: ")
    assert "took the place" in undone and "took the place" not in undo
