"""How the pages write a round's days and hours, and read a day from an address."""

from contextlib import suppress
from datetime import date, timedelta

from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from records.models import Edition, Round
from records.rounds import schedule
from records.rounds.editions import Draft
from records.values import hours


def days(round: Edition | Draft) -> str:
    if round.weekdays == hours.DAILY:
        return _("Every day")
    names = [hours.weekday_names()[int(digit)] for digit in round.weekdays]
    in_a_run = len(names) > 2 and round.weekdays in hours.DAILY
    return f"{names[0]}–{names[-1]}" if in_a_run else ", ".join(names)


def times(round: Edition | Draft) -> str:
    span = f"{hours.clock(round.opens)}–{hours.clock(round.closes)}"
    return _("%(hours)s the next day") % {"hours": span} if round.closes > hours.DAY else span


def asked_day(request: HttpRequest, round: Round) -> date:
    """Unless the address has one, the next on which it is worked."""
    with suppress(ValueError):
        if 2000 <= (day := date.fromisoformat(request.GET.get("day", ""))).year < 3000:
            return day
    now, today = timezone.now(), timezone.localdate()
    week = schedule.current(now, timedelta(days=7), round=round)
    return next((when.day for when in week if when.closes > now), today)
