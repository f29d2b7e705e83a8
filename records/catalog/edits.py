"""Adding and changing types and sources. With no id, one is added."""

from django.db import transaction

from records.catalog import revision, search, setup, versions
from records.catalog.forms import SourceForm, TypeForm
from records.catalog.setup import Typed
from records.guard.answers import Answer
from records.guard.tokens import Arrival
from records.history.events import Act
from records.models import Source, Type
from records.values.content import fingerprint


def submit_type(arrival: Arrival, id: int | None, typed: Typed) -> Answer:
    sent = fingerprint("type", str(id or ""), TypeForm.sent(typed))
    return setup.guarded(arrival, sent, lambda act: save_type(id, typed, act=act))


def submit_source(arrival: Arrival, id: int | None, typed: Typed) -> Answer:
    sent = fingerprint("source", str(id or ""), SourceForm.sent(typed))
    return setup.guarded(arrival, sent, lambda act: save_source(id, typed, act=act))


@transaction.atomic
def save_type(id: int | None, typed: Typed, *, act: Act) -> Type:
    revision.lock()
    type = Type.objects.select_for_update().get(id=id) if id else Type()
    if id:
        versions.check(TypeForm(None, type), typed)
    values = TypeForm(typed, type).validated()
    if id and values["photo"] == Type.Photo.REQUIRED and type.photo != Type.Photo.REQUIRED:
        type.photo_required_at = act.now
    changes = setup.assign(type, values)
    _save(type, changes, act)
    return type


@transaction.atomic
def save_source(id: int | None, typed: Typed, *, act: Act) -> Source:
    revision.lock()
    source = Source.objects.get(id=id) if id else Source()
    if id:
        versions.check(SourceForm(None, source), typed)
    changes = setup.assign(source, SourceForm(typed, source).validated())
    _save(search.index(source), changes, act)
    return source


def _save(row: Type | Source, changes: list[str], act: Act) -> None:
    what = type(row).__name__.lower()
    summary = f"{row}: {', '.join(changes)}" if row.pk else f"Added the {what} {row}"
    if changes:
        row.save()
        revision.changed(what, summary, act)
