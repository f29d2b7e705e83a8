"""A round as text, by the names of its form's fields. Two outlines can be compared, to say what changed."""

from collections.abc import Mapping
from difflib import SequenceMatcher

from django.utils.translation import gettext as _

from records.catalog.versions import Change
from records.models import Source
from records.rounds.editions import Draft
from records.values import hours, quantities

Outline = Mapping[str, str]
PLACE, USUAL = "position_", "usual_"  # Each is followed by a source's id.
MOST_NAMED = 8


def of(draft: Draft) -> dict[str, str]:
    outline = {
        "name": draft.name,
        "collector": draft.collector.username,
        "type": draft.type.code,
        "opens": hours.clock(draft.opens),
        "closes": hours.clock(draft.closes),
        **{day: "on" if str(n) in draft.weekdays else "" for n, day in enumerate(hours.WEEKDAYS)},
    }
    for place, (source, usual) in enumerate(draft.stops, 1):
        outline[f"{PLACE}{source.id}"] = str(place)
        outline[f"{USUAL}{source.id}"] = quantities.editable(usual) if usual else ""
    return outline


def source_ids(outline: Outline, prefix: str = PLACE) -> list[int]:
    """Those that have such a field, in order."""
    ids = (name.removeprefix(prefix) for name in outline if name.startswith(prefix))
    return [int(id) for id in ids if id.isdecimal() and len(id) < 10]


def changes(before: Outline, now: Outline) -> list[Change]:
    was, details = _details(before), _details(now)
    found = [Change(label, was[label], text) for label, text in details.items() if was[label] != text]
    old, new = source_ids(before), source_ids(now)
    kept = set(old) & set(new)
    if added := [id for id in new if id not in kept]:
        found.append(Change(_("Stops added"), "", _named(dict.fromkeys(added, ""))))
    if removed := [id for id in old if id not in kept]:
        found.append(Change(_("Stops removed"), _named(dict.fromkeys(removed, "")), ""))
    moved = _moved([id for id in old if id in kept], [id for id in new if id in kept])
    other_usual = [id for id in new if id in kept and before.get(f"{USUAL}{id}") != now[f"{USUAL}{id}"]]
    for label, prefix, ids in ((_("Position"), PLACE, moved), (_("Usual"), USUAL, other_usual)):
        if ids:
            sides = ({id: side.get(f"{prefix}{id}") or "—" for id in ids} for side in (before, now))
            found.append(Change(label, *map(_named, sides)))
    return found


def _details(outline: Outline) -> dict[str, str]:
    labels = {
        "name": _("Name"),
        "collector": _("Collector"),
        "type": _("Type"),
        "opens": _("From"),
        "closes": _("Until"),
    }
    days = " ".join(day for day in hours.WEEKDAYS if outline.get(day))
    return {label: outline.get(name, "") for name, label in labels.items()} | {_("Days"): days}


def _moved(old: list[int], new: list[int]) -> list[int]:
    """Not those that only made room for another."""
    runs = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    stayed = {id for run in runs for id in old[run.a : run.a + run.size]}
    return [id for id in new if id not in stayed]


def _named(notes: dict[int, str]) -> str:
    """The first few sources, each with its note."""
    ids = list(notes)[:MOST_NAMED]
    sources = Source.objects.in_bulk(ids)
    named = [f"{sources.get(id, '?')} {notes[id]}".rstrip() for id in ids]
    if len(notes) > len(ids):
        named.append(_("and %(count)s more") % {"count": len(notes) - len(ids)})
    return ", ".join(named)
