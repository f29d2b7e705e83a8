from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from accounts.access import Request, operators_only


@require_safe
@operators_only
def under_way(request: Request) -> HttpResponse:
    """Asked for again and again by a page that was opened while a long action ran."""
    return render(request, "ops/_under_way.html", {"watched": True})
