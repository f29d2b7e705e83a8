"""The demo's rates, and its closed periods."""

from datetime import date, datetime, timedelta

from django.utils import timezone

from accounts.models import User
from records.catalog import edits
from records.guard.tokens import Arrival
from records.history.events import Act
from records.ledger import amendments, submissions
from records.models import Channel, Preference, Record, Source, Type
from records.pay import closings, rates
from records.values import keys, quantities, times
from records.values.content import Content


def furnish(since: date, now: datetime) -> None:
    Preference.objects.update_or_create(name="currency", defaults={"value": "KES"})
    act = Act(None, now)
    feed = edits.save_type(
        None, {"code": "feed", "name": "Feed", "unit": "kg", "decimals": "0", "handover": "none"}, act=act
    )
    milk = Type.objects.get(code="milk")
    for type, amount, when in ((milk, "45.50", ""), (milk, "48.25", "fat>=4"), (feed, "-60", "")):
        rates.save(type, {"amount": amount, "since": since, "when": when}, act=act)


def close_two_periods(since: date, now: datetime) -> None:
    """The days before last month, and then last month, which adjusts them."""
    operator, collector = User.objects.get(username="otieno"), User.objects.get(username="amina")
    month_end = timezone.localdate(now).replace(day=1) - timedelta(days=1)

    def arrival(user: User) -> Arrival:
        return Arrival(user=user, key=keys.new(), now=now, channel=Channel.CONSOLE)

    def collect(type: str, source: Source, quantity: str, day: date) -> None:
        when = times.iso(times.start_of(day) + timedelta(hours=7))
        content = {"type": type, "source": source.code, "quantity": quantity, "collected_at": when}
        submissions.submit(arrival(collector), Content.of(content))

    act, farms = Act(operator, now, "Generated month end"), Source.objects.order_by("code")[:3]
    closings.close_now(month_end.replace(day=1) - timedelta(days=1), since, act)
    misread = Record.objects.live().filter(type__code="milk", quantity__gt=5000).earliest("collected_at")
    amendments.act_on(
        arrival(operator),
        amendments.Action.CORRECT,
        {misread.id: misread.version},
        reason="The can held two litres less",
        edits={"quantity": quantities.plain(misread.quantity - 2000)},
    )
    collect("milk", farms[1], "4", since + timedelta(days=1))
    for farm in farms:
        collect("feed", farm, "50", month_end.replace(day=12))
    closings.close_now(month_end, None, act)


def first_day(now: datetime) -> date:
    """Three days before last month began."""
    return (timezone.localdate(now).replace(day=1) - timedelta(days=1)).replace(day=1) - timedelta(days=3)
