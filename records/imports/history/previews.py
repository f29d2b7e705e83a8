"""What importing a sheet would do, row by row. Nothing is written here."""

import hashlib
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db.models import Count, Max, Min
from django.utils.translation import gettext as _

from accounts.models import User
from records.db import transactions
from records.imports.files import refusal
from records.imports.history import matching, rows, staging
from records.imports.history.pairing import Case, Verdict, differences
from records.imports.history.rows import Options, Row
from records.ledger import disputes
from records.models import Dispute, Import, Job, Period, Type
from records.sheets.reader import Table
from records.sheets.spool import Spool
from records.values import keys, quantities
from records.values.fields import OWN

BATCH = 500
LARGEST_VISIT = 20_000  # Rows of one collector, type, source and day, which are judged together.
MOST_HELD = disputes.MOST_OPEN_PER_USER // 2  # The rest of the room is for what their phone sends.
NO_COINCIDENCE = 3  # So many rows that are the same but for their collector.
KINDS = ("new", "known", "edited", "repeated", "wrong")

T = TypeVar("T")
Note = tuple[int, str]  # A row's number, and what is said of it.
# What is sent for a row: its collector's permanent id, and its key, content, fingerprint and place.
Item = list[Any]
Progress = Callable[[str, int, int], None]


@dataclass
class Sum:
    type: Type
    month: date
    count: int = 0
    quantity: int = 0


@dataclass
class Preview:
    options: Options
    counts: Counter[str] = field(default_factory=Counter)  # By KINDS. A repeat that is kept is in two.
    notes: dict[str, Spool[Note]] = field(default_factory=lambda: defaultdict(Spool))  # Also "skipped".
    sums: dict[tuple[str, date], Sum] = field(default_factory=dict)  # Of the sheet, to hold against its own.
    newcomers: list[User] = field(default_factory=list)
    items: Spool[Item] = field(default_factory=Spool)
    objections: list[str] = field(default_factory=list)  # Why nothing can be imported.
    in_closed_days: int = 0  # New rows that the next period would take in as adjustments.
    version: str = ""  # It differs if anything else would be sent.

    def note(self, kind: str, number: int, text: str) -> None:
        self.counts[kind] += 1
        self.notes[kind].append((number, text))

    def by_month(self) -> list[Sum]:
        return [self.sums[name] for name in sorted(self.sums)]

    def summary(self) -> str:
        return ", ".join(f"{self.counts[kind]} {kind}" for kind in KINDS)

    def caution(self) -> str:
        text = _(
            "New rows dated in closed periods: %(count)s. The next period takes them in as adjustments, "
            "and pays for them if they have a rate."
        )
        return text % {"count": self.in_closed_days} if self.in_closed_days else ""

    def require_clear(self) -> None:
        if self.objections:
            raise refusal(f"{' '.join(self.objections)} {_('Nothing was imported.')}")


def of(
    table: Table,
    columns: Mapping[str, int],
    options: Options,
    *,
    now: datetime,
    progress: Progress = lambda doing, done, total: None,
) -> Preview:
    """`progress` is called often, and may raise to stop it."""
    unsettled = _unsettled()
    preview, reader = Preview(options), rows.Reader(table, columns, options, now)
    with staging.staged(_sound(reader, preview, progress)) as staged:
        judge = _Judge(preview, reader)
        for visits in staged.by_day():
            for batch in gathered(_bounded(visits), BATCH):
                judge.judge(batch)
                progress(_("Comparing"), judge.done, len(table.rows))
        for number, slip, first in staged.reused_slips():
            if number not in judge.left_out:
                text = _("The slip number %(slip)s is also on row %(row)s, and one slip counts once.")
                preview.note("wrong", number, text % {"slip": slip, "row": first})
    preview.newcomers, preview.version = reader.collectors.newcomers, judge.digest.hexdigest()
    preview.objections = [*_objections(preview, judge.edits), *itertools.islice(judge.aliases.values(), 3)]
    if unsettled:
        preview.objections = [
            _("An import is still being written or voided. Preview this file again when that is done.")
        ]
    return preview


