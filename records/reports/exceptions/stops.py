"""Checks of records against the rounds."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date, timedelta
from functools import cache

from django.utils.translation import gettext as _

from records.models import Edition, Type
from records.reports.exceptions.findings import Finding, Reason, Row
from records.rounds import stops
from records.rounds.coverage import Coverage, Shift
from records.values import quantities

DAY = timedelta(days=1)


class Rounds:
    """As they stood from the first day to the last."""

    def __init__(self, first: date, last: date) -> None:
        self.coverage = Coverage(first, last)
        self.days, self.editions = self.coverage.days, list(Edition.objects.between(first - DAY, last))
        # Some fall on none of the days.
        idle = {each.id for each in self.editions} - self.coverage.stops.keys()
        self.stops = self.coverage.stops | stops.of(idle)

    def off_round(self, rows: Sequence[Row]) -> Iterator[Finding]:
        """A stop of theirs on another weekday, or at another hour, is still theirs."""
        own, borrowed = defaultdict(list), defaultdict(list)
        for edition in self.editions:
            own[edition.collector_id].append(edition)
        for each in self.days.values():
            for day in (each.day, each.day + DAY) if each.lent else ():  # A night round ends on the next.
                borrowed[each.collector.id, day].append(each.edition)

        @cache
        def theirs(collector_id: int, type_id: int, day: date) -> list[Collection[int]]:
            """Each round's sources. None at all, if they had no round for the type."""
            held = [each for each in own[collector_id] if each.since <= day <= (each.ended or date.max)]
            if not any(each.type_id == type_id and each.ended != day for each in held):
                return []
            return [self.stops[each.id] for each in held + borrowed[collector_id, day]]

        for row in rows:
            rounds = theirs(row.collector_id, row.type_id, row.day)
            if rounds and not any(row.source_id in sources for sources in rounds):
                yield Finding(row, Reason.OFF_ROUND, _("Not a stop on any round of this collector's."))

    def unusual(self, rows: Sequence[Row], types: Mapping[int, Type]) -> Iterator[Finding]:
        """It is the stop's sum that is compared, so a fee that was paid in two parts is the usual one."""
        owed = [row for row in rows if types[row.type_id].handover == Type.Handover.OWED]
        at_stop = defaultdict(list)
        for row, shifts in self._shifts(owed):
            for shift in shifts:
                at_stop[shift, row.source_id].append(row)
        odd, explained = {}, set()
        for (shift, source), its in at_stop.items():
            usual, took = (
                self.stops[self.days[shift].edition.id][source].usual,
                sum(row.quantity for row in its),
            )
            if usual and took != usual:
                unit = types[its[0].type_id].unit
                odd.update(dict.fromkeys(its, _not_usual(took, usual, unit, parts=len(its))))
            else:  # Where two rounds share a stop, either may be the one that was meant.
                explained.update(its)
        return (Finding(row, Reason.AMOUNT, words) for row, words in odd.items() if row not in explained)

    def _shifts(self, rows: Sequence[Row]) -> Iterator[tuple[Row, set[Shift]]]:
        """The rounds that each accounts for. A fee is the same out of hours, so failing those, its day's."""
        on_day = defaultdict(list)
        for shift, each in self.days.items():
            on_day[each.day, each.edition.type_id].append((shift, self.stops[each.edition.id]))
        for row in rows:
            shifts = self.coverage.at(row.type_id, row.source_id, row.collected_at)
            that_day = on_day[row.day, row.type_id]
            yield row, shifts or {shift for shift, sources in that_day if row.source_id in sources}


def _not_usual(took: int, usual: int, unit: str, *, parts: int) -> str:
    amounts = {"took": quantities.with_unit(took, unit), "usual": quantities.with_unit(usual, unit)}
    if parts == 1:
        return _("%(took)s, where the stop's usual amount is %(usual)s.") % amounts
    text = _("%(took)s in %(parts)s records, where the stop's usual amount is %(usual)s.")
    return text % (amounts | {"parts": parts})
