from collections.abc import Callable

from django.db import transaction
from django.utils.translation import gettext as _

from records.catalog import revision
from records.db import keyset
from records.guard.answers import Stale
from records.history.events import Act
from records.imports import source_plans
from records.imports.files import refusal
from records.models import Source
from records.sheets.reader import Table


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
        raise Stale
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
