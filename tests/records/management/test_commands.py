import json
import subprocess

import pytest
from django.core.management import CommandError

from accounts.models import User
from records.models import Event, Source, Type
from tests.helpers import PASSWORD, command, rows_of


def test_add_user_adds_all_or_none(cast, monkeypatch):
    monkeypatch.setenv("COUNTERFOIL_PASSWORD", PASSWORD)
    for bad, cause in [
        ("AMINA", "already a user"),
        ("two words", "valid username"),
        ("cara", "already a user"),
    ]:
        with pytest.raises(CommandError, match=cause):
            command("add_user", "cara", bad, "--role", "collector")
    assert not User.objects.filter(username="cara").exists() and not Event.objects.exists()
    command("add_user", "cara", "dan", "--role", "operator")
    assert User.objects.get(username="dan", role="operator").check_password(PASSWORD)
    monkeypatch.setenv("COUNTERFOIL_PASSWORD", "password")
    with pytest.raises(CommandError, match="too common"):
        command("add_user", "eve", "--role", "admin")


def test_add_type_refuses_a_used_or_empty_code(cast):
    for code, cause in [("milk", "already a type"), (" ", "code: This field cannot be blank")]:
        with pytest.raises(CommandError, match=cause):
            command("add_type", code, "--name", "X", "--unit", "kg", "--decimals", 1)
    command("add_type", "waste", "--name", "Waste", "--unit", "m³", "--decimals", 1)
    assert list(Type.objects.filter(name__in=["X", "Waste"]).values_list("unit", "decimals")) == [("m³", 1)]


def test_import_sources_matches_by_code_and_is_all_or_nothing(cast, tmp_path):
    file = tmp_path / "sources.csv"
    file.write_text("code,name,active\n00417,Mary K.,no\n007,New,\n417,Hill Farm,yes\n")
    assert "1 new, 1 changed, 1 unchanged" in command("import_sources", file)
    assert "0 new, 0 changed, 3 unchanged" in command("import_sources", file)
    assert Source.objects.values_list("name", "area", "active").get(code="00417") == (
        "Mary K.",
        "Limuru",
        False,
    )
    file.write_text("code,name\n008,Fine\n008,Twice\n")
    with pytest.raises(CommandError, match="Row 3"):
        command("import_sources", file)
    assert Source.objects.count() == 4


def test_exports_are_exact_and_inert(amina):
    record = amina.record(key="k", collected_at="2025-03-30T09:40", note='=1+1\n"é"', reference="-7")
    amina.submit("k", quantity="1,5")
    [row] = rows_of(command("export_records"))
    assert ",".join(row).startswith("id,receipt,key,collector,type,source,quantity,unit,collected_at,")
    assert (row["id"], row["source"], row["quantity"]) == (str(record.id), "00417", "12.5")
    assert (row["collected_at"], row["note"], row["reference"]) == (
        "2025-03-30T09:40:00+03:00",
        '\'=1+1\n"é"',
        "'-7",
    )
    [held] = rows_of(command("export_disputes"))
    assert (held["kind"], held["state"], held["record"]) == ("conflict", "open", row["id"])
    assert json.loads(held["submitted"])["quantity"] == "1,5"


@pytest.mark.process
def test_an_export_to_a_full_disk_says_so(site):
    site.env["PYTHONUNBUFFERED"] = "1"  # As if it were longer than the buffer.
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [*site.command, "export_records"], env=site.env, stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (done.returncode, done.stderr) == (1, "CommandError: No space left on device\n")
