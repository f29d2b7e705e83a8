"""The console's searches and filters. Every one is in the address, so a view can be shared."""

from functools import cached_property
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

import django_filters as filters
from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Upper
from django.utils import timezone
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _
from django_filters.fields import ModelChoiceField

from accounts.models import User
from ops_console.drill_filters import Narrowed
from ops_console.filter_parts import (
    Area,
    FilterForm,
    FilterSet,
    Since,
    Until,
    choice,
    of_type,
    read_elsewhere,
    search_box,
)
from records.catalog import search
from records.models import Dispute, Import, Record, Source, Token
from records.reports import totals
from records.rounds.stops import FEW_SOURCES
from records.values import keys

MOST_OFFERED = 1500


def too_many_to_offer() -> bool:
    return User.objects.all()[MOST_OFFERED:].exists()


class PersonSelect(forms.Select):
    """With more people than a page can offer, the username is typed."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        if too_many_to_offer():
            return forms.TextInput({"placeholder": _("Username")}).render(name, value, attrs, renderer)
        return super().render(name, value, attrs, renderer)


class PersonField(ModelChoiceField):
    widget = PersonSelect

    def label_from_instance(self, person: User) -> str:
        return person.label


class Person(filters.ModelChoiceFilter):
    field_class = PersonField


def person(field_name: str, label: Any = None) -> filters.Filter:
    people = User.objects.all()
    return Person(
        field_name,
        label=label or _("Collector"),
        queryset=people,
        to_field_name="username",
        empty_label=_("All"),
    )


def key_or_receipt(text: str) -> Q:
    # A receipt derives from its key, so one index finds both.
    return Q(receipt=keys.receipt_as_heard(text)) | Q(receipt__in=keys.receipts(text), key=text)


def records_under(text: str) -> list[UUID]:
    """What a key or a receipt was spent on, and the record that its held content may have become."""
    tokens = Token.objects.filter(key_or_receipt(text)).select_related("user")
    return [token.record_id or keys.record_id(token.user, token.key) for token in tokens]


class Tokens(FilterSet):
    q = search_box(_("Key or receipt"))
    owner = person("user", _("Owner"))
    state = choice("state", _("State"), [*Token.State.choices, ("expired", _("Expired"))], method="in_state")

    def search(self, rows: QuerySet, name: str, text: str) -> QuerySet:
        return rows.filter(key_or_receipt(text))

    def in_state(self, rows: QuerySet, name: str, state: str) -> QuerySet:
        if state == Token.State.SPENT:
            return rows.filter(state=state)
        lookup = "expires_at__lte" if state == "expired" else "expires_at__gt"
        return rows.filter(state=Token.State.OPEN, **{lookup: timezone.now()})


class RecordsForm(FilterForm):
    def clean(self) -> None:
        super().clean()
        if self.cleaned_data.get("round"):
            self.limit_days(92, _("A round's records are listed for up to %(days)s days. Choose fewer."))


class Records(Narrowed):
    q = search_box(_("Receipt, key, slip or source"))
    collector = person("collector")
    type = of_type()
    status = choice("status", _("Status"), Record.Status.choices)
    since = Since("collected_at")
    until = Until("collected_at")
    within = Area(label=_("Place"))
    imported = filters.ModelChoiceFilter(
        label=_("Import"), queryset=Import.objects.all(), widget=forms.HiddenInput
    )

    class Meta:
        form = RecordsForm

    def search(self, rows: QuerySet, name: str, text: str) -> QuerySet:
        return rows.filter(self._sought)

    @cached_property
    def _sought(self) -> Q:
        # Looked up one by one, because a database scans the table for an OR across them.
        text = self.form.cleaned_data["q"]
        by_slip = (
            Record.objects.exclude(reference="")
            .alias(slip=Upper("reference"))
            .filter(slip=Upper(Value(text)))
        )
        named = Record.objects.filter(id__in=records_under(text)).values_list("id", flat=True)
        if ids := [*named, *by_slip.values_list("id", flat=True)[:500]]:
            return Q(id__in=ids) | Q(source__in=search.by_code(text))
        return Q(source__in=coded) if (coded := search.by_code(text)) else _from_any(search.matching(text))

    def tally(self) -> totals.Tally | None:
        """The count and the sums of what it finds."""
        if not self.is_valid():
            return None
        among, chosen = self.queryset, self.form.cleaned_data
        for name in ("q", "collector", "since", "until", "imported", "from_source"):  # Each has an index.
            among = self.filters[name].filter(among, chosen[name])
        scattered = (chosen["q"] or chosen["collector"]) and not (chosen["since"] or chosen["imported"])
        return totals.tally(self.qs, among=among, scattered=bool(scattered))


def _from_any(sources: QuerySet[Source]) -> Q:
    """A few sources' records are fetched and sorted. For many, it is quicker to go back in time."""
    ids = list(sources.order_by().values_list("id", flat=True)[: FEW_SOURCES + 1])
    return Q(source__in=ids) if len(ids) <= FEW_SOURCES else Q(Exists(sources.filter(id=OuterRef("source"))))


class Disputes(FilterSet):
    q = search_box(_("Key or receipt"))
    state = filters.ChoiceFilter(
        label=_("State"),
        choices=[("decided", _("Decided")), ("all", _("All"))],
        empty_label=_("Open"),
        method=read_elsewhere,
    )
    kind = choice("kind", _("Kind"), Dispute.Kind.choices)
    collector = person("collector")
    type = of_type()
    source = filters.CharFilter(label=_("Source code"), method="from_source")
    since = Since("opened_at")
    until = Until("opened_at")

    def kept(self) -> str:
        """For a link that keeps the filter, and drops the page, whose rows may be decided by then."""
        chosen = {name: text for name, text in self.data.items() if text and name in self.filters}
        return f"?{urlencode(chosen)}" if chosen else ""

    def from_source(self, rows: QuerySet, name: str, code: str) -> QuerySet:
        return rows.filter(source__in=search.by_code(code))

    def search(self, rows: QuerySet, name: str, text: str) -> QuerySet:
        return rows.filter(key_or_receipt(text) | Q(record__in=records_under(text)))

    def filter_queryset(self, rows: QuerySet) -> QuerySet:
        """The queue shows what is open, unless asked for more or searched."""
        chosen = self.form.cleaned_data
        state = chosen.get("state") or ("all" if chosen.get("q") else Dispute.State.OPEN)
        found: QuerySet = super().filter_queryset(rows)
        return found if state == "all" else found.filter(state=state)


class Handovers(FilterSet):
    collector = person("collector")
    type = of_type()
    since = Since("signed_at")
    until = Until("signed_at")


class Activity(FilterSet):
    person = person("actor", _("Person"))
    about = choice(
        "type",
        _("About"),
        [
            ("record", _("Records")),
            ("dispute", _("Disputes")),
            ("handover", _("Handovers")),
            ("setup", _("Set-up")),
        ],
        lookup_expr="startswith",
    )
    since = Since("at")
    until = Until("at")
