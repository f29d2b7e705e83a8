"""The console's figures, dates and labels read as a person expects."""

import re
from datetime import date, timedelta

import pytest
from django.template.loader import render_to_string
from django.utils import timezone

from ops_console import chart
from records.models import Dispute
from records.reports import months
from records.templatetags.display import age
from tests.helpers import GRADE, entry, give_fields, milliseconds
from tests.pay import close, collect, dairy
from tests.records.ledger.test_bulk_decisions import preview
from tests.records.reports.pages import read, words


@pytest.mark.parametrize(
    ("days", "last"), [(["04-02"], 30), (["03-02", "04-02"], 31), (["02-02"], 28), (["04-02", "05-02"], 31)]
)
def test_a_chart_ends_with_the_longest_month_that_it_draws(amina, days, last):
    for day in days:
        collect(amina, day, "10")
    month = months.Month.of(date.fromisoformat(f"2026-{days[-1]}"))
    [trend] = months.trends(month, now=timezone.now())
    context = {"chart": chart.comparison(month, trend), "trend": trend, "type": trend.type}
    drawn = render_to_string("ops/_trend.html", context)
    assert words(drawn).endswith(f" {last}") and f'viewBox="0 0 {last} 100"' in drawn


def test_the_time_is_unfolded_where_the_phones_clock_was_wrong(amina, olive):
    amina.sync(entry(saved_at=milliseconds(days=-400)), clock=milliseconds(days=-400))
    wrong_clock = Dispute.objects.get()
    amina.sync(entry({"source": "nobody"}, number=2))
    other = Dispute.objects.exclude(id=wrong_clock.id).get()
    for dispute, unfolded in ((wrong_clock, " open"), (other, "")):
        page = olive.get(f"/ops/disputes/{dispute.id}/").text
        assert re.findall(r'<details class="more"( open)?>\s*<summary>Slip number', page) == [unfolded]


def test_a_time_that_the_server_estimated_is_not_passed_off_as_sent(amina, olive):
    amina.sync(entry(clock_went_back=True))
    estimated = Dispute.objects.get()
    amina.sync(entry({"collected_at": "2026-03-01T06:00"}, number=2, clock_went_back=True))
    stated = Dispute.objects.exclude(id=estimated.id).get()
    assert "As sent, with an estimated time" in olive.get(f"/ops/disputes/{estimated.id}/").text
    assert "estimate" not in olive.get(f"/ops/disputes/{stated.id}/").text
    assert "clock was wrong: 1." in words(preview(olive, "record").text)
    assert "clock was wrong" not in preview(olive, "discard").text


def test_totals_offer_all_of_last_month(amina, olive):
    last = timezone.localdate().replace(day=1) - timedelta(days=1)
    amina.record(quantity="77", collected_at=f"{last}T06:00")
    page = olive.get("/ops/totals/?by=area").text
    address = re.search(rf'href="([^"]*)">\s*All of {last:%B}', page)[1].replace("&amp;", "&")
    assert address == f"?by=area&since={last.replace(day=1)}&until={last}"
    assert "Limuru Milk 1 77 L" in read(olive, f"/ops/totals/{address}")


def test_the_maps_counts_have_their_thousands_grouped(rf):
    context = {"spread": {"strays": 2505}}
    assert "2,505 records lie far" in render_to_string("ops/_map.html", context, rf.get("/"))


def test_activity_gives_a_periods_days_as_other_pages_do(amina, olive):
    dairy()
    collect(amina, "03-02", "10")
    close("03-31")
    assert "Mar 1, 2026 – Mar 31, 2026" in read(olive, "/ops/activity/")


def test_a_choice_named_like_another_grouping_says_whose_it_is(olive):
    give_fields("milk", ("zone", "area", *GRADE[2:]), GRADE, ("can", "Can", *GRADE[2:]))
    give_fields("gold", ("purity", "Grade", *GRADE[2:]))
    offered = dict(re.findall('<option value="(area|x_.*?)">(.*?)<', olive.get("/ops/totals/").text))
    assert offered == {
        "area": "Area",
        "x_zone": "area (Milk)",
        "x_grade": "Grade (Milk)",
        "x_purity": "Grade (Gold)",
        "x_can": "Can",
    }


@pytest.mark.parametrize(("seconds", "said"), [(5, "less than a minute"), (3700, "1\xa0hour")])
def test_an_age_is_never_0_minutes(seconds, said):
    assert age(timezone.now() - timedelta(seconds=seconds)) == said
