from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from records.models import Type


@login_not_required
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        Type.objects.exists()
    except Error:
        return HttpResponse("no database\n", "text/plain", status=503)
    return HttpResponse("ok\n", "text/plain")
