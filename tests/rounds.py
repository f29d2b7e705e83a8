from datetime import datetime, time, timedelta

from django.db import transaction
from django.utils import timezone

from records.history.events import Act
from records.models import Round, Source, Type
from records.rounds import editions, schedule, states
from records.values import hours, quantities


def at(clock, days_ago=0):
    day = timezone.localdate() - timedelta(days=days_ago)
    return timezone.make_aware(datetime.combine(day, time.fromisoformat(clock)))


def give_round(
    collector, stops=("00417", "00418"), name="Morning", type="milk", window=(0, hours.DAY), now=None, **more
):
    """Add or change one. A stop is a code, or a code and its usual quantity."""
    pairs = [(stop, None) if isinstance(stop, str) else stop for stop in stops]
    draft = editions.Draft(
        name,
        getattr(collector, "user", collector),
        Type.objects.get(code=type),
        more.get("weekdays", hours.DAILY),
        *window,
        tuple(
            (Source.objects.get(code=code), usual and quantities.from_plain(usual)) for code, usual in pairs
        ),
    )
    with transaction.atomic():
        return editions.save(Round.objects.filter(name=name).first(), draft, Act(None, now or timezone.now()))


def stop_states(days_ago=0, now=None):
    days = schedule.on(timezone.localdate() - timedelta(days=days_ago))
    return {
        each.when.round.name: [(visit.source.code, visit.state) for visit in each.visits]
        for each in states.of(days, now=now or timezone.now())
    }
