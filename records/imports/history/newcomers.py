"""The collectors whom an import adds. They start disabled, since an old sheet also names people who left."""

from collections.abc import Collection

from django.contrib.auth.hashers import make_password
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.folding import fold
from accounts.models import Role, User
from records.catalog import setup
from records.guard.answers import Answer, Invalid
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.models import Event
from records.values.content import fingerprint


def are_taken(newcomers: list[User]) -> bool:
    return User.objects.filter(folded_username__in=[fold(each.username) for each in newcomers]).exists()


def add(newcomers: list[User], act: Act) -> None:
    for user in newcomers:
        user.folded_username, user.password = fold(user.username), make_password(None)
    User.objects.bulk_create(newcomers)
    Event.objects.bulk_create(
        events.of_setup("person", f"Added {user.username} as collector, disabled", act) for user in newcomers
    )


def waiting() -> QuerySet[User]:
    """Disabling someone raises their epoch, so nobody whom an admin has disabled is among these."""
    return User.objects.filter(role=Role.COLLECTOR, is_active=False, sign_in_epoch=0)


def enable(arrival: Arrival, ids: Collection[int]) -> Answer:
    """Those of them who are still waiting."""

    def change(act: Act) -> None:
        if not (users := list(waiting().filter(id__in=ids))):
            raise Invalid({"": _("Nobody was enabled. Tick collectors who are marked “Not yet enabled”.")})
        User.objects.filter(id__in=[user.id for user in users]).update(is_active=True)
        Event.objects.bulk_create(
            events.of_setup("person", f"Enabled {user.username}", act) for user in users
        )

    return setup.guarded(arrival, fingerprint("enable people", "", {"ids": sorted(ids)}), change)
