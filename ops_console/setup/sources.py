from contextlib import suppress

from django.db import OperationalError
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Request
from ops_console import downloads
from ops_console.setup import pages
from ops_console.setup.forms import MergeForm
from records.catalog import edits, search
from records.catalog.forms import SourceForm
from records.db import keyset
from records.guard.answers import Answer, First
from records.ledger import lookalikes, merges
from records.models import Dispute, Source
from records.reports import exports
from records.site import source_links
from records.values.text import storable
from records.web import actions
from records.web.actions import Attempted


def _save(request: Request, id: int | None) -> Answer:
    answer = edits.submit_source(actions.arrival(request, target=reverse("setup-sources")), id, request.POST)
    if isinstance(answer, First) and request.POST.get("shared"):
        with suppress(OperationalError):  # The worker closes whatever this leaves.
            lookalikes.close_shared(now=timezone.now())
    return answer


def _saved(request: Request) -> str:
    return _("Saved %(source)s.") % {"source": actions.text(request, "name")}


@pages.view
def index(request: Request) -> HttpResponseBase:
    found = search.matching(request.GET.get("q", ""))
    if "export" in request.GET:
        return downloads.download(request, exports.sources(found))

    def show(attempted: Attempted) -> HttpResponse:
        form = SourceForm(pages.typed(request), Source())
        page = keyset.page(found.select_related("merged_into"), ["code"], request.GET)
        return pages.render(request, attempted, "setup/sources.html", form, {"page": page})

    return actions.handle(request, lambda: _save(request, None), show, done=_saved(request))


@pages.view
def detail(request: Request, id: int) -> HttpResponse:
    source = get_object_or_404(Source, id=id)
    code = actions.text(request, "into") or request.GET.get("into", "").strip()
    others = [each for each in search.by_code(code) if each != source] if code else []
    into = others[0] if len(others) == 1 and not source.merged_into_id else None

    def merge() -> Answer:
        target = reverse("setup-source", args=[(into or source).id])
        return merges.merge(actions.arrival(request, target=target), source, request.POST, into_code=code)

    def replace_link() -> Answer:
        return source_links.replace(actions.arrival(request), source, seen=actions.text(request, "link"))

    def show(attempted: Attempted) -> HttpResponse:
        source.refresh_from_db()
        merging = MergeForm({"into": into.code if into else storable(code)})
        merging.show({"into": _("No other source has this code.")} if code else {})
        context = {"source": source, "records": source.records.count(), "into": into, "merging": merging}
        context["lookalikes"] = Dispute.objects.flags().open().filter(source=source).count()
        context["link"] = {
            "path": source_links.paths([source])[0],
            "generation": str(source_links.generation(source)),
            "public": source_links.is_public(),
        }
        form = SourceForm(pages.typed(request, "name"), source)
        return pages.render_edit(request, attempted, "setup/source.html", form, context)

    if "link" in request.POST:
        return actions.handle(request, replace_link, show, done=_("The link is replaced. Print a new card."))
    if "into" in request.POST:
        return actions.handle(request, merge, show, done=_("Merged."))
    return actions.handle(request, lambda: _save(request, id), show, done=_saved(request))
