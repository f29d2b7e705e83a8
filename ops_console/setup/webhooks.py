from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from accounts.access import Request
from ops_console.setup import forms
from records.db import keyset
from records.history.events import Act
from records.models import Delivery, Endpoint
from records.outbox import deliveries, endpoints
from records.web import actions, pages
from records.web.actions import Attempted


@forms.view
def index(request: Request) -> HttpResponse:
    def apply(act: Act) -> HttpResponse:
        added = endpoints.add_endpoint(
            actions.text(request, "url"), secret=actions.text(request, "secret"), act=act
        )
        return show(Attempted(), made=added.secret)

    def show(attempted: Attempted, made: str = "") -> HttpResponse:
        context = {
            "endpoints": [(endpoint, *deliveries.backlog(endpoint)) for endpoint in Endpoint.objects.all()],
            "secret": endpoints.new_webhook_secret(),
            "made": made,
        }
        return attempted.render(request, "setup/webhooks.html", context | ({"typed": None} if made else {}))

    return forms.handle(request, apply, show)


@forms.view
def detail(request: Request, id: int) -> HttpResponse:
    endpoint = get_object_or_404(Endpoint, id=id)

    def apply(act: Act) -> HttpResponse:
        match request.POST.get("do", "").split():
            case ["on" | "off" as state]:
                endpoints.switch(endpoint, active=state == "on", act=act)
            case ["resend", "failed"]:
                endpoints.resend(endpoint, Delivery.objects.filter(state=Delivery.State.FAILED), act)
            case ["resend", delivery]:
                endpoints.resend(endpoint, Delivery.objects.filter(id=actions.number(delivery)), act)
            case ["remove"]:
                endpoints.remove(endpoint, act)
                return pages.see_other(request, reverse("setup-webhooks"))
        return pages.see_other(request, request.get_full_path())

    def show(attempted: Attempted) -> HttpResponse:
        rows = endpoint.deliveries.select_related("event").prefetch_related("tries")
        if request.GET.get("undone"):
            rows = rows.exclude(state=Delivery.State.DONE)
        waiting, oldest, failed = deliveries.backlog(endpoint)
        context = {"endpoint": endpoint, "waiting": waiting, "oldest": oldest, "failed": failed}
        context["page"] = keyset.page(rows, ["-id"], request.GET)
        return attempted.render(request, "setup/webhook.html", context)

    if request.POST.get("do") == "test":
        return actions.handle(request, lambda: endpoints.send_test(actions.arrival(request), endpoint), show)
    return forms.handle(request, apply, show)
