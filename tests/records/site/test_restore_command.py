"""What `restore` asks and says, and what it leaves of the daily backups."""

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


def test_a_file_that_is_no_backup_is_refused_before_anything_is_asked(site):
    (site.home / "sources.csv").write_text("code,name\n")
    done = site.attempt("restore", "sources.csv")
    assert (done.stdout, done.stderr) == ("", "CommandError: sources.csv is not a Counterfoil backup.\n")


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
