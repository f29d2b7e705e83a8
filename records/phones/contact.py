"""What the office knows of each phone. Silence is never taken to mean that nothing is waiting."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db.models import QuerySet

from accounts.models import User
from records.db import transactions
from records.history import events
from records.history.events import Act
from records.models import Phone
from records.models.phones import SILENT_AFTER

MOST_RUNS = 1000

Run = tuple[int, int]  # The first and the last of some entries' numbers.


def heard(
    user: User,
    name: str,
    *,
    now: datetime,
    device: str,
    clock: datetime | None,
    unsent: int,
    oldest_unsent: datetime | None,
    arrived: Iterable[Run],
) -> None:
    error = clock - now if clock else timedelta()
    with transactions.bounded():
        rows = Phone.objects.select_for_update()
        phone, _ = rows.get_or_create(user=user, name=name, defaults={"last_contact": now})
        phone.last_contact, phone.device, phone.retired = now, device, False
        phone.clock_error, phone.unsent = round(error.total_seconds()), unsent
        # By its age, which even a wrong clock measures.
        age = (
            min(abs(clock - oldest_unsent), timedelta(days=3650)) if clock and oldest_unsent else timedelta()
        )
        phone.oldest_unsent = now - age if unsent else None
        phone.arrived = _merged(phone.arrived, arrived)
        phone.save()


def rescued(user: User, name: str, numbers: set[int], *, failed: int) -> None:
    """These entries came by file. That is no word from the phone, which may hold more by now."""
    with transactions.bounded():
        for phone in Phone.objects.select_for_update().filter(user=user, name=name):
            # Only those not seen before are taken off, so that a file imported twice counts once.
            new = [n for n in numbers if not any(first <= n <= last for first, last in phone.arrived)]
            phone.unsent = max(phone.unsent - len(new), min(phone.unsent, failed))
            if not phone.unsent:
                phone.oldest_unsent = None
            phone.arrived = _merged(phone.arrived, [(number, number) for number in new])
            phone.save()


def _merged(runs: list[list[int]], arrived: Iterable[Run]) -> list[list[int]]:
    merged: list[list[int]] = []
    for first, last in sorted([*runs, *([first, last] for first, last in arrived if 0 < first <= last)]):
        if merged and first <= merged[-1][1] + 1:
            merged[-1][1] = max(merged[-1][1], last)
        else:
            merged.append([first, last])
    return merged[:MOST_RUNS]


def in_doubt(*, now: datetime, until: datetime | None = None, collector: User | None = None) -> list[Phone]:
    """Phones that may hold collections, from before `until`, that the server lacks."""
    phones: QuerySet[Phone] = (
        Phone.objects.filter(retired=False).select_related("user").order_by("last_contact")
    )
    until = until or now
    return [
        phone
        for phone in (phones.filter(user=collector) if collector else phones)
        if phone.last_contact < min(until, now - SILENT_AFTER)
        or phone.gaps
        or (phone.oldest_unsent and phone.oldest_unsent <= until)
    ]


def retire(phone: Phone, act: Act) -> None:
    with transactions.bounded():
        if Phone.objects.filter(id=phone.id, retired=False).update(retired=True):
            events.of_setup("phone", f"Stopped waiting for a phone of {phone.user.username}", act).save()
