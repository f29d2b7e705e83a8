from collections.abc import Iterator
from datetime import date
from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.db.models.functions import TruncDate
from django.forms import BaseForm
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only
from accounts.models import User
from ops_console import downloads, field_columns, filters
from ops_console.views.lists import filtered, numbered
from records.db import transactions
from records.models import Dispute, Phone, Record, Source
from records.phones import contact
from records.reports import exports, own_values, statements, total_exports, totals
from records.values import kinds, times
from records.web import comparisons, share


def _grouped(filter: filters.Totals, by: str) -> Iterator[tuple[Any, totals.Total]]:
    """Each total with its source, collector, day or choice. A generator, so an export sums in its turn."""
    records = filtered(filter)
    if by in filter.choices:
        found = totals.with_averages(records.annotate(pick=own_values.stored(*filter.choices[by])), "pick")
        yield from ((total.group, total) for total in sorted(found, key=lambda total: _as_offered(total, by)))
        return
    if by == "day":
        found = totals.with_averages(records.annotate(day=TruncDate("collected_at")), by)
        rows = [(total.group, total) for total in found]
    else:
        found = totals.with_averages(records, by)
        groups = Source.objects.only("code", "name") if by == "source" else User.objects.all()
        named = groups.in_bulk({total.group for total in found})
        rows = [(named[total.group], total) for total in found]
    yield from sorted(rows, key=lambda row: (row[1].type.name, row[1].type.id, str(row[0]), row[1].group))


def _as_offered(total: totals.Total, name: str) -> tuple[str, int, int]:
    """Choices come in their field's order, and then the records that have none."""
    kind = {field.name: field.kind for field in total.type.fields}.get(name)
    choices = kind.choices if isinstance(kind, kinds.Choice) else []
    place = choices.index(total.group) if total.group in choices else len(choices)
    return total.type.name, total.type.id, place


@require_safe
@operators_only
def index(request: Request) -> HttpResponseBase:
    filter = filters.Totals(filters.this_month_unless_given(request.GET), Record.objects.all())
    by = (filter.is_valid() and filter.form.cleaned_data["by"]) or "source"
    if "export" in request.GET:
        return downloads.download(request, total_exports.totals(by, _grouped(filter, by)), filter.form)
    # The database does these sums, so it takes more records to make them slow.
    return share.heavy_beyond(10 * share.LIGHT, filtered(filter), partial(_totals, filter, by))(request)


def _totals(filter: filters.Totals, by: str, request: Request) -> HttpResponse:
    rows = list(_grouped(filter, by))
    sums, page = totals.combined(total for _, total in rows), numbered(request, rows)
    columns = field_columns.of_totals(sums)
    disputes = Dispute.objects.open().in_full()
    disputes = disputes.bearing_on(**filter.lookups()) if filter.is_valid() else disputes.none()
    context = {
        "filter": filter.form,
        "by": by,
        "period": urlencode({name: filter.data[name] for name in ("since", "until")}),
        "fields": filter,
        "choice": filter.choices[by][0] if by in filter.choices else None,
        "numbered": page,
        "columns": columns,
        "rows": [(group, total, field_columns.averages(total, columns)) for group, total in page],
        "totals": sums,
        "disputes": disputes.order_by("opened_at")[:5],
        "dispute_count": disputes.count(),
        "phones": _phones_in_doubt(filter.form.cleaned_data),
    }
    return render(request, "ops/totals.html", context)


@require_safe
@operators_only
def statement(request: Request, id: int) -> HttpResponseBase:
    source = get_object_or_404(Source, id=id)
    period = filters.Period(filters.this_month_unless_given(request.GET), Record.objects.none()).form
    if not period.is_valid():
        if "export" in request.GET:
            return downloads.refusal(period)
        return render(request, "ops/statement.html", {"source": source, "filter": period})
    days = period.cleaned_data["since"], period.cleaned_data["until"]
    if "export" in request.GET:
        return downloads.download(
            request, exports.statement(source, *days, uncounted="uncounted" in request.GET)
        )
    its = source.records.filter(collected_at__range=(times.start_of(days[0]), times.end_of(days[1])))
    return share.heavy_beyond(share.LIGHT, its, partial(_statement, source, period, days))(request)


def _statement(source: Source, period: BaseForm, days: tuple[date, date], request: Request) -> HttpResponse:
    with transactions.snapshot():
        found = statements.of(source, *days)
        page = numbered(request, found.places)
        lines = list(statements.lines(list(page)))
    context = {
        "source": source,
        "filter": period,
        "statement": found,
        "numbered": page,
        "rows": [
            (line, field_columns.filled(line.record), comparisons.history(line.history)[1:]) for line in lines
        ],
        "any_fields": any(line.record.extra for line in lines),
        "totals": found.totals,
        "phones": _phones_in_doubt(period.cleaned_data),
    }
    return render(request, "ops/statement.html", context)


def _phones_in_doubt(chosen: dict[str, Any]) -> list[Phone]:
    until = times.end_of(chosen["until"]) if chosen.get("until") else None
    return contact.in_doubt(now=timezone.now(), until=until, collector=chosen.get("collector"))
