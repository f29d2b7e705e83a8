"""A field added to the list needs no other code, whatever its kind."""

import pytest
from django.utils import timezone

from records.catalog.lookup import Known
from records.ledger import readings
from records.models import Source, Type
from records.values import content, fields, kinds
from records.values.content import Content
from tests.helpers import MILK

KNOWN = Known({"milk": Type(code="milk", unit="L", decimals=2)}, {"00417": Source(code="00417")})


@pytest.mark.parametrize(
    ("kind", "typed", "stored"),
    [
        (kinds.Line(9), "A1", "A1"),
        (kinds.Quantity(), "3,90", "3.9"),
        (kinds.Time(), "2025-03-30T09:40", "2025-03-30T09:40:00+03:00"),
    ],
)
def test_an_optional_field_may_be_blank_and_old_content_and_events_lack_it(request, kind, typed, stored):
    def values(**more):
        return readings.read(Content.of(MILK | more), now=timezone.now(), known=KNOWN).values()

    old_print, old_event = Content.of(MILK).fingerprint(), fields.store(values())
    for listed, added in [
        (fields.FIELDS, fields.Field("added", kind, "Extra", "")),
        (fields.NAMES, "added"),
        (content.SENT, "added"),
    ]:
        listed.append(added)
        request.addfinalizer(listed.pop)
    blank, filled = values(), values(added=typed)
    assert (fields.store(blank)["added"], fields.editable(blank)["added"]) == ("", "")
    assert (fields.load(old_event)["added"], Content.of(MILK).fingerprint()) == (blank["added"], old_print)
    assert (fields.store(filled)["added"], fields.load(fields.store(filled))["added"]) == (
        stored,
        filled["added"],
    )
    assert values(**fields.editable(filled))["added"] == filled["added"]
