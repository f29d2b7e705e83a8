"""Records that arrived long after their date. They are few, so a usual save adds nothing to their index."""

from typing import Any

from django.db.models import BooleanField, Func, Q

LATE_DAYS = 7  # The index record_late is made with it, so another figure needs a new index.


class ArrivedLate(Func):
    """The days are part of its text, since a database uses a partial index only for the very same words."""

    template = f"(%(expressions)s > interval '{LATE_DAYS} days')"
    arg_joiner = " - "
    output_field = BooleanField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra_context: Any) -> Any:
        template = f"(julianday(%(expressions)s) > {LATE_DAYS})"
        return self.as_sql(compiler, connection, template=template, arg_joiner=") - julianday(")


LATE = Q(ArrivedLate("received_at", "collected_at"), imported=None)
