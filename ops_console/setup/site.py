from datetime import datetime
from decimal import Decimal

from babel.numbers import format_decimal
from django.conf import settings
from django.http import HttpResponse, HttpResponseBase
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from accounts.access import Request, admins_only
from ops_console import downloads
from ops_console.setup import pages
from records.guard.answers import Answer, Invalid
from records.history.events import Act
from records.site import backups, daily_backups, preferences
from records.web import actions, share
from records.web.actions import Attempted
from records.web.pages import notice, see_other


@pages.view
def site(request: Request) -> HttpResponse:
    def act() -> Answer:
        return preferences.submit(actions.arrival(request), request.POST)

    def show(attempted: Attempted) -> HttpResponse:
        form = preferences.SiteForm(pages.typed(request), initial=preferences.current())
        now = timezone.now()
        context = {"now": now, "address": settings.SITE_URL, **_backups(now)}
        context["example"] = format_decimal(Decimal("1250.5"), locale=settings.SITE_LOCALE)
        return pages.render_edit(request, attempted, "setup/site.html", form, context)

    return actions.handle(request, act, show, done=_("Saved. It takes effect in a few seconds."))


def _backups(now: datetime) -> dict[str, object]:
    daily = daily_backups.state()
    return {
        "last_backup": backups.last_made(),
        "daily": daily if daily_backups.are_on() else None,
        "overdue": daily_backups.is_stale(daily, now),
        "moved": daily_backups.has_moved(daily),
        "kept": settings.BACKUPS_KEPT,
        "folder": daily_backups.folder(),
    }


@require_http_methods(["GET", "HEAD", "POST"])
@admins_only
def backup(request: Request) -> HttpResponseBase:
    if request.method != "POST":  # As after a sign-in that the button led to.
        return see_other(request, reverse("setup-site", fragment="backup"))
    try:
        return _download(request)
    except Invalid as invalid:
        why = str(invalid)
    except OSError as error:
        why = f"{error.strerror}: {settings.DATA_DIR}"
    return notice(request, 503, _("No backup was made"), why)


@share.heavy
def _download(request: Request) -> HttpResponseBase:
    now = timezone.now()
    name = f"counterfoil-{timezone.localtime(now):%Y-%m-%d-%H%M}.{backups.ending()}"
    with backups.scratch(settings.DATA_DIR) as scratch:
        backups.back_up(scratch / name, Act(request.user, now), heed=lambda: share.check(request))
        # An open file stays readable once it is unlinked.
        return downloads.attachment(request, (scratch / name).open("rb"), name, "application/octet-stream")
