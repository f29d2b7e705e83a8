"""Voiding an import whole. Its rows can then be imported again."""

from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from records.guard.answers import Answer, Invalid, Stale
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.imports.history import runs
from records.jobs import jobs
from records.ledger import amendments, disputes, readings, two_people
from records.models import Dispute, Event, Import, Job, Record
from records.values.content import fingerprint

A_RECORD = 0  # Which one is found when its part is done: the ids of two million would be too much to store.
LIVE = [Record.Status.ACCEPTED, Record.Status.APPROVED]


def live_records(made: Import) -> QuerySet[Record]:
    return made.records.filter(status__in=LIVE)


def undecided(made: Import) -> QuerySet[Dispute]:
    """Its own edited rows, and later files' edits of its records: left open, each could be recorded again."""
    edits = Dispute.objects.open().exclude(imported=None)
    return edits.filter(Q(imported=made) | Q(record__imported=made))


def is_being_written(made: Import) -> bool:
    """One whose job keeps failing is not, so that it can be voided."""
    job = jobs.running(runs.WRITE, made.digest)
    return bool(job and not job.failing and not made.finished_at)


def void(arrival: Arrival, id: int, *, reason: str, seen: int) -> Answer:
    """`seen` is how many live records the person was told of."""

    def prepare() -> jobs.Work:
        readings.require_reason(reason)
        made = Import.objects.get(id=id)
        if is_being_written(made):
            raise Invalid({"": _("It is still being written. Void it when that is done.")})
        if made.voided_at or live_records(made).count() != seen:
            raise Stale
        own = [arrival.actor.id] if live_records(made).filter(collector=arrival.actor).exists() else []
        act = two_people.allow(Act(arrival.actor, arrival.now, reason), *own)
        held = list(undecided(made).values_list("id", flat=True))

        def decide() -> None:
            standing = Import.objects.filter(id=id, voided_at=None)
            if not standing.update(voided_at=act.now, voided_by=act.actor, reason=reason):
                raise Stale
            if not made.finished_at and (failing := jobs.running(runs.WRITE, made.digest)):
                failing.delete()
            events.of_setup("import", f"Voided the import of {made}", act).save()

        return jobs.Work(VOID, [*held, *[A_RECORD] * seen], act, details={"import": id}, decide=decide)

    return runs.in_turn(arrival, fingerprint("void import", str(id), {"reason": reason}), prepare)


def _void(job: Job, items: list[Any]) -> None:
    made, act = Import.objects.get(id=job.details["import"]), jobs.act_of(job)
    held = Dispute.objects.open().filter(id__in=[each for each in items if each != A_RECORD])
    for id, version in held.select_for_update(no_key=True).values_list("id", "version"):
        disputes.close(disputes.take(id, version, Dispute.State.OPEN), Dispute.Decision.DISCARD, act)
    most = items.count(A_RECORD)
    ids: list[UUID] = list(live_records(made).values_list("id", flat=True)[:most])
    records = [each for each in Record.objects.filter(id__in=ids).locked() if each.live]
    amendments.raise_versions(records, status=Record.Status.VOID, reason=act.reason)
    Event.objects.bulk_create(events.of_record("voided", each, act, routine=True) for each in records)


# The last pass takes any that became live after they were counted.
VOID = jobs.Kind(Job.Kind.VOID_IMPORT, _void, size=100, then=lambda job: _void(job, [A_RECORD] * 100))
