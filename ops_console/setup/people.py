import segno
from django.conf import settings
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.access import Request, admins_only
from accounts.models import User
from ops_console.setup import pages
from records.guard.answers import Answer, First
from records.history.events import Act
from records.site import links, people
from records.site.people_forms import PeopleForm, PersonForm
from records.values import keys
from records.web import actions
from records.web.actions import Attempted


@pages.view
def index(request: Request) -> HttpResponse:
    def act() -> Answer:
        return people.add_list(actions.arrival(request), request.POST)

    def show(attempted: Attempted) -> HttpResponse:
        context = {"people": User.objects.order_by("-is_active", "username"), "seed": keys.new()}
        return pages.render(
            request, attempted, "setup/people.html", PeopleForm(pages.typed(request)), context
        )

    return actions.handle(request, act, show, done=_("Added."))


@pages.view
def detail(request: Request, id: int) -> HttpResponse:
    person = get_object_or_404(User, id=id)

    def act() -> Answer:
        answer = people.change(actions.arrival(request), person, request.POST)
        if person == request.user and isinstance(answer, First):  # Everywhere but here.
            request.user.refresh_from_db()
            update_session_auth_hash(request, request.user)
        return answer

    def show(attempted: Attempted) -> HttpResponse:
        form = PersonForm(pages.typed(request, "role"), person)
        return pages.render(
            request, attempted, "setup/person.html", form, {"person": person, "seed": keys.new()}
        )

    return actions.handle(request, act, show, done=_("Saved."))


@require_POST
@admins_only
def codes(request: Request) -> HttpResponse:
    seed = request.POST.get("seed", "")
    chosen = User.objects.filter(
        id__in=map(actions.number, request.POST.getlist("rows")) if keys.is_token(seed) else []
    )
    site = settings.SITE_URL or request.build_absolute_uri("/").rstrip("/")
    cards = []
    for person, secret, expires in links.for_phones(chosen, seed=seed, act=Act(request.user, timezone.now())):
        address = site + reverse("link", args=[secret])
        cards.append((person, address, segno.make(address, error="m").svg_data_uri(light="#fff"), expires))
    return render(request, "setup/codes.html", {"cards": cards, "reachable": settings.SITE_URL})
