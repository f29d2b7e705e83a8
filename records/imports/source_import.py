from collections.abc import Callable, Mapping

from django.db import transaction
from django.utils.translation import gettext as _

from records.catalog import revision, setup
from records.db import keyset
from records.guard.answers import Answer, First, Invalid
from records.guard.tokens import Arrival
from records.history.events import Act
from records.imports import source_plans
from records.imports.files import refusal
from records.models import Source
from records.sheets.reader import Table
from records.values.content import fingerprint


def submit(
    arrival: Arrival, upload_id: str, tables: dict[str, Table], chosen: Mapping[str, str], *, version: str
) -> tuple[Answer, str]:
    """Import what a preview showed, by the sheet and columns chosen for it. Also says what that did."""
    summary = ""

    def import_it(act: Act) -> None:
        nonlocal summary
        summary = apply(*source_plans.choose(tables, chosen), act, version=version).summary()

    sent = fingerprint("import sources", upload_id, {**chosen, "version": version})
    answer = setup.guarded(arrival, sent, import_it)
    return answer, summary if isinstance(answer, First) else ""


@transaction.atomic
def apply(
    table: Table,
    columns: dict[str, int],
    act: Act,
    *,
    version: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> source_plans.Plan:
    """All of it or none. With a `version`, only if it would still do what that preview showed."""
    revision.lock()
    plan = source_plans.plan(table, columns)
    if wrong := plan.rows["wrong"]:
        text = _("Row %(row)s: %(problem)s Wrong rows: %(count)s. Nothing was imported.")
        raise refusal(text % {"row": wrong[0].number, "problem": wrong[0].problem, "count": len(wrong)})
    if not (writes := plan.writes):
        return plan
    if version not in (None, plan.version):
        raise Invalid({"": _("The sources changed meanwhile. Check the preview again.")})
    for source in writes:
        source.pk = None  # The code finds the row to update.
    for start in range(0, len(writes), keyset.BATCH):
        Source.objects.bulk_create(
            writes[start : start + keyset.BATCH],
            update_conflicts=True,
            unique_fields=["code"],
            update_fields=["name", "area", "active", "search_text"],
        )
        progress(min(start + keyset.BATCH, len(writes)), len(writes))
    revision.changed("source", f"Imported sources: {plan.summary()}", act)
    return plan
