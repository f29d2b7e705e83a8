"""Importing a file of rounds: all of it or none."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import User
from records.catalog import revision
from records.guard.answers import Answer, Invalid
from records.guard.tokens import Arrival
from records.history.events import Act
from records.imports import round_plans
from records.imports.files import refusal
from records.imports.round_plans import Plan
from records.jobs import jobs
from records.jobs.jobs import Work
from records.models import Job, Round, Source, Type
from records.rounds import editions
from records.sheets.reader import Table
from records.values.content import fingerprint

ALL = "rounds"  # An import's subject: one runs at a time.


class Overtaken(Invalid):
    def __init__(self) -> None:
        super().__init__({"": _("The rounds or their sources changed meanwhile. Check the preview again.")})


class Wrong(Invalid):
    def __init__(self, plan: Plan) -> None:
        self.problems = plan.said_problems()
        rows = len(dict(plan.problems))
        text = _("%(first)s Wrong rows: %(count)s. Nothing was imported.")
        super().__init__(refusal(text % {"first": self.problems[0], "count": rows}).errors)


def submit(
    arrival: Arrival,
    upload_id: str,
    tables: dict[str, Table],
    chosen: Mapping[str, str],
    *,
    version: str,
    usual_type: str = "",
) -> Answer:
    """Import what a preview showed."""

    def prepare() -> Work:
        plan, work = _prepare(
            *round_plans.choose(tables, chosen), Act(arrival.actor, arrival.now), usual_type
        )
        if plan.items and plan.version != version:
            raise Overtaken
        return work

    sent = fingerprint("import rounds", upload_id, {**chosen, "version": version})
    return jobs.once(arrival, sent, prepare)


def apply(table: Table, columns: dict[str, int], act: Act, progress: Callable[[Job], object]) -> Plan:
    """With no preview. An import that is under way, or was killed, is finished first."""
    while True:
        if unfinished := jobs.running(WRITE, ALL):
            jobs.finish(WRITE, unfinished)
        try:
            plan, work = _prepare(table, columns, act)
            if plan.items:
                jobs.run(work, progress)
            return plan
        except (jobs.Busy, Overtaken):
            pass


def _prepare(table: Table, columns: dict[str, int], act: Act, usual_type: str = "") -> tuple[Plan, Work]:
    read_at = revision.current()
    if editions.is_being_imported():
        raise jobs.Busy
    plan = round_plans.plan(table, columns, usual_type)
    if plan.problems:
        raise Wrong(plan)

    def decide() -> None:
        revision.lock()
        if plan.items and revision.current() != read_at:
            raise Overtaken

    return plan, Work(WRITE, plan.items, act, subject=ALL, decide=decide)


def _write(job: Job, items: list[dict[str, Any]]) -> None:
    """No round is edited while this runs, so each is still as it was read."""
    act = replace(jobs.act_of(job), now=timezone.now())  # Finished on a later day, it leaves those before.
    for item in items:
        sources = Source.objects.in_bulk([id for id, _usual in item["stops"]])
        weekdays, opens, closes = item["hours"]
        draft = editions.Draft(
            item["name"],
            User.objects.get(id=item["collector"]),
            Type.objects.get(id=item["type"]),
            weekdays,
            opens,
            closes,
            tuple((sources[id], usual) for id, usual in item["stops"]),
        )
        editions.save(Round.objects.filter(id=item["id"]).first(), draft, act)


WRITE = jobs.Kind(Job.Kind.IMPORT_ROUNDS, _write, size=2)  # A round may have 500 stops.
