from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from accounts.access import Request
from ops_console.setup import pages
from ops_console.views import lists
from records.db import keyset
from records.guard.answers import Answer
from records.models import Delivery, Endpoint
from records.outbox import deliveries, endpoints
from records.web import actions
from records.web.actions import Attempted


@pages.view
def index(request: Request) -> HttpResponse:
    def add(secret: str) -> Answer:
        return endpoints.submit(actions.arrival(request), request.POST, secret=secret)

    def show(attempted: Attempted, made: str = "") -> HttpResponse:
        form = endpoints.EndpointForm(None if made else pages.typed(request))
        page = lists.numbered(request, Endpoint.objects.order_by("id"), keyset.PAGE)
        context = {
            "numbered": page,
            "endpoints": [(endpoint, *deliveries.backlog(endpoint)) for endpoint in page],
            "secret": endpoints.new_webhook_secret(),
            "made": made,
        }
        return pages.render(request, attempted, "setup/webhooks.html", form, context)

    return pages.make_secret(request, add, show)


@pages.view
def detail(request: Request, id: int) -> HttpResponse:
    def act() -> Answer:
        button = actions.text(request, "do")
        here = f"{request.path}?undone=1" if request.GET.get("undone") else request.path
        target = reverse("setup-webhooks") if button == "remove" else here
        return endpoints.press(
            actions.arrival(request, target=target), id, button, seen=actions.text(request, "version")
        )

    def show(attempted: Attempted) -> HttpResponse:
        endpoint = get_object_or_404(Endpoint, id=id)
        rows = endpoint.deliveries.select_related("event").prefetch_related("tries")
        if request.GET.get("undone"):
            rows = rows.exclude(state=Delivery.State.DONE)
        waiting, oldest, failed = deliveries.backlog(endpoint)
        context = {
            "endpoint": endpoint,
            "waiting": waiting,
            "oldest": oldest,
            "failed": failed,
            "version": endpoints.version(endpoint),
            "page": keyset.page(rows, ["-id"], request.GET),
        }
        return pages.render_plain(request, attempted, "setup/webhook.html", context)

    return actions.handle(request, act, show)
