from collections.abc import Callable, Collection, Mapping
from typing import Any

from django.utils.translation import gettext as _

from records.catalog import revision, search, setup
from records.guard.answers import Answer, First, Invalid
from records.guard.tokens import Arrival
from records.history import events
from records.history.events import Act
from records.imports import source_plans
from records.imports.files import refusal
from records.jobs import jobs
from records.jobs.jobs import Work
from records.models import Event, Job, Source
from records.sheets.reader import Table
from records.values.content import fingerprint

ALL = "sources"  # An import's subject: one runs at a time.


class Overtaken(Invalid):
    def __init__(self) -> None:
        super().__init__({"": _("The sources changed meanwhile. Check the preview again.")})


def submit(
    arrival: Arrival, upload_id: str, tables: dict[str, Table], chosen: Mapping[str, str], *, version: str
) -> tuple[Answer, str]:
    """Import what a preview showed, by the sheet and columns chosen for it. Also says what that does."""
    summary = ""

    def prepare() -> Work:
        nonlocal summary
        plan, work = _prepare(*source_plans.choose(tables, chosen), Act(arrival.actor, arrival.now))
        if work.items and version != plan.version:
            raise Overtaken
        summary = plan.summary()
        return work

    answer = jobs.once(
        arrival, fingerprint("import sources", upload_id, {**chosen, "version": version}), prepare
    )
    return answer, summary if isinstance(answer, First) else ""


def apply(
    table: Table,
    columns: dict[str, int],
    act: Act,
    *,
    strict: Collection[str] = (),
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> source_plans.Plan:
    """All of it or none, with no preview. An import that is under way, or was killed, is finished first."""
    while True:
        if earlier := jobs.running(WRITE, ALL):
            jobs.finish(WRITE, earlier)
        try:
            plan, work = _prepare(table, columns, act, strict)
            if work.items:
                jobs.run(work, lambda job: progress(job.done, job.total))
        except (jobs.Busy, Overtaken):
            continue
        return plan


def _prepare(
    table: Table, columns: dict[str, int], act: Act, strict: Collection[str] = ()
) -> tuple[source_plans.Plan, Work]:
    read_at = revision.current()
    if jobs.running(WRITE, ALL):
        raise jobs.Busy
    plan = source_plans.plan(table, columns, strict)
    if wrong := plan.rows["wrong"]:
        text = _("Row %(row)s: %(problem)s Wrong rows: %(count)s. Nothing was imported.")
        raise refusal(text % {"row": wrong[0].number, "problem": wrong[0].problem, "count": len(wrong)})
    items = [_item(row) for row in plan.to_write]

    def decide() -> None:
        if items:
            revision.lock()
            if revision.current() != read_at:
                raise Overtaken
            revision.changed("source", f"Imported sources: {plan.summary()}", act)

    return plan, Work(WRITE, items, act, subject=ALL, decide=decide)


def _item(row: source_plans.Row) -> dict[str, Any]:
    """Only what the row changes, so that it undoes no edit made while the import runs."""
    names = (
        [name for name, _old, _new in row.changes]
        if row.before
        else [*source_plans.BASICS, *row.details, "origin"]
    )
    return {name: getattr(row.source, name) for name in ("code", *names)}


def _write(job: Job, items: list[dict[str, Any]]) -> None:
    revision.lock()
    known = Source.objects.in_bulk([item["code"] for item in items], field_name="code")
    sources = [known.get(item["code"]) or Source() for item in items]
    act, news = jobs.act_of(job), []
    for source, item in zip(sources, items, strict=True):
        # Money goes to an account, so each change to one has a line of its own in the activity log.
        if source.pk and "account" in item:
            for change in setup.assign(source, {"account": item["account"]}):
                news.append(events.of_setup("source", f"{source}: {change}, by an import", act))
        for name, value in item.items():
            setattr(source, name, value)
        source.active &= not source.merged_into_id
        search.index(source).pk = None  # The code finds the row to update.
    Source.objects.bulk_create(
        sources,
        update_conflicts=True,
        unique_fields=["code"],
        update_fields=[*source_plans.COLUMNS[1:], "search_text"],
    )
    Event.objects.bulk_create(news)


WRITE = jobs.Kind(Job.Kind.IMPORT_SOURCES, _write, size=500)
