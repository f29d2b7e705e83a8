"""Two sources turn out to be one."""

from dataclasses import replace
from datetime import datetime
from functools import partial

from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext as _

from accounts.models import User
from records.catalog import revision, versions
from records.catalog.forms import SourceForm
from records.catalog.setup import Typed, require_unmerged
from records.guard.answers import Answer, Invalid, Stale
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.jobs import jobs
from records.jobs.jobs import Work
from records.ledger import amendments
from records.models import Dispute, Event, Job, Record, Source
from records.values.content import fingerprint
from records.values.text import storable


def merge(arrival: Arrival, source: Source, typed: Typed, *, into_code: str) -> Answer:
    """Move its records. Its code goes on working, for the phones and programs that still send it."""

    def prepare() -> Work:
        into = _target(source, typed, into_code)
        work = _moving(source, into, arrival.actor, arrival.now)

        def decide() -> None:
            revision.lock()
            if _target(source, typed, into_code) != into:
                raise Stale
            merged = Source.objects.filter(Q(id=source.id) | Q(merged_into=source))
            merged.update(merged_into=into, active=False)
            Dispute.objects.filter(source=source).update(source=into)
            revision.changed("source", work.act.reason, Act(arrival.actor, arrival.now))

        return replace(work, decide=decide)

    return jobs.once(arrival, fingerprint("merge", source.code, {"into": into_code}), prepare)


def _target(source: Source, typed: Typed, code: str) -> Source:
    require_unmerged(source)
    versions.check(SourceForm(None, source), typed)
    into = Source.objects.filter(code=storable(code), merged_into=None).exclude(id=source.id).first()
    if not into:
        raise Invalid({"into": _("Type the code of another source, one that has not been merged itself.")})
    if source.active and not into.active:
        raise Invalid({"into": _("%(name)s is retired. Make it active first.") % {"name": into.name}})
    return into


def move_stragglers(*, now: datetime) -> None:
    """A collection that was being recorded during a merge lands on the old source."""
    merged = Source.objects.filter(merged_into__isnull=False).select_related("merged_into")
    for source in merged.filter(Exists(Record.objects.filter(source=OuterRef("pk")))):
        assert source.merged_into
        if not jobs.running(MOVE, str(source.id)):
            disputes = Dispute.objects.filter(source=source)
            work = _moving(source, source.merged_into, None, now)
            jobs.run(replace(work, decide=partial(disputes.update, source=source.merged_into)))


def _moving(source: Source, into: Source, actor: User | None, now: datetime) -> Work:
    ids = list(source.records.order_by("collected_at").values_list("id", flat=True))
    return Work(MOVE, ids, Act(actor, now, f"{source} was merged into {into}"), subject=str(source.id))


def _move(job: Job, ids: list[str]) -> int:
    """No amount changes, so approvals and handovers stand."""
    source = Source.objects.select_related("merged_into").get(id=job.subject)
    into, act = source.merged_into, jobs.act_of(job)
    assert into
    records = [each for each in Record.objects.filter(id__in=ids).locked() if each.source_id == source.id]
    amendments.raise_versions(records, source=into)
    Event.objects.bulk_create(
        events.of_record("corrected", each, act, former_source=source, routine=True) for each in records
    )
    return len(ids) - len(records)


MOVE = jobs.Kind(Job.Kind.MERGE, _move, size=200)
