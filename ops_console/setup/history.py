"""Past collections from a spreadsheet: the list of imports, a file's preview, and one import."""

import functools
import io
from collections import Counter
from collections.abc import Iterable, Mapping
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
from records.guard.answers import Answer, Invalid
from records.imports import columns, files
from records.imports.history import previews, rows, runs, voids
from records.imports.history.previews import Preview
from records.ledger import two_people
from records.models import Import, Type, Upload
from records.sheets import reader, workbook
from records.sheets.reader import Table
from records.values.text import storable
from records.web import actions, share
from records.web import pages as web
from records.web.actions import Attempted


@web.takes_a_file
@require_http_methods(["GET", "HEAD", "POST"])
@admins_only
def index(request: Request) -> HttpResponseBase:
    page, types = (
        keyset.page(Import.objects.select_related("made_by"), ["-id"], request.GET),
        Type.objects.in_bulk(),
    )
    context = {
        "page": page,
        "imports": [(each, _sums(each, types)) for each in page.rows],
    }
    return imports.take_file(request, "setup/history.html", "setup-history-preview", context)


def _sums(made: Import, types: Mapping[int, Type]) -> list[tuple[Type, int, int]]:
    return [(types[type], count, quantity) for type, count, quantity in made.sums]


@pages.view
@share.heavy
def preview(request: Request, id: str) -> HttpResponse:
    """All that is chosen is in the address."""
    stored, layout = get_object_or_404(Upload, id=storable(id)), rows.layout()
    chosen, asked = (
        import_forms.chosen(layout, request.GET.dict()),
        import_forms.OptionsForm(request.GET.dict()),
    )
    options = asked.options()

    @functools.cache
    def read() -> dict[str, Table]:
        header, encoding = actions.number(chosen["header"]), chosen.get("encoding", "")
        watch = functools.partial(share.watched, request)
        return files.spool(io.BytesIO(stored.data), layout.signs, header, encoding, reader.USUAL, watch)

    def plan() -> Preview:
        table, found = columns.choose(layout, read(), chosen)
        return previews.of(
            table, found, options, now=timezone.now(), progress=lambda *_: share.check(request)
        )

    def act() -> Answer:
        arrival = actions.arrival(request, target=reverse("setup-history"))
        digest = runs.digest_of(stored.id, *columns.choose(layout, read(), chosen), options)
        return runs.submit(arrival, stored.name, digest, plan, version=actions.text(request, "version"))

    def show(attempted: Attempted) -> HttpResponse:
        context: dict[str, Any] = {"upload": stored, "options": asked}
        tables = {}
        try:
            tables = read()
            context |= import_forms.how_read(*columns.choose(layout, tables, chosen))
            context |= _described(plan(), asked)
        except Invalid as invalid:
            context["undecided"] = asked.reworded(str(invalid))
        is_text = not bytes(stored.data[:4]).startswith(workbook.SIGNATURES)
        form = import_forms.ReadingForm(layout, tables, chosen, is_text=is_text)
        return pages.render(request, attempted, "setup/history_preview.html", form, context)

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
    return sorted(
        (row, asked.reworded(text), counts[text] - 1) for text, row in first.items()
    ), counts.total()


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
            "writing": voids.is_being_written(made),
            "refusal": two_people.refusal(request.user, request.user.id) if own else "",
        }
        return attempted.render(request, "setup/history_import.html", context)

    return actions.handle(request, act, show)
