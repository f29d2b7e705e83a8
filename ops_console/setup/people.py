from datetime import datetime
from typing import Any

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
from ops_console.views import lists
from records.guard.answers import Answer, First
from records.history.events import Act
from records.imports.history import newcomers
from records.site import links, pasted_people, people
from records.site.people_forms import PeopleForm, PersonForm
from records.values import keys, locales, times
from records.web import actions
from records.web.actions import Attempted


@pages.view
def index(request: Request) -> HttpResponse:
    preview: dict[str, Any] = {}

    def act() -> Answer:
        answer = people.add_list(actions.arrival(request), request.POST)
        if isinstance(answer, people.Unchecked):
            preview["lines"] = answer.lines
            preview["reading"] = "" if answer.errors else pasted_people.version(answer.lines)
        return answer

    def enable() -> Answer:
        return newcomers.enable(actions.arrival(request), _ticked(request))

    def show(attempted: Attempted) -> HttpResponse:
        page = lists.people(request)
        waiting = newcomers.waiting().filter(id__in=[person.id for person in page])
        context = {
            "numbered": page,
            "waiting": set(waiting),
            "seed": keys.new(),
            "card_language": _card_language(""),
        }
        form = PeopleForm(pages.typed(request, "people"))
        return pages.render(request, attempted, "setup/people.html", form, context | preview)

    if "enable" in request.POST:
        return actions.handle(request, enable, show, done=_("Enabled. Tick them to make their QR sign-ins."))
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
        person.refresh_from_db()
        form = PersonForm(pages.typed(request, "role"), person)
        return pages.render_edit(
            request, attempted, "setup/person.html", form, {"person": person, "seed": keys.new()}
        )

    return actions.handle(request, act, show, done=_("Saved."))


@require_POST
@admins_only
def codes(request: Request) -> HttpResponse:
    seed = request.POST.get("seed", "")
    chosen = User.objects.filter(id__in=_ticked(request) if keys.is_token(seed) else [])
    site = settings.SITE_URL or request.build_absolute_uri("/").rstrip("/")
    cards = []
    for card in links.for_phones(chosen, seed=seed, act=Act(request.user, timezone.now())):
        address = site + reverse("link", args=[card.secret])
        image = segno.make(address, error="m").svg_data_uri(light="#fff")
        language = card.person.language or _card_language(request.POST.get("language", ""))
        cards.append((card, address, image, language, _moment_in(language, card.expires_at)))
    context = {"cards": cards, "disabled": chosen.filter(is_active=False), "reachable": settings.SITE_URL}
    return render(request, "setup/codes.html", context)


def _ticked(request: Request) -> set[int]:
    return set(map(actions.number, request.POST.getlist("rows")))


def _card_language(chosen: str) -> str:
    """For a collector who has no language of their own yet: the one chosen, or else the site's."""
    wanted = [chosen, settings.SITE_LOCALE.partition("_")[0]]
    return next((code for code in wanted if code in dict(settings.LANGUAGES)), settings.LANGUAGE_CODE)


def _moment_in(language: str, when: datetime) -> str:
    """The card's reader is not the page's."""
    before = locales.own_language.set(language)
    try:
        return times.moment(when)
    finally:
        locales.own_language.reset(before)
