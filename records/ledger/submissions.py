"""Recording collections, whichever channel they came by: plan each, then spend them together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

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
from records.models import Dispute, Record, Token
from records.values.content import Content


def submit(arrival: Arrival, content: Content, **more: Any) -> Answer:
    """A batch of one."""
    return submit_all([Submission(arrival, content.fingerprint(), content, **more)])[0]


def submit_all(submissions: Sequence[Submission]) -> list[Answer]:
    return once_each(submissions, _write)


def _write(turns: dict[Submission, Token | None]) -> Iterator[tuple[Claim, Answer]]:
    known = lookup.known([submission.content for submission in turns])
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
    yield from _store_around_slips(planned, known)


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


def _store_around_slips(planned: list[Plan], known: Known) -> Iterator[tuple[Claim, Answer]]:
    """A slip number in use undoes the whole spend. Halving finds the plan, which is then made again."""
    try:
        answers = _store(planned)
    except IntegrityError:
        if half := len(planned) // 2:
            yield from _store_around_slips(planned[:half], known)
            yield from _store_around_slips(planned[half:], known)
            return
        submission, record = planned[0].claim, planned[0].rows[0]
        if not (isinstance(submission, Submission) and isinstance(record, Record)):
            raise
        answers = _store([plans.first(submission, known, slips.holder(record))])
    yield from answers.items()


def _store(planned: list[Plan]) -> dict[Claim, Answer]:
    held = [row for plan in planned for row in plan.rows if isinstance(row, Dispute)]
    if not held:
        return dict(spend(planned))
    answers: dict[Claim, Answer] = {}
    with transactions.bounded():
        room, firsts = disputes.Room(held), []
        for plan in planned:
            dispute = plan.rows[0] if plan.rows and isinstance(plan.rows[0], Dispute) else None
            try:
                is_new = not dispute or room.admit(dispute)
            except TooMany as refusal:
                answers[plan.claim] = refusal
                continue
            if dispute and dispute.kind == Dispute.Kind.CONFLICT:  # Its key is spent already.
                answers[plan.claim] = Conflict(plan.outcome)
                for row in plan.rows if is_new else ():
                    sql.add(row)
            else:
                firsts.append(plan if is_new else replace(plan, rows=()))
        return answers | spend(firsts)
