from collections.abc import Iterator
from datetime import date
from functools import partial
from typing import Any

from django.forms import BaseForm
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only
from ops_console import downloads, drills, field_columns, report_filters
from ops_console.filter_parts import this_month_unless_given
from ops_console.views.lists import numbered
from records.db import transactions
from records.models import Dispute, Phone, Record, Source
from records.phones import contact
from records.reports import exports, groupings, statements, total_exports, total_lines, totals
from records.reports.months import Month
from records.values import times
from records.web import histories, share


def _grouping(filter: report_filters.Totals) -> groupings.Grouping:
    by = filter.grouped_by
    return groupings.FIXED.get(by) or groupings.ByChoice(*filter.choices[by])


def _lines(filter: report_filters.Totals) -> Iterator[total_lines.Line]:
    """A generator, so that an export sums in its turn."""
    if not filter.is_valid():
        return
    grouping, chosen = _grouping(filter), filter.form.cleaned_data
    with transactions.snapshot():
        lines = total_lines.of(filter.qs, grouping)
        if chosen["nothing"]:
            lines = total_lines.with_nothing(lines, grouping, filter.scope(), today=timezone.localdate())
        if filter.with_last:
            lines = total_lines.with_last(lines, chosen["until"])
    yield from total_lines.in_order(lines, grouping, chosen["sort"])


@require_safe
@operators_only
def index(request: Request) -> HttpResponseBase:
    filter = report_filters.Totals(this_month_unless_given(request.GET), Record.objects.all())
    by = filter.grouped_by
    if "export" in request.GET:
        export = total_exports.totals(by, _grouping(filter), _lines(filter), with_last=filter.with_last)
        return downloads.download(request, export, filter.form)
    if not filter.is_valid():
        return render(request, "ops/totals.html", {"filter": filter.form, "fields": filter})
    # The database does the sums, so it takes more records to make them slow. Rounds are worked out here.
    most = share.LIGHT if by == "round" or filter.form.cleaned_data["round"] else 10 * share.LIGHT
    read = Record.objects.filter(**filter.lookups())
    return share.heavy_beyond(most, read, partial(_totals, filter))(request)


def _totals(filter: report_filters.Totals, request: Request) -> HttpResponse:
    lines, by = list(_lines(filter)), filter.grouped_by
    sums, page = totals.combined(line.total for line in lines if line.total), numbered(request, lines)
    columns = field_columns.of_totals(sums)
    disputes = Dispute.objects.open().in_full().bearing_on(**filter.lookups())
    context = {
        "filter": filter.form,
        "fields": filter,
        "last_month": Month.of(timezone.localdate()).before,
        "by": by,
        "label": filter.labels[by],
        "choice": by in filter.choices,
        "sort": filter.form.cleaned_data["sort"],
        "numbered": page,
        "columns": columns,
        "wide": bool(columns or filter.with_last),
        "rows": [
            (line, drills.of(line, filter), field_columns.averages(line.total, columns)) for line in page
        ],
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
    period = report_filters.Period(this_month_unless_given(request.GET), Record.objects.none()).form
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
    changes = histories.latest([line.history for line in lines])
    context = {
        "source": source,
        "filter": period,
        "statement": found,
        "numbered": page,
        "rows": [
            (line, field_columns.filled(line.record), its) for line, its in zip(lines, changes, strict=True)
        ],
        "any_fields": any(line.record.extra for line in lines),
        "totals": found.totals,
        "phones": _phones_in_doubt(period.cleaned_data),
    }
    return render(request, "ops/statement.html", context)


def _phones_in_doubt(chosen: dict[str, Any]) -> list[Phone]:
    until = times.end_of(chosen["until"]) if chosen.get("until") else None
    return contact.in_doubt(now=timezone.now(), until=until, collector=chosen.get("collector"))
