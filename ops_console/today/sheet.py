"""Typing a collector's paper sheet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import ngettext

from accounts.access import Request, operators_only
from ops_console.today import grid
from ops_console.today.forms import SheetForm
from records.rounds import sheet_rows, sheets
from records.rounds.sheet_rows import Fate, Row
from records.rounds.sheets import Sheet
from records.values import quantities, times
from records.web import actions, pages

BLANKS_AFTER_A_ROUND, BLANKS_ALONE = 5, 25


@pages.takes_a_file  # 500 full rows can be more than other forms may send.
@actions.form_view
@operators_only
def enter(request: Request) -> HttpResponse:
    form = SheetForm(request.GET or None, initial={"day": timezone.localdate()})
    if not form.is_valid():
        return render(request, "today/choose.html", {"form": form}, status=422 if request.POST else 200)
    sheet = form.sheet
    if request.method != "POST":
        return _show(request, sheet, [])
    rows = grid.typed_rows(request.POST.dict())
    arrival = replace(actions.arrival(request), user=sheet.collector, on_behalf_by=request.user)
    shown_at = times.read(request.POST.get("shown_at", "")) or arrival.now
    sheet_rows.send(sheet, rows, arrival, shown_at=shown_at)
    _tell(request, Counter(row.fate for row in rows))
    returned = [row for row in rows if row.fate == Fate.RETURNED]
    response = _show(request, sheet, returned) if returned else pages.see_other(request, _address(sheet))
    response["Counterfoil-Sheet"] = "answered"  # The page's script may then forget its draft of these rows.
    return response


def _address(sheet: Sheet) -> str:
    """It names everything, so that a round lent or edited meanwhile does not change whose rows they are."""
    query = {"day": sheet.day.isoformat(), "collector": sheet.collector.id, "type": sheet.type.id}
    return reverse("ops-sheet", query=({"round": sheet.when.round.id} if sheet.when else {}) | query)


def _tell(request: Request, fates: Counter[Fate]) -> None:
    if n := fates[Fate.RECORDED]:
        messages.success(
            request, ngettext("%(n)s row was recorded.", "%(n)s rows were recorded.", n) % {"n": n}
        )
    if n := fates[Fate.THERE_ALREADY]:
        text = ngettext(
            "%(n)s row had arrived before, and was not recorded again.",
            "%(n)s rows had arrived before, and were not recorded again.",
            n,
        )
        messages.success(request, text % {"n": n})
    if n := fates[Fate.HELD]:
        text = ngettext(
            "%(n)s row is under review: it differs from what was sent before, or its slip number is in use.",
            "%(n)s rows are under review: they differ from what was sent before, or their slip numbers are "
            "in use.",
            n,
        )
        messages.warning(request, text % {"n": n})


def _show(request: Request, sheet: Sheet, returned: Sequence[Row]) -> HttpResponse:
    now = timezone.now()
    lines, fields = sheets.lines(sheet, now=now), grid.columns(sheet.type, returned)
    context = {
        "sheet": sheet,
        "unplanned": sheet.when and not sheet.when.edition.falls_on(sheet.day),
        "address": _address(sheet),
        "shown_at": now.isoformat(),
        "columns": fields,
        "rows": grid.shown(lines, returned, fields, BLANKS_AFTER_A_ROUND if sheet.when else BLANKS_ALONE),
        "returned": returned,
        "recorded": sum(line.quantity for line in lines),
        "decimal_mark": quantities.decimal_mark(),
        "sample": quantities.shown(1_234_567_000),
    }
    return render(request, "today/sheet.html", context, status=422 if returned else 200)
