"""The demo's rounds: each collector has an area's farms every morning."""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction

from accounts.models import Role, User
from records.history.events import Act
from records.models import Source, Type
from records.rounds import editions
from records.values import hours

REASONS = ["Nobody there", "Cow is dry", "Road closed"]


def usual_litres(source: Source) -> int:
    return 6 + source.id * 7 % 19


@transaction.atomic
def furnish(areas: Sequence[str], now: datetime) -> None:
    Type.objects.filter(code="cash").update(handover=Type.Handover.OWED)
    milk, collectors = Type.objects.get(code="milk"), User.objects.filter(role=Role.COLLECTOR).order_by("id")
    for number, (collector, area) in enumerate(zip(collectors, areas, strict=False)):
        farms = Source.objects.filter(area=area, active=True).order_by("code")
        stops = tuple((farm, 1000 * usual_litres(farm)) for farm in farms)
        # The visitor's own is open all day, so that it can be worked at any hour.
        name, window = (f"{area} morning", (5 * 60, 11 * 60)) if number else (area, (0, hours.DAY))
        editions.save(
            None, editions.Draft(name, collector, milk, hours.DAILY, *window, stops), Act(None, now)
        )
