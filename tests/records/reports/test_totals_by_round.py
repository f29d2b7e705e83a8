"""By round the sums are not the database's, so they are held against those that are."""

from dataclasses import replace
from datetime import UTC, datetime

from records.models import Record, Source
from records.reports import groupings, totals
from tests.helpers import FAT, give_fields
from tests.records.reports.pages import MARCH, rows
from tests.rounds import give_round


def test_a_round_has_the_sums_and_averages_of_its_live_records_over_several_months(amina, olive):
    give_fields("milk", FAT)
    round = give_round(amina, ["00417"], window=(300, 600), now=datetime(2025, 1, 1, tzinfo=UTC))
    for day, quantity, fat in (("02-01", "10", "3.5"), ("03-03", "30", "4.1"), ("04-30", "7", "")):
        amina.record(quantity=quantity, collected_at=f"2025-{day}T06:00", x_fat=fat)
    olive.send(olive.selection("void", amina.record(collected_at="2025-03-04T06:00", x_fat="9")))
    [total] = groupings.FIXED["round"].totals(Record.objects.all())
    assert (total.count, total.quantity, total.averages[0].value) == (3, 47_000, 3950)
    assert total == replace(totals.with_averages(Record.objects.all())[0], group=round)


def test_a_collector_who_has_rounds_lacks_only_their_own_stops(amina, brian, olive):
    give_round(amina, ["00418"], now=datetime(2025, 1, 1, tzinfo=UTC))

    def lacking(collector):
        return [row[0] for row in rows(olive, f"/ops/totals/?{MARCH}&nothing=on&collector={collector}")]

    assert lacking("amina") == ["José Njoroge (00418)"]
    assert len(lacking("brian")) == Source.objects.filter(active=True).count()
