"""A restore can lose a closing whose list was already paid."""

from dataclasses import dataclass
from datetime import date, datetime

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from records.guard.answers import Invalid
from records.models import LostPeriod, Payment, Period, Restoration
from records.values import times


@dataclass(frozen=True)
class Loss:
    """These days were closed before. With no `closed_at`, a restore could not tell whether they were."""

    closed_at: datetime | None = None
    since: date | None = None
    through: date | None = None

    def __str__(self) -> str:
        if not (self.closed_at and self.since and self.through):
            return _(
                "A restore may have lost a closing of these days. If their list was paid, close the same "
                "days, and its payment ids will be the same."
            )
        return _(
            "%(since)s to %(through)s was closed on %(when)s, and a restore lost that. Its list may have "
            "been paid. The payment ids stay the same: pay none of them twice."
        ) % {
            "since": times.day(self.since),
            "through": times.day(self.through),
            "when": times.moment(self.closed_at),
        }


def _overlapping(period: Period) -> QuerySet[LostPeriod]:
    # One that a later restore brought back is lost no more.
    lost = LostPeriod.objects.exclude(id__in=Period.objects.values("id"))
    return lost.filter(since__lte=period.through, through__gte=period.since)


def of(period: Period) -> Loss | None:
    """For a period that is closed, or about to be."""
    if lost := _overlapping(period).first():
        return Loss(lost.closed_at, lost.since, lost.through)
    unsure = Restoration.objects.filter(carryover__whole=False, lost_until__gt=period.ends_at)
    if period.closed_at:
        unsure = unsure.filter(lost_until__lt=period.closed_at)
    return Loss() if unsure.exists() else None


def check_days(period: Period) -> None:
    """Other days would give other payment ids, and a bank would take those for new."""
    lost = _overlapping(period).first()
    if lost and not _overlapping(period).filter(since=period.since, through=period.through).exists():
        text = _("%(since)s to %(through)s was closed before a restore. Close those same days again first.")
        raise Invalid(
            {"through": text % {"since": times.day(lost.since), "through": times.day(lost.through)}}
        )


def not_closed_again() -> QuerySet[LostPeriod]:
    again = Period.objects.filter(Q(through__gte=OuterRef("through")))
    return LostPeriod.objects.exclude(Exists(again))


def differences(period: Period, payments: list[Payment]) -> list[tuple[str, int, int]]:
    """Each source whose amount is not that of the last list that was lost: its code, then and now."""
    if not (lost := _overlapping(period).last()):
        return []
    then, now = lost.to_pay, {each.source.code: each.to_pay for each in payments}
    both = ((code, then.get(code, 0), now.get(code, 0)) for code in sorted(then | now))
    return [(code, before, after) for code, before, after in both if before != after]
