"""What docs/deployment.md tells people to run."""

import os
import subprocess
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest
import tzlocal
from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone

from counterfoil import environment
from records.models import Preference
from records.site import preferences
from records.values import regions
from tests.pooler import needs_pgbouncer, on_postgresql, pooled
from tools import programs
from tools.site import ROOT, Site


@pytest.mark.process
@on_postgresql
@pytest.mark.parametrize("through", [nullcontext, pytest.param(pooled, marks=needs_pgbouncer)])
def test_nodes_that_share_only_the_database_can_start_together(site, tmp_path_factory, through):
    with through(site.database_url) as url, ThreadPoolExecutor() as pool:
        nodes = [Site(tmp_path_factory.mktemp("node"), url) for _ in range(3)]
        list(pool.map(Site.run, nodes, ["verify", "migrate", "verify"]))
    assert site.query("SELECT name FROM django_migrations GROUP BY app, name HAVING count(*) > 1") == []


@pytest.mark.skipif(not programs.CADDY.find(), reason=programs.CADDY.advice())
def test_caddy_takes_the_caddyfile_as_it_is_and_offers_no_http_3():
    adapted = subprocess.check_output(
        [programs.CADDY.require(), "adapt", "--config", ROOT / "deploy/Caddyfile"],
        env=os.environ | {"COUNTERFOIL_URL": "https://milk.example.org"},
        text=True,
    )
    assert '"protocols":["h1","h2"]' in adapted


def test_the_image_is_given_what_the_wheel_needs_and_nothing_else():
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    rules = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    needed = {"README.md", "constraints.txt", "pyproject.toml", *wheel["packages"], *wheel["force-include"]}
    assert rules[0] == "*" and {rule[1:] for rule in rules if rule.startswith("!")} == needed


def test_a_zones_former_name_does_not_stop_a_machine_that_lacks_it(monkeypatch, tmp_path):
    (tmp_path / "Asia").mkdir(), (tmp_path / "Asia/Kolkata").touch()
    monkeypatch.setattr(regions, "SYSTEM_ZONES", tmp_path)
    monkeypatch.setattr(tzlocal, "get_localzone_name", lambda: "Asia/Calcutta")
    monkeypatch.setenv("COUNTERFOIL_TIME_ZONE", "")
    assert environment.read.__wrapped__().time_zone == "Asia/Kolkata"
    monkeypatch.setenv("COUNTERFOIL_TIME_ZONE", "Asia/Calcutta")
    with pytest.raises(ImproperlyConfigured, match="must be Asia/Kolkata"):
        environment.read.__wrapped__()


def test_a_zone_that_was_chosen_by_its_former_name_is_used_by_its_present_one(db, settings, monkeypatch):
    for name in ("TIME_ZONE", "SITE_LOCALE", "RELEASE"):
        setattr(settings, name, getattr(settings, name))  # So that each is put back.
    monkeypatch.setattr(preferences, "_loaded", {})
    settings.FIXED_PREFERENCES = {}
    Preference.objects.create(name="time_zone", value="Asia/Calcutta")
    preferences.load()
    assert timezone.get_default_timezone_name() == preferences.current()["time_zone"] == "Asia/Kolkata"
    assert {"UTC", "Africa/Kampala", "Europe/Oslo"} <= set(regions.zones())
