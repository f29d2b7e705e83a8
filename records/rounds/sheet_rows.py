"""Recording the rows typed from a sheet. Each is a paper slip with a key of its own."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum, auto

from django.utils.translation import gettext as _

from records.catalog import lookup
from records.guard import answers
from records.guard.tokens import Arrival
from records.ledger import readings, submissions
from records.ledger.plans import Submission
from records.ledger.readings import Reading
from records.models import Record, Source, Token
from records.rounds.sheets import Entry, Ledger, Sheet
from records.values import times
from records.values.batches import batched
from records.values.content import Content

BATCH = 100  # Rows in one transaction, so that no save waits long.


class Fate(Enum):
    RECORDED = auto()
    THERE_ALREADY = auto()
    HELD = auto()
    RETURNED = auto()  # To be mended, answered or sent again.


@dataclass(eq=False)
class Row:
    """What was typed, and once it is sent, what became of it."""

    name: str
    content: Content
    turn: int | None = None  # A stop's row has it from the page, and a blank row has none.
    another: int | None = None  # The turn that was ticked, to say that it is a collection of its own.
    sure: str = ""

    fate: Fate = Fate.RETURNED
    errors: dict[str, str] = field(default_factory=dict)
    question: answers.Implausible | None = None
    offer: int | None = None  # The turn to tick, if it may be a repeat.
    rivals: Sequence[Entry] = ()


def send(sheet: Sheet, rows: Sequence[Row], arrival: Arrival, *, shown_at: datetime) -> None:
    """Give each row its fate. `shown_at` is when the page that they were typed on was made."""
    dated = [row.content.but(type=sheet.type.code, collected_at=times.editable(sheet.opens)) for row in rows]
    contents = lookup.settled(dated)
    known = lookup.known(contents, by_hand=True)
    read = [readings.read(content, now=arrival.now, known=known) for content in contents]
    sources = {source.id for each in read if (source := each.found.get("source"))}
    keys = _Keys(Ledger(sheet, sources), shown_at)
    keys.reserve(rows, read)
    wanted: dict[Row, Submission] = {}
    for row, reading in zip(rows, read, strict=True):
        if not (source := reading.found.get("source")):
            row.errors = dict(reading.errors)
        elif (turn := keys.turn_for(row, source, reading)) is not None:
            # By its code, so that a name, or a code in another case, is the same content.
            content = reading.content.but(source=source.code)
            wanted[row] = Submission(
                replace(arrival, key=sheet.key(source.id, turn)),
                content.fingerprint(),
                content,
                objections=_objections(reading),
                sure=row.sure,
            )
    for batch in batched(wanted, BATCH):
        for row, answer in zip(batch, submissions.submit_all([wanted[row] for row in batch]), strict=True):
            _settle(row, answer)


def _objections(reading: Reading) -> dict[str, str]:
    unexplained = reading.found.get("quantity") == 0 and not reading.content["note"]
    return {"note": _("Say why there was nothing.")} if unexplained else {}


class _Keys:
    """Chooses each row's key, or holds the row back where the stop has something already."""

    def __init__(self, ledger: Ledger, shown_at: datetime) -> None:
        self.ledger, self.shown_at = ledger, shown_at
        self.taken: dict[int, dict[int, Row]] = defaultdict(dict)  # By source, then by turn.

    def reserve(self, rows: Sequence[Row], read: Sequence[Reading]) -> None:
        """Of two rows that ask for one key, the first has it."""
        for row, reading in zip(rows, read, strict=True):
            if source := reading.found.get("source"):
                self.taken[source.id].setdefault(self._asked(row), row)

    def turn_for(self, row: Row, source: Source, reading: Reading) -> int | None:
        """None if there is nothing to submit. The row then says why."""
        turn, ticked = self._asked(row), row.another is not None
        token, entries = self.ledger.spent(source.id, turn), self.ledger.entries(source.id)
        if self.taken[source.id][turn] is not row:
            self._ask(row, source, _("This source is on another row too."))
        elif token and self._is_sent_again(row, token):
            if ticked or not _agrees(entries, reading):
                return turn  # The guard knows a repeat from a conflict.
            row.fate = Fate.THERE_ALREADY
        elif ticked:
            row.offer = turn  # Should it come back for another reason, it keeps its tick.
            return turn
        elif row.turn is not None and any(_says(entry, reading) for entry in entries):
            row.fate = Fate.THERE_ALREADY
        elif self._rivals(source):
            self._ask(row, source, _("This source has an entry already."))
        elif token:
            self._ask(row, source, _("This source was typed before, and that entry no longer counts here."))
        else:
            return turn
        return None

    def _ask(self, row: Row, source: Source, doubt: str) -> None:
        row.errors, row.rivals, row.another = {"source": doubt}, self._rivals(source), None
        row.offer = self._next_turn(row, source)

    def _rivals(self, source: Source) -> list[Entry]:
        """A shared source stands for many people, so there another collector's entry says nothing."""
        found = [*self.ledger.entries(source.id), *self.ledger.strays(source.id)]
        collector = self.ledger.sheet.collector
        return [each for each in found if not source.shared or each.collector_id == collector.id]

    def _asked(self, row: Row) -> int:
        return row.another if row.another is not None else row.turn or 0

    def _is_sent_again(self, row: Row, token: Token) -> bool:
        """A blank row, typed on a page that showed its source's entry, may be meant as a second one."""
        named_its_key = row.turn is not None or row.another is not None
        return named_its_key or bool(token.spent_at and token.spent_at >= self.shown_at)

    def _next_turn(self, row: Row, source: Source) -> int:
        taken = self.taken[source.id]
        turn = next(turn for turn in self.ledger.free_turns(source.id) if taken.get(turn, row) is row)
        taken[turn] = row
        return turn


def _says(entry: Entry, reading: Reading) -> bool:
    """Whether it is a record with the row's quantity, and whichever of the type's fields the row has."""
    if not isinstance(entry, Record) or entry.quantity != reading.found.get("quantity"):
        return False
    unread = any(name in reading.errors for name in reading.content.own())
    return not unread and (reading.found["extra"] or {}).items() <= (entry.extra or {}).items()


def _agrees(entries: Sequence[Entry], reading: Reading) -> bool:
    """In every cell, as when the record was corrected to this, or the round's hours have changed."""
    cells = ("quantity", "extra", "reference", "note")
    records = (entry for entry in entries if isinstance(entry, Record))
    return any(all(getattr(each, name) == reading.found.get(name) for name in cells) for each in records)


def _settle(row: Row, answer: answers.Answer) -> None:
    match answer:
        case answers.First(outcome=outcome) | answers.Conflict(outcome=outcome) if outcome.dispute_id:
            row.fate = Fate.HELD
        case answers.First(made=made):
            row.fate = Fate.RECORDED if isinstance(made, Record) else Fate.THERE_ALREADY
        case answers.Repeat() | answers.Reused():
            row.fate = Fate.THERE_ALREADY
        case answers.Implausible():
            row.question = answer
        case answers.Invalid(errors=errors):
            row.errors = errors
        case answers.TooMany():
            row.errors = {
                "quantity": _("Too many of this collector's entries are under review. Decide some.")
            }
        case _:
            row.errors = {"quantity": _("Not confirmed. It is safe to send again: it will count only once.")}
