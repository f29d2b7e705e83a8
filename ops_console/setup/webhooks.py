from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from accounts.access import Request
from ops_console.setup import forms
from records import integrations, outbox, paging
from records.events import Act
from records.models import Delivery, Endpoint
from records.web import acting, pages
from records.web.acting import Attempted


@forms.view
def index(request: Request) -> HttpResponse:
    def apply(act: Act) -> HttpResponse:
        added = integrations.add_endpoint(
            acting.text(request, "url"), secret=acting.text(request, "secret"), act=act
        )
        return show(Attempted(), made=added.secret)

    def show(attempted: Attempted, made: str = "") -> HttpResponse:
        context = {
            "endpoints": [(endpoint, *outbox.backlog(endpoint)) for endpoint in Endpoint.objects.all()],
            "secret": integrations.new_webhook_secret(),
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
                integrations.switch(endpoint, active=state == "on", act=act)
            case ["resend", "failed"]:
                integrations.resend(endpoint, Delivery.objects.filter(state=Delivery.State.FAILED), act)
            case ["resend", delivery]:
                integrations.resend(endpoint, Delivery.objects.filter(id=acting.number(delivery)), act)
            case ["remove"]:
                integrations.remove(endpoint, act)
                return pages.see_other(request, reverse("setup-webhooks"))
        return pages.see_other(request, request.get_full_path())

    def show(attempted: Attempted) -> HttpResponse:
        deliveries = endpoint.deliveries.select_related("event").prefetch_related("tries")
        if request.GET.get("undone"):
            deliveries = deliveries.exclude(state=Delivery.State.DONE)
        waiting, oldest, failed = outbox.backlog(endpoint)
        context = {"endpoint": endpoint, "waiting": waiting, "oldest": oldest, "failed": failed}
        context["page"] = paging.page(deliveries, ["-id"], request.GET)
        return attempted.render(request, "setup/webhook.html", context)

    if request.POST.get("do") == "test":
        return acting.handle(request, lambda: integrations.send_test(acting.arrival(request), endpoint), show)
    return forms.handle(request, apply, show)