def _unsettled() -> bool:
    """A row would seem new if its record is about to be written, and known if that is about to be voided."""
    return Job.objects.unfinished().filter(kind__in=[Job.Kind.IMPORT_RECORDS, Job.Kind.VOID_IMPORT]).exists()


def _sound(reader: rows.Reader, preview: Preview, progress: Progress) -> Iterator[Row]:
    for done, row in enumerate(reader):
        if isinstance(row, Row):
            yield row
        elif isinstance(row, rows.Wrong):
            preview.note("wrong", *row)
        else:
            preview.note("skipped", *row)
        if done % BATCH == 0:
            progress(_("Checking"), done, len(reader.table.rows))


def _bounded(visits: Iterator[list[Row]]) -> Iterator[list[Row]]:
    for visit in visits:
        if len(visit) > LARGEST_VISIT:
            text = _("Row %(row)s: over 20,000 rows have its collector, type, source and day.")
            raise refusal(text % {"row": visit[0].number})
        yield visit


def gathered(groups: Iterable[list[T]], size: int) -> Iterator[list[T]]:
    """Batches of at least this size, but for the last, with no group divided."""
    batch: list[T] = []
    for group in groups:
        batch += group
        if len(batch) >= size:
            yield batch
            batch = []
    if batch:
        yield batch


