"""A collector's day."""

from datetime import date, timedelta

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_safe

from accounts.access import Request
from records.db import keyset
from records.models import Dispute, Handover, Record, Token
from records.reports import outstanding, totals
from records.values import times
from records.web import collect
from records.web.refill import keeps_typing

DECISIONS_SHOWN = timedelta(days=14)
MOST_BESIDE = 100  # In each list beside the day's own. A decision in bulk can touch thousands.


@require_safe
def home(request: Request) -> HttpResponse:
    return redirect("ops" if request.user.sees_everything else "record-new")


@keeps_typing
@require_http_methods(["GET", "HEAD", "POST"])
def records(request: Request) -> HttpResponse:
    return collect.submit(request) if request.method == "POST" else _day(request)


def _day(request: Request) -> HttpResponse:
    today = timezone.localdate()
    try:
        day = date.fromisoformat(request.GET.get("day") or today.isoformat())
        before, after = day - timedelta(days=1), day + timedelta(days=1)
        on_day = {"collected_at__gte": times.start_of(day), "collected_at__lt": times.end_of(day)}
    except (ValueError, OverflowError):
        raise Http404 from None
    own = Record.objects.filter(collector=request.user).in_full()
    latest = Token.objects.filter(user=request.user).order_by("-id").values("record")[:200]
    # Shown so that nobody misses a backdated entry and types it again.
    backdated = own.filter(id__in=latest, received_at__gte=times.start_of(today), imported=None)
    backdated = backdated.exclude(**on_day).order_by("-received_at") if day == today else own.none()
    disputes = Dispute.objects.holding().filter(collector=request.user).in_full()
    recently = timezone.now() - DECISIONS_SHOWN
    changed = own.filter(changed_at__gte=recently).exclude(**on_day).order_by("-changed_at")
    decided = disputes.filter(state="decided", decided_at__gte=recently).order_by("-decided_at")
    page = keyset.page(own.filter(**on_day), ["-collected_at", "-id"], request.GET, size=200)
    held = disputes.open().order_by("-opened_at")[:MOST_BESIDE]
    decided, changed = decided[:MOST_BESIDE], changed[:MOST_BESIDE]
    # Each collection is listed once: a record stands for the dispute that made or changed it.
    listed = {*page.rows, *backdated, *changed}
    context = {
        "day": day,
        "is_today": day == today,
        "before": before,
        "after": after if day < today else None,
        "page": page,
        "totals": totals.by_type(own.filter(**on_day)),
        "backdated": backdated,
        "held": held,
        "decided": [dispute for dispute in decided if dispute.result not in listed],
        "changed": [record for record in changed if record not in backdated],
        "hands_over": Handover.objects.filter(collector=request.user).exists(),
        "debts": outstanding.debts(request.user),
        "cut": MOST_BESIDE in (len(held), len(decided), len(changed)),
    }
    return render(request, "records/day.html", context)
