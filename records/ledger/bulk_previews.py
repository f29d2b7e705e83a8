"""What one choice would do to many disputes, and which it must leave out. It only reads."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from uuid import UUID

from django.db.models import QuerySet, prefetch_related_objects

from records.db import keyset
from records.guard.answers import Refusal
from records.history.events import Act
from records.ledger import decisions, proposals, ranges, settlements, slips, twins, two_people
from records.ledger.tallies import Tally, Why
from records.models import BulkDecision, Dispute, Record
from records.values.batches import batched
from records.values.content import Content

Choice = BulkDecision.Choice
Decision = Dispute.Decision

MOST = 50_000
ORDER = ["opened_at", "id"]

# Which of a pair is voided depends on its place in the chain, so `_chained` has the last word on those.
_DECISIONS = {
    Choice.BOTH_REAL: Decision.BOTH_REAL,
    Choice.KEEP_FIRST: Decision.VOID_RECORD,
    Choice.KEEP_LAST: Decision.VOID_RECORD,
    Choice.RECORD: Decision.RECORD,
    Choice.RECORD_UNNUMBERED: Decision.RECORD,
    Choice.CORRECT: Decision.CORRECT,
    Choice.DISCARD: Decision.DISCARD,
    Choice.APPLY: Decision.APPLY,
    Choice.DECLINE: Decision.DECLINE,
}


@dataclass
class Step:
    dispute: Dispute
    decision: Decision
    change: settlements.Change
    seen: dict[UUID, int]  # The version of each record that it rests on.


def fits(choice: Choice, kind: str) -> bool:
    if choice is Choice.RECORD_UNNUMBERED:
        return kind == Dispute.Kind.REFERENCE
    return _DECISIONS[choice] in decisions.BY_KIND[Dispute.Kind(kind)]


def mended(choice: Choice, dispute: Dispute, act: Act) -> Content | None:
    if choice is Choice.RECORD_UNNUMBERED:
        return proposals.of(dispute, now=act.now).content.but(reference="")
    return None


def foresee(
    found: QuerySet[Dispute], choice: Choice, act: Act, ticked: Mapping[UUID, int], check: Callable[[], None]
) -> tuple[list[Step], Tally]:
    """The steps, in the order to take them. A dispute that was `ticked` must still be at that version."""
    assert act.actor
    tally, steps = Tally(beyond=max(found.count() - MOST, 0)), []
    refusal = cache(partial(two_people.refusal, act.actor))
    for dispute in _loaded(found):
        check()
        if not dispute.is_open or ticked.get(dispute.id, dispute.version) != dispute.version:
            tally.leave_out(dispute.id, Why.CHANGED)
        elif not fits(choice, dispute.kind):
            tally.leave_out(dispute.id, Why.KIND)
        elif refusal(*two_people.parties(dispute)):
            tally.leave_out(dispute.id, Why.OWN)
        else:
            try:
                step = _step(dispute, choice, act)
            except Refusal as refused:
                tally.leave_out(dispute.id, Why.of(refused))
                continue
            if why := _lost_in_a_restore(step):
                tally.leave_out(dispute.id, why)
            else:
                steps.append(step)
    if choice in (Choice.KEEP_FIRST, Choice.KEEP_LAST):
        steps = list(_chained(steps, tally, act, latest=choice is Choice.KEEP_LAST))
    else:
        steps = list(_with_free_slips(_without_clashes(steps, tally), tally))
    for step in steps:
        tally.count(step.dispute.id, step.change)
        tally.estimated += bool(step.change.values and step.dispute.time_is_estimated)
    return steps, tally


def _loaded(found: QuerySet[Dispute]) -> Iterator[Dispute]:
    """Oldest first. Prefetched and not joined, so that they share their types, sources and people."""
    ids = list(found.order_by(*ORDER).values_list("id", flat=True)[:MOST])
    for some in batched(ids, keyset.BATCH):
        batch = list(Dispute.objects.filter(id__in=some).order_by(*ORDER))
        named = {id for each in batch for id in (each.record_id, each.twin_id) if id}
        records = Record.objects.prefetch_related("type", "source").in_bulk(named)
        prefetch_related_objects(batch, "collector", "type", "source")
        for each in batch:
            each.record, each.twin = (records[id] if id else None for id in (each.record_id, each.twin_id))
            yield each


def _step(dispute: Dispute, choice: Choice, act: Act, decision: Decision | None = None) -> Step:
    decision = decision or _DECISIONS[choice]
    decisions.require_possible(dispute, decision)
    proposed = proposals.of(dispute, now=act.now, mended=mended(choice, dispute, act))
    change = settlements.plan(dispute, decision, proposed, act)
    ranges.ask(change.to_confirm, sure="")
    seen = {record.id: record.version for record in decisions.involved(dispute).values()}
    return Step(dispute, decision, change, seen)


def _lost_in_a_restore(step: Step) -> Why | None:
    """Recording it as it was sent would undo a decision, or pay the wrong source."""
    if not step.change.values:
        return None
    if step.dispute.is_held_for("lost-decision", "lost-void"):
        return Why.DECIDED
    return Why.SOURCE if step.dispute.meant_other_than(step.change.values["source"]) else None


def _without_clashes(steps: list[Step], tally: Tally) -> Iterator[Step]:
    """Two corrections of one record are a choice between them, so neither is made."""
    changers = Counter(step.change.record.id for step in steps if step.change.record)
    for step in steps:
        its_own = 1 if step.change.record else 0
        if sum(changers[id] for id in step.seen) > its_own:
            tally.leave_out(step.dispute.id, Why.CLASH)
        else:
            yield step


def _with_free_slips(steps: Iterable[Step], tally: Tally) -> Iterator[Step]:
    """Of two that want one free number, the older has it, as when they are decided one by one."""
    claimed = set()
    for step in steps:
        before, values = step.change.record, step.change.values
        if values and values["reference"]:
            owner = before.collector_id if before else step.dispute.collector_id
            after = Record(id=before.id if before else step.dispute.id, collector_id=owner, **values)
            if slips.name(after) in claimed or slips.holder(after):
                tally.leave_out(step.dispute.id, Why.SLIP)
                continue
            claimed.add(slips.name(after))
        yield step


def _chained(steps: list[Step], tally: Tally, act: Act, *, latest: bool) -> Iterator[Step]:
    """Steps that leave one record live in each chain of look-alikes."""
    records = {each.id: each for step in steps for each in decisions.involved(step.dispute).values()}
    links: dict[UUID, list[tuple[Dispute, UUID]]] = defaultdict(list)
    chains = twins.Chains([])
    for step in steps:
        record, twin = step.seen
        chains.join(record, twin)
        links[record].append((step.dispute, twin))
        links[twin].append((step.dispute, record))
    settled: set[UUID] = set()
    for one, other in _judged_real(records):
        if one not in settled and other in chains.of(one):
            settled |= chains.of(one)
    closing = len(steps)
    for step in steps:
        if step.dispute.record_id in settled:
            tally.leave_out(step.dispute.id, Why.REAL)
            closing -= 1
    for keeper in sorted(
        records.values(), key=partial(keyset.position_of, order=twins.LATER), reverse=latest
    ):
        if keeper.id not in settled:
            settled |= chains.of(keeper.id)
            tally.longest_chain = max(tally.longest_chain, len(chains.of(keeper.id)))
            # The far ends first, so that each is voided as the duplicate of a record that is still live.
            for flag, duplicate in reversed(_outwards(keeper.id, links)):
                decision = Decision.VOID_RECORD if duplicate == flag.record_id else Decision.VOID_TWIN
                yield _step(flag, Choice.KEEP_FIRST, act, decision)
                closing -= 1
    tally.closing = closing


def _judged_real(ids: Iterable[UUID]) -> Iterator[twins.Pair]:
    for some in batched(ids, keyset.BATCH):
        yield from twins.judged_real(set(some))


def _outwards(keeper: UUID, links: Mapping[UUID, list[tuple[Dispute, UUID]]]) -> list[tuple[Dispute, UUID]]:
    """Each other record of its chain, with the flag by which it is first reached."""
    reached, waiting, order = {keeper}, [keeper], []
    while waiting:
        for flag, other in links[waiting.pop()]:
            if other not in reached:
                reached.add(other)
                waiting.append(other)
                order.append((flag, other))
    return order
