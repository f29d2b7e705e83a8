"""Long commands say where they have got to, on a terminal and nowhere else."""

import io

import pytest
from django.core.management import call_command

from records.management.terminal import OVER_THE_LINE
from records.sheets import writer
from tests.pay import close, collect, dairy
from tests.records.site.test_verify import Terminal

MARCH = ["--through", "2026-03-31"]


@pytest.fixture(autouse=True)
def small_site(cast, monkeypatch, tmp_path):
    monkeypatch.setattr(writer, "ROWS_IN_A_CHUNK", 1)
    monkeypatch.chdir(tmp_path)
    dairy(), collect(cast.amina, "03-02", "2")
    (tmp_path / "sources.csv").write_text("code,name\n9,New farm\n")
    (tmp_path / "old.csv").write_text(
        "collector,type,source,quantity,collected_at\namina,milk,417,3,2025-01-02\n"
    )


@pytest.mark.parametrize("stream", [Terminal, io.StringIO])
@pytest.mark.parametrize(
    ("command", "said"),
    [
        (["export_records"], "Wrote 1 rows"),
        (["export_pay", *MARCH], "Wrote 1 rows"),
        (["close_period", "--since", "2026-03-01", *MARCH, "--reason", "month end"], "Priced 1 records"),
        (["import_sources", "sources.csv"], "Checking 1 rows"),
        (["import_records", "old.csv"], "Writing 1 of 1"),
        (["backup", "copy"], "Copying"),
    ],
)
def test_progress_shows_only_on_a_terminal(command, said, stream):
    if command[0] == "export_pay":
        close("03-31")
    stdout, stderr = io.StringIO(), stream()
    call_command(*command, stdout=stdout, stderr=stderr)
    assert (OVER_THE_LINE + said in stderr.getvalue()) == stderr.isatty() == ("\r" in stderr.getvalue())
    assert stdout.getvalue() and OVER_THE_LINE not in stdout.getvalue()


def test_it_is_rubbed_out_before_the_answer_and_at_the_end():
    shared = Terminal()
    call_command("verify", stdout=shared, stderr=shared)
    assert shared.getvalue().endswith(f"{OVER_THE_LINE}Everything agrees.\n")
    call_command("export_records", stdout=io.StringIO(), stderr=shared)
    assert shared.getvalue().endswith(f"Wrote 1 rows{OVER_THE_LINE}")
