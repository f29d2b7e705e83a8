import tempfile
from decimal import Decimal
from pathlib import Path

from babel.numbers import format_decimal
from django.conf import settings
from django.db import connection
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.access import Request, admins_only
from ops_console.setup import pages
from records.guard.answers import Answer, Invalid
from records.history.events import Act
from records.site import backups, preferences
from records.web import actions
from records.web.actions import Attempted
from records.web.pages import notice


@pages.view
def site(request: Request) -> HttpResponse:
    def act() -> Answer:
        return preferences.submit(actions.arrival(request), request.POST)

    def show(attempted: Attempted) -> HttpResponse:
        form = preferences.SiteForm(pages.typed(request), initial=preferences.current())
        context = {"now": timezone.now(), "address": settings.SITE_URL, "last_backup": backups.last_made()}
        context["example"] = format_decimal(Decimal("1250.5"), locale=settings.SITE_LOCALE)
        return pages.render_edit(request, attempted, "setup/site.html", form, context)

    return actions.handle(request, act, show, done=_("Saved. It takes effect in a few seconds."))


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
            return notice(request, 503, _("No backup was made"), str(invalid))
        # An open file stays readable once it is unlinked.
        return FileResponse(Path(scratch, name).open("rb"), as_attachment=True)
