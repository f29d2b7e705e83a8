"""Print, as JSON, what the addresses in tools/bench/reads.py are about on a site that was seeded in full."""

# ruff: noqa: E402 (Django must be set up before its models are imported.)
import json
import sys
from datetime import timedelta
from urllib.parse import quote

import django

django.setup()

from django.conf import settings
from django.utils import timezone

from accounts.models import User
from records.history import feed
from records.models import Dispute, Edition, Event, Handover, Import, Period, Photo, Record, Token, Type
from records.site import source_links
from records.values import keys


def subjects() -> dict[str, object]:
    """Each is the first collector's, where it is anyone's."""
    today, who = timezone.localdate(), User.objects.get(username="collector0")
    yesterday, period = today - timedelta(days=1), Period.objects.latest("since")
    own = Record.objects.filter(collector=who).order_by("-collected_at")
    record, paid = own[0], own.filter(collected_at__lt=period.ends_at)[0]
    deep = Record.objects.order_by("collected_at")[Record.objects.count() // 10]
    editions = Edition.objects.latest_of_each().filter(collector=who)
    dispute = Dispute.objects.filter(collector=who).latest("opened_at")
    halfway = Event.objects.get(number=feed.head() // 2)
    source = paid.source
    return {
        "collector": who.id,
        "milk": record.type_id,
        "tea": Type.objects.get(code="tea").id,
        "yesterday": yesterday,
        "month": f"since={today - timedelta(days=31)}&until={yesterday}",
        "last_month": period.through.isoformat()[:7],
        "record": record.id,
        "receipt": record.receipt,
        "key": record.key,
        "new_key": keys.new(),
        "token": Token.objects.get(user=who, key=record.key).id,
        "deep": quote(f"{deep.collected_at}~{deep.id}"),
        "event": f"{halfway.number}-{halfway.uuid.hex}",
        "dispute": dispute.id,
        "open_dispute": Dispute.objects.open().earliest("opened_at").id,
        "handover": Handover.objects.filter(collector=who).latest("signed_at").id,
        "round": editions.get(weekdays=str(yesterday.weekday())).round_id,
        "source": source.id,
        "code": source.code,
        "area": quote(source.area),
        "link": source_links.paths([source])[0],
        "period": period.id,
        "through": period.through,
        "payment": period.payments.get(source=source).id,
        "photo": Photo.objects.get().id,
        "import": Import.objects.get().id,
        "release": settings.RELEASE,
    }


if __name__ == "__main__":
    json.dump(subjects(), sys.stdout, default=str)
