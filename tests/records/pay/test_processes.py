"""A closing that is killed, and one that a restore loses."""

import sys

import pytest

from tests.helpers import rows_of
from tools.site import eventually

pytestmark = pytest.mark.process
MARCH = ["close_period", "--through", "2026-03-31", "--since", "2026-03-01"]

# The real command, killed inside its second part.
KILLED = f"""
import os, signal, django
django.setup()
from django.core.management import call_command
from records.pay import closings
write = closings.WRITE.do
def dying(job, items):
    write(job, items)
    if job.done:
        os.kill(os.getpid(), signal.SIGKILL)
vars(closings.WRITE).update(size=2, do=dying)
call_command(*{MARCH}, "--reason", "month end")
"""


@pytest.fixture
def site(new_site):
    site = new_site(COUNTERFOIL_CURRENCY="KES")
    site.furnish(["amina"])
    site.run("set_rate", "milk", "50", "--from", "2026-03-01")
    bring_in(site, *(f"0000{n % 3 + 1},{n + 1},2026-03-1{n}" for n in range(6)))
    return site


def bring_in(site, *rows):
    lines = "".join(f"amina,milk,{row}\n" for row in rows)
    (site.home / "past.csv").write_text(f"collector,type,source,quantity,collected_at\n{lines}")
    site.run("import_records", "past.csv")


def march(site):
    return rows_of(site.run("export_pay", "--through", "2026-03-31"))


@pytest.mark.parametrize("finisher", ["command", "worker"])
def test_a_closing_that_is_killed_midway_is_finished_whole(site, finisher):
    assert site.spawn([sys.executable, "-c", KILLED]).wait(120) == -9
    assert site.query("SELECT count(*) FROM records_periodline") == [(2,)]
    if finisher == "worker":
        site.spawn([*site.command, "worker"])
        eventually(lambda: site.query("SELECT 1 FROM records_event WHERE type = 'period.closed'"))
    else:
        assert "already closed: 6 records" in site.run(*MARCH)

    assert [row["to_pay"] for row in march(site)] == ["250.00", "350.00", "450.00"]
    site.run("verify")


@pytest.mark.parametrize("machine", ["the same", "a new one"])
def test_a_period_closed_again_after_a_restore_warns_and_has_the_same_payment_ids(site, new_site, machine):
    site.run("backup", copy := site.home / "copy")
    site.run(*MARCH, "--reason", "month end")
    first = march(site)
    if machine == "a new one":
        site = new_site(COUNTERFOIL_CURRENCY="KES")
    site.run("restore", copy, "--no-input")
    site.query("UPDATE records_source SET account = code")

    unexplained = site.attempt(*MARCH)
    assert unexplained.returncode == 1 and "restore" in unexplained.stderr
    if machine == "the same":
        shorter = site.attempt(
            "close_period", "--through", "2026-03-20", "--since", "2026-03-01", "--reason", "r"
        )
        assert "Close those same days again" in shorter.stderr
        assert site.query("SELECT count(*) FROM records_event WHERE type = 'period.lost'") == [(1,)]
    site.run(*MARCH, "--reason", "paid already")
    assert [row["payment"] for row in march(site)] == [row["payment"] for row in first]
    assert "restore" in site.attempt("export_pay", "--through", "2026-03-31").stderr
