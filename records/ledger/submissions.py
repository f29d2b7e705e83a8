"""Recording collections, whichever channel they came by: plan each, then spend them together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

from django.db import IntegrityError

from records.catalog import lookup
from records.catalog.lookup import Known
from records.db import sql, transactions
from records.guard import attempts
from records.guard.answers import Answer, Conflict, Invalid, Refusal, Reused, TooMany
from records.guard.once import once_each
from records.guard.spend import Plan, spend
from records.guard.tokens import Arrival, Claim
from records.ledger import disputes, plans, slips
from records.ledger.plans import Submission
from records.models import Channel, Dispute, Record, Token
from records.values.content import Content


def submit(arrival: Arrival, content: Content, **more: Any) -> Answer:
    """A batch of one."""
    [content] = lookup.settled([content], dot_only=arrival.channel == Channel.API)
    return submit_all([Submission(arrival, content.fingerprint(), content, **more)])[0]


def submit_all(submissions: Sequence[Submission]) -> list[Answer]:
    return once_each(submissions, _write)


def _write(turns: dict[Submission, Token | None]) -> Iterator[tuple[Claim, Answer]]:
    by_hand = all(submission.arrival.channel != Channel.API for submission in turns)
    known = lookup.known([submission.content for submission in turns], by_hand=by_hand)
    planned = []
    for submission, token in turns.items():
        try:
            if token and _is_reloaded(submission, known):
                yield submission, Reused()
            elif token:
                made = token.record_id or (token.dispute.result_id if token.dispute else None)
                planned.append(plans.conflict(submission, known, made))
            else:
                planned.append(plans.first(submission, known))
        except Refusal as refusal:
            yield submission, refusal
    yield from _store_around_slips(planned, known).items()


def _is_reloaded(submission: Submission, known: Known) -> bool:
    """Reloading a page that showed an error sends its content again, though that has since been mended.

    Only where a person is asked, so not for a program or a queue.
    """
    if submission.sure is None:
        return False
    try:
        plans.first(submission, known)
    except Invalid:
        return attempts.was_refused(submission)
    return False


def _store_around_slips(planned: list[Plan], known: Known) -> dict[Claim, Answer]:
    """A slip number in use undoes the whole spend. The plans that met one are then made again."""
    planned = _one_for_each_slip(planned)
    try:
        return _store(planned)
    except IntegrityError:
        holders = slips.holders([record for plan in planned if (record := plan.makes(Record))])
        again = [
            plans.first(cast(Submission, plan.claim), known, holders[record_id])
            if (record_id := plan.outcome.record_id) in holders
            else plan
            for plan in planned
        ]
        # With no holder, either it was voided just now or this is a fault, which a second try raises.
        return _store_around_slips(again, known) if holders else _store(planned)


def _one_for_each_slip(planned: list[Plan]) -> list[Plan]:
    """A later one with the same number waits for the guard's next round, when the first has it.

    They go in the order of their numbers, so that two batches that share some cannot deadlock.
    """
    without: list[Plan] = []
    by_slip: dict[tuple, Plan] = {}
    for plan in planned:
        if (record := plan.makes(Record)) and record.reference:
            by_slip.setdefault(slips.name(record), plan)
        else:
            without.append(plan)
    return without + [by_slip[name] for name in sorted(by_slip)]


def _store(planned: list[Plan]) -> dict[Claim, Answer]:
    held = [dispute for plan in planned if (dispute := plan.makes(Dispute))]
    if not held:
        return dict(spend(planned))
    answers: dict[Claim, Answer] = {}
    with transactions.bounded():
        room, firsts = disputes.Room(held), []
        for plan in planned:
            dispute = plan.makes(Dispute)
            try:
                rows = plan.rows if not dispute or room.admit(dispute) else ()
            except TooMany as refusal:
                answers[plan.claim] = refusal
                continue
            if dispute and dispute.kind == Dispute.Kind.CONFLICT:  # Its key is spent already.
                answers[plan.claim] = Conflict(plan.outcome)
                for row in rows:
                    sql.add(row)
            else:
                firsts.append(replace(plan, rows=rows))
        return answers | spend(firsts)
