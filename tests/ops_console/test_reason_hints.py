"""Whoever types a reason is told who reads it."""

from records.models import Dispute
from tests.pay import collect


def test_the_source_is_named_among_those_who_read_a_reason(amina, olive):
    record = collect(amina, "03-05", "10")
    amina.send(amina.request(record, quantity="12"))
    for address in (
        f"/ops/records/{record.id}/correct/",
        f"/ops/records/selected/?action=void&rows={record.id}.{record.version}",
        f"/ops/disputes/{Dispute.objects.get().id}/",
    ):
        assert "The collector and the source can read it" in olive.get(address).text
