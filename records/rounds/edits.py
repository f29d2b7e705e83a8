"""Adding, changing, retiring and lending a round through the guard.

A page's version is the outline that it showed, so an edit on an old page can be told what is new.
"""

import json
from collections.abc import Callable
from datetime import datetime

from django.utils.translation import gettext as _

from records.catalog import revision, setup, versions
from records.catalog.setup import Typed
from records.catalog.versions import Change
from records.guard.answers import Answer, Invalid, Outcome, Stale
from records.guard.once import once_prepared
from records.guard.tokens import Arrival
from records.history.events import Act
from records.models import Round, Source
from records.rounds import editions, outlines
from records.rounds.editions import Draft
from records.rounds.forms import LoanForm, RoundForm
from records.rounds.outlines import Outline
from records.rounds.stop_lists import ADD, REMOVE, StopList
from records.values.content import fingerprint

NUMBER = "number"  # In an outline, the round's version.
_OF_A_STOP = (outlines.PLACE, outlines.USUAL, ADD, REMOVE)


def stored(round: Round) -> dict[str, str]:
    return outlines.of(editions.draft_of(editions.last(round))) | {NUMBER: str(round.version)}


def version_of(outline: Outline) -> str:
    return json.dumps(outline)  # Not sorted: it holds the order of the stops.


def submit(arrival: Arrival, id: int | None, typed: Typed, *, page_of: Callable[[Round], str]) -> Answer:
    """With no id, one is added. Saving a retired round brings it back."""
    shown = versions.seen(typed)

    def prepare() -> Callable[[], Outcome]:
        # Read with no lock, since each pasted name is a search. A stale page is told so before all else.
        draft = _draft(typed, shown, stored(_unchanged(id, shown)) if id else {})

        def effect() -> Outcome:
            revision.lock()
            _wait_for_imports()
            round = _unchanged(id, shown) if id else None
            return Outcome(page_of(editions.save(round, draft, Act(arrival.actor, arrival.now))))

        return effect

    sent = RoundForm.sent(typed) | {name: typed[name] for name in typed if name.startswith(_OF_A_STOP)}
    sent["version"] = typed.get("version", "")
    return once_prepared(arrival, fingerprint("round", str(id or ""), sent), prepare)


def retire(arrival: Arrival, id: int, typed: Typed) -> Answer:
    def change(act: Act) -> None:
        _wait_for_imports()
        editions.retire(_unchanged(id, versions.seen(typed)), act)

    sent = fingerprint("retire round", str(id), {"version": typed.get("version", "")})
    return setup.guarded(arrival, sent, change)


def caught_up(typed: Typed, now: Outline) -> dict[str, str]:
    """The round as it is now, with the edits that were typed over an earlier outline."""
    shown = versions.seen(typed)
    sent = dict.fromkeys(RoundForm.base_fields, "") | dict(typed.items())  # An unticked box is not sent.
    return {**now, **{name: text for name, text in sent.items() if text != shown.get(name, "")}}


def news(typed: Typed, now: Outline) -> list[Change]:
    """What changed after the page was opened, and each amount typed on it that has no stop any more."""
    shown = versions.seen(typed)
    gone = Source.objects.filter(id__in=set(outlines.source_ids(shown)) - set(outlines.source_ids(now)))
    lost = [
        Change(_("The usual amount that you typed for %(source)s") % {"source": source}, typed[name], "")
        for source in gone
        if typed.get(name := f"{outlines.USUAL}{source.id}") not in (None, "", shown.get(name))
    ]
    return outlines.changes(shown, now) + lost


def lent(round: Round, *, now: datetime) -> dict[str, str]:
    """The version of the page that lends it: who has it on which day."""
    days = {when.day.isoformat(): when.collector.username for when in editions.loans(round, now=now)}
    return days | {NUMBER: str(round.version)}


def other_loans(shown: Outline, now: Outline) -> list[Change]:
    days = sorted((shown.keys() | now.keys()) - {NUMBER})
    sides = ((day, shown.get(day, ""), now.get(day, "")) for day in days)
    return [Change(day, before, after) for day, before, after in sides if before != after]


def lend(arrival: Arrival, id: int, typed: Typed) -> Answer:
    """With `take_back`, which is a day, it is its own collector's again."""
    back = typed.get("take_back", "")

    def change(act: Act) -> None:
        form = LoanForm({"day": back} if back else typed)
        form.fields["stand_in"].required = not back
        asked, round = form.validated(), Round.objects.get(id=id)
        shown, now = versions.seen(typed), lent(round, now=act.now)
        if any(shown.get(name) != now.get(name) for name in (NUMBER, asked["day"].isoformat())):
            raise Stale
        editions.lend(round, asked["day"], asked["stand_in"], act)

    sent = LoanForm.sent(typed) | {"take_back": back, "version": typed.get("version", "")}
    return setup.guarded(arrival, fingerprint("lend round", str(id), sent), change)


def _unchanged(id: int, shown: Outline) -> Round:
    round = Round.objects.get(id=id)
    if shown.get(NUMBER) != str(round.version):
        raise Stale
    return round


def _wait_for_imports() -> None:
    """One that is decided cannot be refused any more, and would write over this edit."""
    if editions.is_being_imported():
        raise Invalid({"": _("Rounds are being imported. Send this again when that is done.")})


def _draft(typed: Typed, shown: Outline, stored: Outline) -> Draft:
    form = RoundForm(typed, stored)
    errors = {name: str(texts[0]) for name, texts in form.errors.items()}
    asked = form.cleaned_data
    reading = StopList(typed, shown, asked.get("type"))
    stops = reading.read(asked)
    if errors or reading.errors:
        raise Invalid(errors | reading.errors)
    opens, closes = asked["window"]
    return Draft(asked["name"], asked["collector"], asked["type"], asked["weekdays"], opens, closes, stops)
