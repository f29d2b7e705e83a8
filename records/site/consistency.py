"""Check that the tables agree with one another."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from django.db.models import CharField, Exists, OuterRef, QuerySet, Sum, Value
from django.db.models.functions import Cast, Concat, Replace
from django.db.models.lookups import Exact

from accounts.models import User
from records.db import keyset, transactions
from records.models import Dispute, Event, Handover, HandoverLine, Job, Photo, Record, Token, Type
from records.models.tokens import ITS_RECORD
from records.site import pay_checks, photo_checks, record_checks, triggers
from records.values import quantities
from records.values.progress import Progress, unwatched


def problems(progress: Progress = unwatched) -> Iterator[str]:
    for name in sorted(triggers.EXPECTED - triggers.in_force()):
        yield f"The database's trigger {name} is missing or switched off."
    with transactions.snapshot():
        people = User.objects.only("uuid").in_bulk()
        checks: list[tuple[str, QuerySet, tuple[str, ...], Callable[[list[Any]], Iterator[str]]]] = [
            (
                "records",
                record_checks.rows(),
                record_checks.ORDER,
                partial(record_checks.problems, people=people),
            ),
            ("disputes", Dispute.objects.all(), ("pk",), _disputes),
            ("handovers", Handover.objects.all(), ("signed_at", "id"), _handovers),
            ("photos", Photo.objects.light(), ("pk",), photo_checks.problems),
        ]
        for what, rows, order, check in checks:
            done, total = 0, rows.model._default_manager.count()
            for batch in keyset.batches(rows, order):
                yield from check(batch)
                done += len(batch)
                progress(f"Checked {done:,} of {total:,} {what}")
        yield from _balances()
        yield from pay_checks.problems()
        yield from _tokens()
        yield from photo_checks.missing()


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


def _tokens() -> Iterator[str]:
    spent = Token.objects.filter(state=Token.State.SPENT)
    for path, model in (("record", Record), ("dispute", Dispute)):
        # SQLite stores an id without its dashes.
        address = Concat(Value(f"/{path}s/"), Cast(path, CharField()), Value("/"))
        same: Exact = Exact(Replace("target", Value("-")), Replace(address, Value("-")))
        sound = Exists(model.objects.filter(id=OuterRef(path))) & same
        wrong = spent.filter(target__startswith=f"/{path}s/").exclude(sound)
        for token in keyset.stream(wrong):
            yield f"Token {token.key} answers with a {path} that it does not have."
    its_record = Exists(Record.objects.filter(id=OuterRef("record")))
    for token in keyset.stream(spent.filter(~its_record, target=ITS_RECORD)):
        yield f"Token {token.key} answers with a record that it does not have."
