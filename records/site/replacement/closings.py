"""Remember the closings that a restore loses, since their lists may have been paid."""

import json

from records.history import events
from records.history.events import Act
from records.models import LostPeriod, Payment, Period
from records.site.replacement.sides import present


def carry_over(act: Act) -> None:
    LostPeriod.objects.bulk_create(list(present(LostPeriod)), ignore_conflicts=True)
    kept = list(Period.objects.values_list("id", flat=True))
    for period in list(present(Period).exclude(id__in=kept).select_related("closed_by")):
        listed = dict(
            present(Payment).filter(period=period, to_pay__gt=0).values_list("source__code", "to_pay")
        )
        lost = LostPeriod(period.id, period.since, period.through, period.closed_at, json.dumps(listed))
        LostPeriod.objects.bulk_create([lost], ignore_conflicts=True)
        events.of_restore("period.lost", events.period_data(period), act).save()
