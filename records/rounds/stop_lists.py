"""A round's stops, from what was typed on its page: some moved, some removed and some added."""

import re
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from records.catalog import search
from records.catalog.setup import Typed
from records.models import Source, Type
from records.rounds.editions import MOST_STOPS
from records.rounds.outlines import PLACE, USUAL, Outline, source_ids
from records.values import quantities
from records.values.problems import Unreadable
from records.values.text import tidy

ADD, REMOVE = "add_", "remove_"  # Tick boxes. Each is followed by a source's id.
MOST_PROBLEMS = 10


def ticked(typed: Typed) -> list[Source]:
    """Those that were chosen from a search, in the order of the page."""
    ids = source_ids(typed, ADD)
    found = Source.objects.filter(active=True).in_bulk(ids[:MOST_STOPS])
    return [found[id] for id in ids if id in found]


def too_many() -> str:
    return _("A round has at most %(most)s stops. Divide it.") % {"most": MOST_STOPS}


class StopList:
    """Reads one page's stops. It notes all that is wrong in `errors`, by field."""

    def __init__(self, typed: Typed, shown: Outline, type: Type | None) -> None:
        self.typed, self.shown, self.type = typed, shown, type
        self.errors: dict[str, str] = {}

    def read(self, asked: dict[str, Any]) -> tuple[tuple[Source, int | None], ...]:
        """`asked` is the round's form, as far as it is valid."""
        stops = list(self._kept().items())
        kept = {source for source, _usual in stops}
        added = dict.fromkeys([*ticked(self.typed), *self._area(asked.get("area", ""))], None)
        new = added | self._pasted(asked.get("codes", ""))
        at = min((asked.get("at") or MOST_STOPS + 1) - 1, len(stops))
        stops[at:at] = [(source, usual) for source, usual in new.items() if source not in kept]
        if len(stops) > MOST_STOPS:
            self.errors[""] = too_many()
        fill = self._usual("fill", asked.get("fill", ""))
        return tuple((source, new.get(source) or usual or fill) for source, usual in stops)

    def _kept(self) -> dict[Source, int | None]:
        """Each stop whose position was changed goes there. The rest keep their order around them."""
        ids = source_ids(self.shown)[:MOST_STOPS]
        found = Source.objects.select_related("merged_into").in_bulk(ids)
        order, moves, usuals = [], [], {}
        for source in (found[id] for id in ids if id in found and f"{REMOVE}{id}" not in self.typed):
            place, usual = f"{PLACE}{source.id}", f"{USUAL}{source.id}"
            usuals[source] = self._usual(usual, self._text(usual), f"{source}: ")
            if (wanted := self._text(place)) in ("", self.shown.get(place)):
                order.append(source)
            elif wanted.isdecimal() and len(wanted) < 10:
                moves.append((max(int(wanted) - 1, 0), source))
            else:
                self.errors[place] = f"{source}: " + _("Type its position as a whole number.")
        free = 0  # Several that ask for one position follow each other from it.
        for index, source in sorted(moves, key=lambda move: move[0]):
            free = max(index, free)
            order.insert(free, source)
            free += 1
        return {source.merged_into or source: usuals[source] for source in order}

    def _area(self, area: str) -> list[Source]:
        if not area:
            return []
        return list(Source.objects.filter(active=True, area=area).order_by("code")[: MOST_STOPS + 1])

    def _pasted(self, text: str) -> dict[Source, int | None]:
        found, problems = {}, list[str]()
        for count, (code, source, usual) in enumerate(_entries(text)):
            if count == MOST_STOPS or len(problems) == MOST_PROBLEMS:
                problems.append("…" if problems else too_many())
                break
            if not source:
                problems.append(_("No one source has the code or name %(text)s.") % {"text": code[:60]})
            elif not source.active:
                problems.append(_("%(source)s is retired.") % {"source": source})
            else:
                found[source] = self._usual("codes", usual, f"{source}: ")
        if problems:
            self.errors["codes"] = " ".join(problems)
        return found

    def _text(self, name: str) -> str:
        return tidy(self.typed.get(name, self.shown.get(name, "")))

    def _usual(self, name: str, text: str, whose: str = "") -> int | None:
        if not text or not self.type:
            return None
        try:
            return quantities.read(text, self.type.decimals) or None
        except Unreadable as error:
            self.errors[name] = f"{whose}{error}"
            return None


def _entries(text: str) -> Iterator[tuple[str, Source | None, str]]:
    """Each code or name, its source, and any usual amount. A line may also hold several codes."""
    for line in filter(None, map(str.strip, text.splitlines())):
        code, _tab, usual = (part.strip() for part in line.partition("\t"))
        source = search.named(code)
        if source or usual:
            yield code, source, usual
            continue
        parts = re.split("[,;]", line) if re.search("[,;]", line) else line.split()
        if not re.search("[,;0-9]", line):  # A name that is nobody's, whose words are no codes.
            parts = [line]
        for part in filter(None, map(str.strip, parts)):
            yield part, search.named(part), ""
