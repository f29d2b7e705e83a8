import tempfile
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.access import Request, admins_only
from ops_console.setup import forms
from records.guard.answers import Invalid
from records.history.events import Act
from records.site import backups, preferences
from records.web import actions, pages
from records.web.actions import Attempted


@forms.view
def site(request: Request) -> HttpResponse:
    def apply(act: Act) -> HttpResponse:
        preferences.save({name: actions.text(request, name) for name in preferences.NAMES}, act)
        return forms.done(request, request.path, _("Saved. It takes effect in a few seconds."))

    def show(attempted: Attempted) -> HttpResponse:
        context = {
            "values": request.POST or preferences.current(),
            "fixed": preferences.fixed(),
            "zones": sorted(preferences.zones()),
            "now": timezone.now(),
            "address": settings.SITE_URL,
            "last_backup": backups.last_made(),
        }
        return attempted.render(request, "setup/site.html", context)

    return forms.handle(request, apply, show)


@require_POST
@admins_only
def backup(request: Request) -> HttpResponseBase:
    now = timezone.now()
    ending = "dump" if connection.vendor == "postgresql" else "sqlite3"
    name = f"counterfoil-{timezone.localtime(now):%Y-%m-%d-%H%M}.{ending}"
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as scratch:
        try:
            backups.back_up(Path(scratch, name), Act(request.user, now))
        except Invalid as invalid:
            return pages.notice(request, 503, _("No backup was made"), str(invalid))
        return FileResponse(
            Path(scratch, name).open("rb"), as_attachment=True
        )  # It stays readable once unlinked.
