"""What `restore` asks and says, and what it leaves of the daily backups."""

import signal
import subprocess
from contextlib import closing

import pytest

from tests.helpers import signed_in
from tools.site import eventually

pytestmark = pytest.mark.process
STATE = "SELECT made_at, file, disk, failure FROM records_dailybackup"


def test_a_restore_does_not_take_the_daily_backups_back_with_it(site, new_site):
    """Or each backup that an admin tried would bring on a new one, and so remove the oldest."""
    site.run("add_user", "amina", "--role", "collector")
    site.spawn([*site.command, "worker"])
    [made] = eventually(lambda: site.query(f"{STATE} WHERE file > ''"))
    site.kill()
    site.run("restore", made[1], "--no-input")
    assert site.query(STATE) == [made]
    assert site.query("SELECT count(*) FROM records_milestone WHERE name = 'backup made'") == [(1,)]

    # The old machine's disks are nothing to a new one.
    elsewhere = new_site()
    said = elsewhere.run("restore", made[1], "--no-input")
    assert elsewhere.query(STATE) == []
    assert "cannot be counted: there was no data here." in said and "What was replaced" not in said
    assert not list((elsewhere.home / "data").glob("before-restore-*"))


def test_a_restore_does_not_make_the_worker_look_silent(site):
    seen = "SELECT at FROM records_milestone WHERE name = 'worker seen'"
    site.run("add_user", "amina", "--role", "collector")
    site.run("backup", "copy")
    site.spawn([*site.command, "worker"])
    eventually(lambda: site.query(seen))
    site.kill()
    before = site.query(seen)
    site.run("restore", "copy", "--no-input")
    assert site.query(seen) == before


def test_a_file_that_is_no_backup_is_refused_before_anything_is_asked(site):
    (site.home / "sources.csv").write_text("code,name\n")
    done = site.attempt("restore", "sources.csv")
    assert (done.stdout, done.stderr) == ("", "CommandError: sources.csv is not a Counterfoil backup.\n")


def test_it_names_the_database_before_it_asks_and_ctrl_c_ends_it_quietly(site):
    """Without the server's user or settings it would replace another, and say that all is well."""
    database = site.database_url.rpartition("/")[2] or str(site.sqlite)
    site.run("backup", "copy")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [*site.command, "restore", "copy"],
        env=site.env,
        cwd=site.home,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
        **pipes,
    ) as asking:
        question = asking.stdout.read1().decode()
        asking.send_signal(signal.SIGINT)
        complaint = asking.stderr.read()
    assert f"all the data in {database} with copy" in question
    assert (asking.returncode, complaint) == (130, b"\nInterrupted.\n")
    assert f"Restored {database}." in site.run("restore", "copy", "--no-input")


def test_a_new_machine_whose_server_has_started_is_not_said_to_hold_another_site(site, new_site):
    site.run("add_user", "amina", "--role", "collector")
    site.run("backup", "copy")
    elsewhere = new_site()
    elsewhere.run("migrate")
    assert "there was no data here." in elsewhere.run("restore", site.home / "copy", "--no-input")


def test_phones_fetch_the_sources_afresh_after_each_restore_of_one_backup(site):
    site.furnish(["amina"])
    site.run("backup", "copy")
    site.run("restore", "copy", "--no-input")
    site.serve()
    with closing(signed_in(site, "amina")) as phone:
        since_the_first = {"after": phone.get("/phone/catalog?after=").json()["cursor"]}
        assert not phone.get("/phone/catalog", params=since_the_first).json()["afresh"]
    site.run("restore", "copy", "--no-input")
    with closing(signed_in(site, "amina")) as phone:
        assert phone.get("/phone/catalog", params=since_the_first).json()["afresh"]
