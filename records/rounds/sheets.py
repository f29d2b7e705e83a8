"""A collector's paper for one day and type, and what the server already has for each of its lines."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from itertools import count

from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from records.guard import tokens
from records.guard.answers import Outcome
from records.ledger import paper, standings
from records.models import Dispute, Record, Source, Token, Type
from records.rounds import coverage, schedule, states
from records.rounds.coverage import Coverage
from records.rounds.schedule import RoundDay
from records.values import times

Entry = Record | Dispute  # Live, or still held.


@dataclass(frozen=True)
class Sheet:
    collector: User
    type: Type
    day: date
    when: RoundDay | None

    @property
    def opens(self) -> datetime:
        """Paper has no times, so every row is dated this."""
        return self.when.opens if self.when else times.start_of(self.day)

    @property
    def closes(self) -> datetime:
        return self.when.closes if self.when else times.end_of(self.day)

    @property
    def prefix(self) -> str:
        return paper.prefix(self.day, self.when.round.id if self.when else None, self.type.id)

    def key(self, source_id: int, turn: int) -> str:
        """`turn` counts from 0. A row takes the next after a void, or when it is said to be another."""
        return f"{self.prefix}{source_id}-{turn}"


class Ledger:
    """What there is for some of a sheet's sources, as of now."""

    def __init__(self, sheet: Sheet, sources: Collection[int]) -> None:
        self.sheet = sheet
        self._tokens: dict[str, Token | None] = {}
        self._read_tokens([sheet.key(source, turn) for source in sources for turn in (0, 1)])
        self._entries: dict[int | None, list[Entry]] = defaultdict(list)
        for entry in _in_hours(sheet, Q(source__in=sources)):
            self._entries[entry.source_id].append(entry)
        self._add_rows_that_lie_elsewhere(sources)
        self._strays = coverage.strays([sheet.when] if sheet.when else [], sources)

    def entries(self, source_id: int) -> list[Entry]:
        return self._entries[source_id]

    def strays(self, source_id: int) -> list[Record]:
        """Collected that day outside the hours, so perhaps what the paper has."""
        found = self._strays.get((self.sheet.type.id, source_id), [])
        return [record for record in found if record not in self.entries(source_id)]

    def spent(self, source_id: int, turn: int) -> Token | None:
        if (key := self.sheet.key(source_id, turn)) not in self._tokens:
            self._read_tokens([key])
        return self._tokens[key]

    def free_turns(self, source_id: int) -> Iterator[int]:
        return (turn for turn in count() if not self.spent(source_id, turn))

    def _read_tokens(self, keys: list[str]) -> None:
        found = tokens.with_keys(keys)
        for key in keys:
            token = found.get((key, self.sheet.collector.id))
            self._tokens[key] = token if token and token.spent_at else None

    def _add_rows_that_lie_elsewhere(self, sources: Collection[int]) -> None:
        """A row's time may have been corrected, or the round's hours changed. It still counts."""
        typed = {
            Outcome.of(token): source
            for source in sources
            for turn in range(next(self.free_turns(source)))
            if (token := self.spent(source, turn))
        }
        for outcome, standing in standings.of_outcomes(typed).items():
            source, entry = typed[outcome], standing.record or standing.dispute
            gone = standing.state in (standings.State.VOID, standings.State.DISCARDED)
            if not entry or gone or entry in self._entries[source]:
                continue
            if (entry.type_id, entry.source_id) == (self.sheet.type.id, source):
                self._entries[source].append(entry)


def _in_hours(sheet: Sheet, which: Q) -> list[Entry]:
    which &= Q(type=sheet.type, collected_at__gte=sheet.opens, collected_at__lt=sheet.closes)
    records = Record.objects.live().filter(which).select_related("source", "collector")
    held = states.held_entries().filter(which).exclude(source=None).select_related("source", "collector")
    return [*records.order_by("collected_at", "received_at"), *held.order_by("opened_at")]


@dataclass(frozen=True)
class Line:
    source: Source
    usual: int | None
    entries: list[Entry]
    strays: list[Record]
    turn: int  # The one that a row typed now would take.

    @property
    def quantity(self) -> int:
        return sum(entry.quantity for entry in self.entries if isinstance(entry, Record))


def lines(sheet: Sheet, *, now: datetime) -> list[Line]:
    """The round's stops in order, then the collector's other sources in those hours."""
    calls = schedule.calls([sheet.when.edition])[sheet.when.edition.id] if sheet.when else []
    stops = {call.source.id: call for call in calls}
    others = {each.id: each for each in _off_the_round(sheet) if each.id not in stops}
    ledger, today = Ledger(sheet, [*stops, *others]), timezone.localdate(now)

    def line(source: Source, usual: int | None = None) -> Line:
        id = source.id
        turn = next(ledger.free_turns(id))
        return Line(source, usual, ledger.entries(id), ledger.strays(id), turn)

    return [
        *(
            line(call.source, call.usual)
            for call in calls
            if call.is_expected(sheet.day, today=today) or ledger.entries(call.source.id)
        ),
        *map(line, others.values()),
    ]


def _off_the_round(sheet: Sheet) -> list[Source]:
    """Less those of the collector's other rounds, whose hours may overlap."""
    entries = _in_hours(sheet, Q(collector=sheet.collector))
    if sheet.when and entries:
        records = [entry for entry in entries if isinstance(entry, Record)]
        covered = Coverage(sheet.day, timezone.localdate(sheet.closes), {each.source_id for each in records})
        elsewhere = {each for each in records if covered.of(each) and not each.key.startswith(sheet.prefix)}
        entries = [entry for entry in entries if entry not in elsewhere]
    return [entry.source for entry in entries if entry.source]
