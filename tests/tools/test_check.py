from contextlib import nullcontext
from types import SimpleNamespace

from tools import check, postgres


def test_a_test_that_asks_for_a_site_is_left_out_of_a_quick_run(site, request):
    assert request.node.get_closest_marker("process")


def test_a_missing_pgbouncer_is_said_and_fails_the_run_only_in_ci(monkeypatch, tmp_path):
    monkeypatch.setenv("TEST_PGBOUNCER", str(tmp_path / "absent"))
    monkeypatch.setattr(
        postgres, "cluster", lambda options: nullcontext(SimpleNamespace(programs="", url=""))
    )
    run = check.Run([])
    monkeypatch.setattr(run, "step", lambda *command, **settings: None)
    check.check_postgresql(run)
    assert run.results["tests behind PgBouncer"].startswith("NOT RUN: PgBouncer was not found")
    for ci, wrong in (("", False), ("true", True)):
        monkeypatch.setenv("CI", ci)
        assert run.report() is wrong
