"""The rate that fits a record."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import groupby
from zoneinfo import ZoneInfo

from records.models import Period, Rate, Type
from records.values import kinds, quantities

Extra = dict[str, str] | None  # A record's own fields.


class Unpriced(Exception):
    """Its type has rates, and none fits it."""


@dataclass(frozen=True)
class _Set:
    since: date
    field: str
    thresholds: list[tuple[int, int]]  # Highest first, each with its rate.
    by_value: dict[str, int]  # By choice. The fallback is under "".

    def rate(self, extra: Extra) -> int | None:
        value = extra.get(self.field, "") if extra else ""
        if value and self.thresholds:
            reading = quantities.from_plain(value)
            for least, rate in self.thresholds:
                if reading >= least:
                    return rate
        return self.by_value.get(value, self.by_value.get(""))


def _set_of(rates: list[Rate], type: Type) -> _Set:
    code = max(rate.field for rate in rates)
    numbered = any(field.code == code and isinstance(field.kind, kinds.Number) for field in type.fields)
    bands = [rate for rate in rates if numbered and rate.field]
    thresholds = sorted(((quantities.from_plain(rate.value), rate.amount) for rate in bands), reverse=True)
    return _Set(
        rates[0].since, code, thresholds, {rate.value: rate.amount for rate in rates if rate not in bands}
    )


class Prices:
    """For the days of these periods, which follow one another. The last may be one that is not closed yet."""

    def __init__(self, periods: Sequence[Period]) -> None:
        self.periods = periods
        self._starts = [period.starts_at for period in periods]
        self._zones = [ZoneInfo(period.zone) for period in periods]
        self._sets: dict[int, list[_Set]] = defaultdict(list)
        rates = Rate.objects.select_related("type").order_by("type_id", "since")
        for (type, _since), its in groupby(rates, lambda rate: (rate.type, rate.since)):
            self._sets[type.id].append(_set_of(list(its), type))

    @property
    def any(self) -> bool:
        return any(self._sets.values())

    def cover(self, when: datetime) -> bool:
        return self._starts[0] <= when < self.periods[-1].ends_at

    def rate(self, type_id: int, when: datetime, extra: Extra) -> int | None:
        """None for what is not paid. Raises Unpriced."""
        if not (sets := self._sets[type_id]):
            return None
        place = bisect_right(self._starts, when) - 1
        period = self.periods[place]
        day = min(max(when.astimezone(self._zones[place]).date(), period.since), period.through)
        begun = bisect_right(sets, day, key=lambda each: each.since)
        if begun and (rate := sets[begun - 1].rate(extra)) is not None:
            return rate
        if not period.closed_at:  # An admin can still give it one.
            raise Unpriced
        if not begun:  # Its type was not paid then.
            return None
        # Its own day's rates are closed, so it takes the first later one that fits.
        for later in sets[begun:]:
            if later.since <= self.periods[-1].through and (rate := later.rate(extra)) is not None:
                return rate
        raise Unpriced
