from collections.abc import Iterator
from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from accounts.access import Request, operators_only
from ops_console.rounds import shown
from ops_console.setup import import_forms
from ops_console.setup.imports import ROWS_SHOWN, Previewed, take_file
from records.guard.answers import Answer
from records.imports import round_import, round_plans, round_rows
from records.web import actions, pages, share


@pages.takes_a_file
@require_http_methods(["GET", "HEAD", "POST"])
@operators_only
def upload(request: Request) -> HttpResponseBase:
    limits = {"rows": round_rows.LIMITS.rows, "rounds": round_rows.MOST_ROUNDS}
    return take_file(request, "rounds/upload.html", "ops-rounds-import", limits)


@actions.form_view
@operators_only
@share.heavy
def preview(request: Request, id: str) -> HttpResponse:
    file = Previewed(request, id, round_plans.LAYOUT, round_plans.LAYOUT.signs, round_rows.LIMITS)
    asked = import_forms.TypeForm(request.GET.dict())
    usual_type = asked.given("usual_type")

    def act() -> Answer:
        arrival = actions.arrival(request, target=reverse("ops-rounds"))
        version = actions.text(request, "version")
        return round_import.submit(
            arrival, file.upload.id, file.tables, file.chosen, version=version, usual_type=usual_type
        )

    def describe() -> Iterator[dict[str, Any]]:
        table, columns = round_plans.choose(file.tables, file.chosen)
        yield import_forms.how_read(table, columns)
        plan = round_plans.plan(table, columns, usual_type)
        news_first = sorted(plan.entries, key=lambda entry: entry.kind == "unchanged")[:ROWS_SHOWN]
        yield {
            "plan": plan,
            "needs_type": asked.has_a_choice and not usual_type and "type" not in columns,
            "wrong": len(dict(plan.problems)),
            "problems": plan.problems[:ROWS_SHOWN],
            "entries": [(entry, shown.days(entry.draft), shown.times(entry.draft)) for entry in news_first],
        }

    return actions.handle(
        request,
        act,
        lambda attempted: file.render(
            attempted, "rounds/import.html", describe(), asked if asked.has_a_choice else None
        ),
        done=_("Imported. A change holds from today, or from tomorrow where today's round is over."),
    )
