"""Check that the tables agree with one another.

The work is cut into parts, which a large site shares between two processes. Each part has a snapshot of its
own, so none is held for long while the site goes on changing.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.db.models import CharField, Exists, Model, OuterRef, Q, QuerySet, Sum, Value
from django.db.models.functions import Cast, Concat, Replace
from django.db.models.lookups import Exact

from accounts.models import User
from records.db import keyset, lanes, plain, transactions
from records.models import Dispute, Event, Handover, HandoverLine, Job, Period, Photo, Record, Token, Type
from records.models.tokens import ITS_RECORD
from records.pay import lines as pay_lines
from records.site import pay_checks, photo_checks, record_checks, triggers
from records.site.pay_checks import Gaps
from records.values import quantities
from records.values.batches import batched
from records.values.progress import Progress, unwatched

PART = 10_000  # Rows.
LANES_BEYOND = 20_000  # Records.


@dataclass(frozen=True)
class Found:
    problems: list[str]
    model: type[Model] | None = None  # If the part was some of its rows.
    rows: int = 0
    gaps: Gaps = field(default_factory=Counter)
    period_in_doubt: bool = False


Part = Callable[[], Found]


def problems(progress: Progress = unwatched) -> Iterator[str]:
    for name in sorted(triggers.EXPECTED - triggers.in_force()):
        yield f"The database's trigger {name} is missing or switched off."
    parts = list(_parts())
    totals = {model: model._default_manager.count() for model, _column, _check in _tables()}
    done: Counter[type[Model]] = Counter()
    gaps, period_in_doubt = Gaps(), False
    each = lanes.each if totals[Record] > LANES_BEYOND else map
    for found in each(_in_a_snapshot, parts):
        yield from found.problems
        gaps.update(found.gaps)
        period_in_doubt |= found.period_in_doubt
        if model := found.model:
            done[model] += found.rows
            progress(f"Checked {done[model]:,} of {totals[model]:,} {model._meta.verbose_name_plural}")
    if period_in_doubt or any(gaps.values()):  # A change between two parts leaves a gap too.
        with transactions.snapshot():
            yield from pay_checks.problems()


def _tables() -> list[tuple[type[Model], str, Callable[[Q], Found]]]:
    """Each with the column by which it is cut, and the check of one part."""
    return [
        (Record, "collected_at", _records),  # Near enough the order of their events and tokens on disk.
        (Token, "id", _tokens),
        (Dispute, "id", partial(_in_batches, Dispute, _disputes)),
        (Handover, "signed_at", partial(_in_batches, Handover, _handovers)),
        (Photo, "id", partial(_in_batches, Photo, photo_checks.problems)),
    ]


def _parts() -> Iterator[Part]:
    for model, column, check in _tables():
        yield from (partial(check, among) for among in _ranges(model, column))
    yield from (partial(_period, period) for period in pay_lines.written())
    yield from (_pending, partial(_whole, _balances), partial(_whole, photo_checks.missing))


def _ranges(model: type[Model], column: str) -> Iterator[Q]:
    """Every row is in one, with about PART others."""
    values = model._default_manager.order_by(column).values_list(column, flat=True)
    start, since = values.first(), Q()
    while start and (start := values.filter(**{f"{column}__gt": start})[PART - 1 :].first()):
        yield since & Q(**{f"{column}__lt": start})
        since = Q(**{f"{column}__gte": start})
    yield since


def _in_a_snapshot(part: Part) -> Found:
    with transactions.snapshot():
        return part()


def _whole(check: Callable[[], Iterator[str]]) -> Found:
    return Found(list(check()))


def _pending() -> Found:
    return Found([], gaps=pay_checks.of_pending())


def _period(period: Period) -> Found:
    wrong, gaps = pay_checks.of_period(period)
    return Found([], gaps=gaps, period_in_doubt=bool(wrong))


def _records(among: Q) -> Found:
    plain.join_by_index()
    wrong, count, gaps = list[str](), 0, Gaps()
    for rows in batched(record_checks.rows(Record.objects.filter(among)), PART):
        wrong += record_checks.problems(rows)
        gaps.update(pay_checks.of_records(rows))
        count += len(rows)
    return Found(wrong, Record, count, gaps)


def _in_batches(model: type[Model], check: Callable[[list[Any]], Iterator[str]], among: Q) -> Found:
    rows = Photo.objects.light() if model is Photo else model._default_manager.all()
    wrong, count = list[str](), 0
    for batch in batched(rows.filter(among).iterator(), keyset.BATCH):
        wrong += check(batch)
        count += len(batch)
    return Found(wrong, model, count)


def _disputes(disputes: list[Dispute]) -> Iterator[str]:
    history = defaultdict(list)
    for event in Event.objects.filter(dispute__in=disputes).order_by("id"):
        history[event.dispute_id].append(event)
    spent = Token.objects.filter(key__in=[dispute.key for dispute in disputes], state=Token.State.SPENT)
    spent_keys = set(spent.values_list("user", "key"))
    for dispute in disputes:
        name = f"Dispute {dispute.id}"
        own = [event for event in history[dispute.id] if event.type.startswith("dispute.")]
        if not own or own[0].type != "dispute.opened":
            yield f"{name} has no event for its opening."
        elif (len(own), own[-1].data["decision"]) != (dispute.version, dispute.decision):
            yield f"{name} does not agree with its events."
        effects = {(event.record_id, event.version) for event in history[dispute.id]}
        if dispute.result_version and (dispute.result_id, dispute.result_version) not in effects:
            yield f"{name} was decided, but its record does not show it."
        if (dispute.collector_id, dispute.key) not in spent_keys:
            yield f"{name} has no spent token."
        if dispute.fingerprint and dispute.fingerprint != dispute.content.fingerprint():
            yield f"{name} holds content that does not match its fingerprint."


def _handovers(handovers: list[Handover]) -> Iterator[str]:
    signings = Event.objects.filter(
        routine=False, type="handover.signed", at__in=[each.signed_at for each in handovers]
    )
    signed = {event.data["id"]: quantities.from_plain(event.data["counted"]) for event in signings}
    lines = HandoverLine.objects.filter(handover__in=handovers).order_by()
    sums = dict(lines.values_list("handover").annotate(Sum("amount")))
    being_written = set(Job.objects.unfinished().values_list("id", flat=True))
    for handover in handovers:
        if handover.id in being_written:
            continue
        if sums.get(handover.id, 0) != handover.expected:
            yield f"Handover {handover.id} is not the sum of its lines."
        if signed.get(str(handover.id)) != handover.counted:
            yield f"Handover {handover.id} does not agree with its event."


def _balances() -> Iterator[str]:
    """Each handover starts from what another left, and the first from nothing."""
    ends: dict[tuple[int, int], Counter[int | None]] = defaultdict(lambda: Counter([0]))
    for handover in keyset.stream(Handover.objects.exclude(brought_forward=None)):
        its = ends[handover.collector_id, handover.type_id]
        its[handover.brought_forward] -= 1
        its[handover.owed] += 1
    for (collector_id, type_id), its in ends.items():
        if min(its.values()) < 0:
            who, what = User.objects.get(id=collector_id).username, Type.objects.get(id=type_id).code
            yield f"What {who} owes in {what} was not carried from one handover to the next."


def _tokens(among: Q) -> Found:
    plain.join_by_index()
    tokens = Token.objects.filter(among)
    return Found(list(_answers(tokens)), Token, tokens.count())


def _answers(tokens: QuerySet[Token]) -> Iterator[str]:
    spent = tokens.filter(state=Token.State.SPENT)
    for path, model in (("record", Record), ("dispute", Dispute)):
        # SQLite stores an id without its dashes.
        address = Concat(Value(f"/{path}s/"), Cast(path, CharField()), Value("/"))
        same: Exact = Exact(Replace("target", Value("-")), Replace(address, Value("-")))
        sound = Exists(model.objects.filter(id=OuterRef(path))) & same
        wrong = spent.filter(target__startswith=f"/{path}s/").exclude(sound)
        for token in wrong:
            yield f"Token {token.key} answers with a {path} that it does not have."
    its_record = Exists(Record.objects.filter(id=OuterRef("record")))
    for token in spent.filter(~its_record, target=ITS_RECORD):
        yield f"Token {token.key} answers with a record that it does not have."
