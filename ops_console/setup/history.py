"""Past collections from a spreadsheet: the list of imports, a file's preview, and one import."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from accounts.access import Request, admins_only
from ops_console.setup import import_forms, imports, pages
from records.db import keyset
from records.guard.answers import Answer
from records.imports import columns
from records.imports.history import previews, rows, runs, voids
from records.imports.history.previews import Preview
from records.ledger import two_people
from records.models import Import, Type
from records.sheets.reader import Table
from records.web import actions, share
from records.web import pages as web
from records.web.actions import Attempted


@web.takes_a_file
@require_http_methods(["GET", "HEAD", "POST"])
@admins_only
def index(request: Request) -> HttpResponseBase:
    page = keyset.page(Import.objects.select_related("made_by"), ["-id"], request.GET)
    types = Type.objects.in_bulk()
    context = {"page": page, "imports": [(each, _sums(each, types)) for each in page.rows]}
    return imports.take_file(request, "setup/history.html", "setup-history-preview", context)


def _sums(made: Import, types: Mapping[int, Type]) -> list[tuple[Type, int, int]]:
    return [(types[type], count, quantity) for type, count, quantity in made.sums]


@pages.view
@share.heavy
def preview(request: Request, id: str) -> HttpResponse:
    """All that is chosen is in the address."""
    layout, asked = rows.layout(), import_forms.OptionsForm(request.GET.dict())
    file, options = imports.Previewed(request, id, layout, layout.signs), asked.options()

    def choose() -> tuple[Table, dict[str, int]]:
        return columns.choose(layout, file.tables, file.chosen)

    def plan() -> Preview:
        return previews.of(*choose(), options, now=timezone.now(), progress=lambda *_: share.check(request))

    def act() -> Answer:
        arrival = actions.arrival(request, target=reverse("setup-history"))
        digest = runs.digest_of(file.upload.id, *choose(), options)
        return runs.submit(arrival, file.upload.name, digest, plan, version=actions.text(request, "version"))

    def describe() -> Iterator[dict[str, Any]]:
        yield import_forms.how_read(*choose())
        yield _described(plan(), asked)

    def show(attempted: Attempted) -> HttpResponse:
        return file.render(attempted, "setup/history_preview.html", describe(), asked)

    return actions.handle(request, act, show)


def _described(plan: Preview, asked: import_forms.OptionsForm) -> dict[str, Any]:
    titles = {
        "new": _("New"),
        "known": _("Here already"),
        "edited": _("Edited"),
        "repeated": _("Repeated"),
        "wrong": _("Wrong"),
        "skipped": _("Left out"),
    }
    noted = ("wrong", "edited", "repeated", "skipped")
    return {
        "plan": plan,
        "figures": [(titles[kind], plan.counts[kind]) for kind in previews.KINDS],
        "objections": [asked.reworded(text) for text in plan.objections],
        "groups": [
            (kind, titles[kind], plan.counts[kind], *_by_cause(plan.notes[kind], asked))
            for kind in noted
            if plan.counts[kind]
        ],
    }


def _by_cause(
    notes: Iterable[previews.Note], asked: import_forms.OptionsForm
) -> tuple[list[tuple[int, str, int]], int]:
    """Each cause's first row, its text and how many more rows have it; and how many rows those cover."""
    first: dict[str, int] = {}
    counts: Counter[str] = Counter()
    for number, text in notes:
        if text in first or len(first) < imports.ROWS_SHOWN:
            first.setdefault(text, number)
            counts[text] += 1
    causes = sorted((row, asked.reworded(text), counts[text] - 1) for text, row in first.items())
    return causes, counts.total()


@pages.view
def detail(request: Request, id: int) -> HttpResponse:
    found = Import.objects.select_related("made_by", "voided_by")
    get_object_or_404(found, id=id)

    def act() -> Answer:
        reason, seen = actions.text(request, "reason"), actions.number(request.POST.get("live"))
        return voids.void(actions.arrival(request), id, reason=reason, seen=seen)

    def show(attempted: Attempted) -> HttpResponse:
        made = found.get(id=id)
        own = voids.live_records(made).filter(collector=request.user).exists()
        context = {
            "import": made,
            "sums": _sums(made, Type.objects.in_bulk()),
            "live": voids.live_records(made).count(),
            "held": made.disputes.open().count(),
            "held_of_others": voids.undecided(made).exclude(imported=made).count(),
            "writing": voids.is_being_written(made),
            "refusal": two_people.refusal(request.user, request.user.id) if own else "",
        }
        return pages.render_plain(request, attempted, "setup/history_import.html", context)

    return actions.handle(request, act, show)
