import html
import re

from ops_console.views import cards
from records.models import Source


def test_more_cards_than_a_print_job_are_listed_as_jobs_that_have_each_once(olive, monkeypatch):
    monkeypatch.setattr(cards, "IN_A_PRINT_JOB", 2)
    listed = olive.get("/ops/cards/").text
    assert "<article>" not in listed
    jobs = [html.unescape(query) for query in re.findall(r'href="(\?page=\d+)"', listed)]
    printed = [re.findall('<b class="code">(.*?)</b>', olive.get(f"/ops/cards/{job}").text) for job in jobs]
    codes = list(Source.objects.filter(active=True).order_by("area", "code").values_list("code", flat=True))
    assert printed == [codes[:2], codes[2:]]
