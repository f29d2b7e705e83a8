"""Importing what a preview showed. Every row goes through the guard, so any of it may be done again."""

import itertools
import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import asdict
from datetime import datetime
from functools import partial

from django.conf import settings
from django.db import OperationalError
from django.db.models import Count, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from records.catalog import revision
from records.db import lanes, locks, transactions
from records.guard.answers import Answer, InFlight, Invalid, Refusal, Unconfirmed
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.imports.history import matching, newcomers, previews
from records.imports.history.previews import Item, Preview, Progress
from records.imports.history.rows import Options
from records.jobs import jobs
from records.ledger import submissions
from records.ledger.plans import Submission
from records.models import Channel, Import, Job
from records.sheets.reader import Table
from records.values.batches import batched
from records.values.content import Content, fingerprint
from records.values.places import Place
from records.values.text import storable

BATCH = 1000  # Rows in a command's transaction.
SHARE = 3000  # Rows that a lane is given at a time.
# Imports and voids take turns. Two copies of a sheet, one with its seconds cut off, share no keys.
TURN = "import"
PATIENCE = 5  # Seconds that a page waits for its turn.
TRIES = 12  # Each may wait five seconds for a lock.


class Overtaken(Invalid):
    def __init__(self) -> None:
        super().__init__({"": _("The records or people changed meanwhile. Check the preview again.")})


def digest_of(file: str, table: Table, columns: Mapping[str, int], options: Options) -> str:
    """The same whenever one file is read in one way. `file` is the SHA-256 of its bytes."""
    read_as = {
        "header": table.header,
        "rows": len(table.rows),
        "columns": columns,
        "options": asdict(options),
    }
    return fingerprint("import", file, read_as)


def run(preview: Preview, name: str, digest: str, *, now: datetime, progress: Progress) -> Import | None:
    """For a command, which holds the rows itself. If it is cut off, running it again finishes the import."""
    preview.require_clear()
    if not len(preview.items):
        if left := _unfinished(digest):  # It was cut off after its last row.
            _finish(left)
        return left
    with transactions.bounded():
        made = _begin(preview, name, digest, Act(None, now))
    done, each = 0, lanes.each if len(preview.items) > SHARE else map
    for sent in each(partial(_send_in_order, made), _whole_families(preview.items)):
        done += sent
        progress(_("Writing"), done, len(preview.items))
    _finish(made)
    return made


def submit(arrival: Arrival, name: str, digest: str, read: Callable[[], Preview], *, version: str) -> Answer:
    """For a page. Its rows are stored as a job, so it goes on whatever becomes of the page or the server."""

    def prepare() -> jobs.Work:
        if jobs.running(WRITE, digest):
            raise jobs.Busy
        preview, act = read(), Act(arrival.actor, arrival.now)
        preview.require_clear()
        if preview.version != version or not len(preview.items):
            raise Overtaken
        details: dict[str, int] = {}

        def decide() -> None:
            details["import"] = _begin(preview, name, digest, act).id

        return jobs.Work(WRITE, preview.items, act, subject=digest, details=details, decide=decide)

    return in_turn(arrival, fingerprint("import records", digest, {"version": version}), prepare)


def in_turn(arrival: Arrival, fingerprint: str, prepare: Callable[[], jobs.Work]) -> Answer:
    """As `jobs.once`, with no other import or void begun between the reading and the decision."""
    with ExitStack() as turn:

        def prepare_alone() -> jobs.Work:
            turn.close()  # The guard may come round again.
            try:
                turn.enter_context(locks.exclusive(TURN, PATIENCE))
            except locks.Held:
                raise jobs.Busy from None
            return prepare()

        return jobs.once(arrival, fingerprint, prepare_alone)


def _unfinished(digest: str) -> Import | None:
    return Import.objects.filter(digest=digest, finished_at=None, voided_at=None).first()


def _begin(preview: Preview, name: str, digest: str, act: Act) -> Import:
    revision.lock()
    if newcomers.are_taken(preview.newcomers):
        raise Overtaken
    newcomers.add(preview.newcomers, act)
    if earlier := _unfinished(digest):
        return earlier
    counts = {kind: preview.counts[kind] for kind in ("new", "known", "edited", "repeated")}
    made = Import.objects.create(
        name=storable(name)[:255],
        digest=digest,
        zone=settings.TIME_ZONE,
        made_by=act.actor,
        at=act.now,
        **counts,
    )
    events.of_setup("import", f"Imported {made}: {preview.summary()}", act).save()
    return made


def _whole_families(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Shares that may be written in any order: whichever are lost, no family's keys have a gap."""
    families = itertools.groupby(items, key=lambda item: matching.family_in(item[1]))
    return previews.gathered((list(its) for _family, its in families), SHARE)


def _send_in_order(made: Import, items: list[Item]) -> int:
    for batch in batched(items, BATCH):
        _send(made, batch)
    return len(items)


def _send(made: Import, items: list[Item]) -> None:
    people = User.objects.in_bulk({collector for collector, *_rest in items}, field_name="uuid")
    by_id = {id.hex: user for id, user in people.items()}
    now, waiting = timezone.now(), []
    for collector, key, filled, its_fingerprint, place in items:
        arrival = Arrival(user=by_id[collector], key=key, now=now, channel=Channel.IMPORT)
        waiting.append(
            Submission(
                arrival, its_fingerprint, Content.of(filled), place=place and Place(*place), imported=made
            )
        )
    for _try in range(TRIES):
        answers = list(zip(waiting, submissions.submit_all(waiting), strict=True))
        for _submission, answer in answers:
            if isinstance(answer, Refusal) and not isinstance(answer, InFlight | Unconfirmed):
                raise answer
        if not (waiting := [each for each, answer in answers if isinstance(answer, Refusal)]):
            return
        time.sleep(1)
    raise OperationalError("it stayed busy or out of reach. Run the import again to finish it.")


def _summed(made: Import) -> str:
    sums = made.records.order_by("type").values_list("type").annotate(Count("id"), Sum("quantity"))
    return json.dumps([list(map(int, each)) for each in sums])


def _finish(made: Import) -> None:
    made.summed, made.finished_at = _summed(made), timezone.now()
    made.save(update_fields=["summed", "finished_at"])


def _of(job: Job) -> Import:
    return Import.objects.select_related("made_by").get(id=job.details["import"])


WRITE = jobs.Kind(
    Job.Kind.IMPORT_RECORDS,
    lambda job, items: _send(_of(job), items),
    size=500,
    then=lambda job: _finish(_of(job)),
    guarded=True,
)
