from collections.abc import Callable

from django.db import transaction
from django.utils.translation import gettext as _

from records import batches, catalog
from records.events import Act
from records.importing import planning
from records.importing.sheets import Table, refusal
from records.models import Source
from records.outcomes import Stale


@transaction.atomic
def apply(
    table: Table,
    columns: dict[str, int],
    act: Act,
    *,
    version: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> planning.Plan:
    """All of it or none. With a `version`, only if it would still do what that preview showed."""
    catalog.lock()
    plan = planning.plan(table, columns)
    if wrong := plan.rows["wrong"]:
        text = _("Row %(row)s: %(problem)s Wrong rows: %(count)s. Nothing was imported.")
        raise refusal(text % {"row": wrong[0].number, "problem": wrong[0].problem, "count": len(wrong)})
    if not (writes := plan.writes):
        return plan
    if version not in (None, plan.version):
        raise Stale
    for source in writes:
        source.pk = None  # The code finds the row to update.
    for start in range(0, len(writes), batches.SIZE):
        Source.objects.bulk_create(
            writes[start : start + batches.SIZE],
            update_conflicts=True,
            unique_fields=["code"],
            update_fields=["name", "area", "active", "search_text"],
        )
        progress(min(start + batches.SIZE, len(writes)), len(writes))
    catalog.changed("source", f"Imported sources: {plan.summary()}", act)
    return plan