class _Judge:
    def __init__(self, preview: Preview, reader: rows.Reader) -> None:
        self.preview = preview
        self.types, self.people = reader.types.index.exact, reader.collectors.index.exact
        self.ids = {name: user.id or -place for place, (name, user) in enumerate(self.people.items(), 1)}
        self.matcher = matching.Matcher({code: type.id for code, type in self.types.items()})
        self.digest, self.done = hashlib.sha256(), 0
        self.edits: Counter[str] = Counter()  # By collector.
        self.left_out: set[int] = set()  # The repeats that have a slip number, and are not to be recorded.
        self.in_sheet = reader.collectors.in_sheet
        self.shared: Counter[tuple[int, int]] = Counter()  # Rows that a newcomer and another both have.
        self.aliases: dict[str, str] = {}  # By newcomer: why they seem to be here already.
        earlier = Import.objects.filter(voided_at=None).exclude(zone=settings.TIME_ZONE)
        self.other_zones = set(earlier.values_list("zone", flat=True))
        closed = Period.objects.aggregate(start=Min("starts_at"), end=Max("ends_at"))
        self.closed_from, self.closed_until = closed["start"], closed["end"]

    def judge(self, batch: list[Row]) -> None:
        self.done += len(batch)
        cases = list(self._without_repeats(batch))
        with transactions.snapshot():  # Or a rival's import could be seen in one query and not in another.
            self.matcher.judge(cases)
        new = [case.row for case in cases if case.verdict is Verdict.NEW]
        self._check_zone(new)
        if self.closed_from:
            self.preview.in_closed_days += sum(
                self.closed_from <= row.when < self.closed_until for row in new
            )
        self._check_newcomers([case for case in cases if case.collector_id < 0])
        for case in sorted(cases, key=lambda case: matching.family_in(case.key)):
            self._count(case)

    def _without_repeats(self, batch: list[Row]) -> Iterator[Case]:
        first: dict[tuple, int] = {}
        for row in batch:
            content = row.content()
            fingerprint = content.fingerprint()
            earlier = first.setdefault((row.collector, fingerprint, row.exported), row.number)
            if earlier != row.number:
                self.preview.note(
                    "repeated", row.number, _("It is the same as row %(row)s.") % {"row": earlier}
                )
                if self.preview.options.repeats != "keep":
                    self.left_out |= {row.number} if row.slip else set()
                    continue
            yield Case(row, content, fingerprint, self.ids[row.collector], matching.family_of(row))

    def _check_zone(self, new: list[Row]) -> None:
        """In another zone, the same rows are other times."""
        for zone in self.other_zones:
            moved = ((row, row.when.replace(tzinfo=ZoneInfo(zone))) for row in new)
            then = [f"{matching.family_of(row, when)}0" for row, when in moved if when != row.when]
            if then and matching.is_spent(then):
                text = _(
                    "Some of these rows came in when the site's zone was %(zone)s. Void that import first."
                )
                raise refusal(text % {"zone": zone})

    def _check_newcomers(self, theirs: list[Case]) -> None:
        """Someone who was renamed, or is spelled another way, would have all of their rows doubled."""
        for case, who in self.matcher.sent_for_others(theirs) if theirs else ():
            newcomer = self.people[case.row.collector]
            self.shared[case.collector_id, who] += 1
            if who in self.in_sheet or self.shared[case.collector_id, who] != NO_COINCIDENCE:
                continue
            text = _(
                "Rows of %(new)s, such as row %(row)s, were imported before for %(known)s. If they are "
                "one person, write %(known)s in the file. If not, add %(new)s under People first."
            )
            self.aliases[newcomer.username] = text % {
                "row": case.row.number,
                "known": User.objects.get(id=who).username,
                "new": newcomer.name or newcomer.username,
            }

    def _count(self, case: Case) -> None:
        preview, row = self.preview, case.row
        month = row.when.date().replace(day=1)
        if not (total := preview.sums.get((row.type, month))):
            total = preview.sums[row.type, month] = Sum(self.types[row.type], month)
        total.count, total.quantity = total.count + 1, total.quantity + row.quantity
        if case.verdict is Verdict.EDITED:
            self.edits[row.collector] += 1
            preview.note("edited", row.number, self._edit(case))
        else:
            preview.counts[str(case.verdict)] += 1
        if case.verdict is not Verdict.KNOWN:
            filled = {name: text for name, text in case.content.items() if text}
            who = self.people[row.collector].uuid.hex
            preview.items.append([who, case.key, filled, case.fingerprint, row.place])
            self.digest.update(f"{row.collector} {case.key} {case.fingerprint}".encode())

    def _edit(self, case: Case) -> str:
        unit, record = self.types[case.row.type].unit, case.against
        said = {"receipt": keys.receipt(record.key if record else case.key)}
        columns = list(differences(case.row, record)) if record else []
        if "quantity" in columns:
            amounts = {"now": case.row.quantity, "then": record.quantity}
            said |= {name: quantities.with_unit(amount, unit) for name, amount in amounts.items()}
            return _("It has %(now)s, and the record %(receipt)s has %(then)s.") % said
        if columns:
            said["columns"] = ", ".join(name.removeprefix(OWN) for name in columns)
            return _("It differs from the record %(receipt)s in: %(columns)s.") % said
        return _("It differs from the record %(receipt)s.") % said


def _objections(preview: Preview, edits: Counter[str]) -> Iterator[str]:
    if wrong := preview.counts["wrong"]:
        for number, problem in itertools.islice(preview.notes["wrong"], 3):
            yield _("Row %(row)s: %(problem)s") % {"row": number, "problem": problem}
        yield _("Wrong rows: %(count)s.") % {"count": wrong}
    if (repeated := preview.counts["repeated"]) and not preview.options.repeats:
        text = _("Rows that repeat another exactly: %(count)s. Say whether to keep or skip them (--repeats).")
        yield text % {"count": repeated}
    waiting = Dispute.objects.holding().open().filter(collector__username__in=edits)
    held = edits + Counter(dict(waiting.values_list("collector__username").annotate(Count("id"))))
    for collector, count in held.most_common(1):
        if count > MOST_HELD:
            text = _(
                "It would leave %(count)s entries of %(name)s under review, and the most is %(most)s. "
                "If the earlier import was wrong, void it first."
            )
            yield text % {"count": count, "name": collector, "most": MOST_HELD}
