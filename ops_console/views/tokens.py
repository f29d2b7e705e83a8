from django.db.models import OuterRef, Subquery, Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only
from ops_console import chart, filters
from ops_console.views.lists import listing
from records.guard import attempts
from records.models import Attempt, Token


@require_safe
@operators_only
def index(request: Request) -> HttpResponse:
    its = Attempt.objects.filter(user=OuterRef("user"), key=OuterRef("key")).values("key")
    rows = Token.objects.select_related("user").annotate(
        attempts=Subquery(its.annotate(total=Sum("times")).values("total"))
    )
    context = listing(request, filters.Tokens(request.GET, rows), ["-id"])
    if "HX-Request" not in request.headers:  # A search swaps only its results.
        work = chart.guards_work(timezone.localdate())
        days = reversed(list(zip(*(series.bars for series in work), strict=True)))
        context |= {"guards_work": work, "days": days}
    return render(request, "ops/tokens.html", context)


@require_safe
@operators_only
def detail(request: Request, id: int) -> HttpResponse:
    token = get_object_or_404(Token.objects.select_related("user"), id=id)
    return render(request, "ops/token.html", {"token": token, "timeline": attempts.timeline(token)})
