import os
import shutil
import signal
import socket
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.db import connection
from django.utils import timezone

from accounts.models import User
from records.models import Record, Upload
from records.site import backups, daily_backups, pg_clients, proofs
from tests.helpers import form_in, signed_in
from tests.pooler import on_postgresql
from tools.site import ROOT, eventually

NOON = timezone.localtime().replace(hour=12)
FAILED, OVERDUE = "The daily backup failed", "The daily backup is overdue"


@pytest.fixture
def folder(cast, settings, tmp_path):
    settings.BACKUP_DIR, settings.BACKUPS_KEPT = tmp_path / "disk", 2
    settings.BACKUP_DIR.mkdir()
    return settings.BACKUP_DIR


def make(**later):
    daily_backups.make(now=NOON + timedelta(**later))
    return daily_backups.state()


def files(folder):
    return sorted(path.name for path in folder.iterdir())


def said(admin):
    return admin.get("/ops/").text, admin.get("/ops/setup/site/").text


@pytest.mark.process
def test_with_no_setting_the_worker_makes_one_that_restores(site):
    site.furnish(["amina"])
    site.run("add_user", "ada", "--role", "admin")
    site.serve("--workers=1")
    [[made]] = eventually(lambda: site.query("SELECT file FROM records_dailybackup WHERE file > ''"))
    assert [str(path) for path in (site.home / "data/backups").iterdir()] == [made]
    assert stat.S_IMODE(os.stat(made).st_mode) == 0o600
    with closing(signed_in(site, "ada")) as desk:
        page = desk.get("/ops/setup/site/").text
    assert "None yet" not in page and "on the same disk as the data" in page
    site.kill()
    assert "Everything agrees" in site.run("restore", made, "--no-input")
    assert site.query("SELECT count(*) FROM records_source") == [(3,)]


def test_one_is_made_each_day_and_only_this_sites_oldest_is_removed(folder):
    first = make().file
    assert make(hours=11).file == first
    name = os.path.basename(first)
    others = [f"{name}.keep", f"copy of {name}", name.replace("counterfoil-2", "counterfoil-1"), "notes.txt"]
    for other in others:
        (folder / other).touch()
    made = [os.path.basename(make(hours=hours).file) for hours in (12, 36)]
    assert files(folder) == sorted([*others, *made])


def test_a_new_site_leaves_alone_the_backups_of_the_one_that_was_lost(folder, settings):
    settings.BACKUPS_KEPT = 1
    lost = make().file
    User.objects.filter(username="amina").update(uuid="00000000-0000-4000-8000-000000000000")
    assert make(days=1).file != lost and os.path.exists(lost)


def test_of_several_workers_one_makes_it(folder):
    def work(seconds):
        with closing(connection):
            make(seconds=seconds)

    with ThreadPoolExecutor(4) as workers:
        list(workers.map(work, range(4)))
    assert len(files(folder)) == 1


def test_none_is_made_when_they_are_turned_off(folder, settings, ada):
    settings.BACKUPS_KEPT = 0
    make()
    assert files(folder) == [] and "turned off" in said(ada)[1]


def test_a_missing_folder_is_said_and_not_made_and_is_used_once_it_is_back(folder, ada):
    folder.rmdir()
    make()
    overview, page = said(ada)
    assert FAILED in overview and f"There is no folder {folder}" in page and not folder.exists()
    folder.mkdir()
    make(minutes=1)
    assert len(files(folder)) == 1 and FAILED not in "".join(said(ada))


def test_a_folder_that_vanishes_is_said_the_same_day_and_its_return_costs_no_older_backup(folder, ada):
    make(days=-1), make()
    kept, away = files(folder), folder.rename(folder.with_name("away"))
    make(minutes=1)
    assert FAILED in said(ada)[0]
    away.rename(folder)
    make(hours=2)
    assert files(folder) == kept and FAILED not in "".join(said(ada))


def test_an_empty_disk_in_the_same_place_gets_one_the_same_day(folder):
    os.unlink(make().file)
    made = make(hours=2).file
    assert files(folder) == [os.path.basename(made)]


def test_a_failure_ends_when_the_setting_is_put_back(folder, settings):
    make()
    settings.BACKUP_DIR = folder / "mistyped"
    assert make(minutes=1).failure
    settings.BACKUP_DIR = folder
    assert not make(minutes=61).failure


def test_a_new_folder_that_was_mended_is_not_blamed_while_its_backup_waits(folder, settings, ada):
    make()
    settings.BACKUP_DIR = folder / "new"
    assert make(minutes=1).failure
    settings.BACKUP_DIR.mkdir()
    make(minutes=2)
    overview, page = said(ada)
    assert FAILED not in overview + page and "The folder has changed" in page
    assert make(minutes=61).file.startswith(str(settings.BACKUP_DIR))


def test_nothing_is_written_under_a_disk_that_is_no_longer_mounted(folder, monkeypatch):
    with monkeypatch.context() as mounted:
        mounted.setattr(os.path, "ismount", lambda path: str(path) in ("/", str(folder)))
        os.unlink(make().file)
    assert f"no longer mounted at {folder}" in make(days=1).failure and files(folder) == []


def test_a_full_disk_is_said_removes_no_good_backup_and_is_tried_again(folder, ada, monkeypatch):
    make(), make(days=1)
    good = files(folder)
    with monkeypatch.context() as full:
        full.setattr(backups, "SPARE", shutil.disk_usage(folder).total)
        for days in (2, 3, 4):
            make(days=days)
    assert files(folder) == good and "MB free, and a backup needs" in said(ada)[1]
    assert make(days=4, minutes=59).failure and not make(days=4, minutes=61).failure


def test_one_that_is_overdue_is_said(folder, ada):
    daily_backups.make(now=timezone.now() - timedelta(hours=28))
    assert all(OVERDUE in page for page in said(ada))
    daily_backups.make(now=timezone.now())
    assert OVERDUE not in "".join(said(ada))


def test_a_save_goes_through_while_one_is_under_way(folder, amina, monkeypatch, short_waits):
    def save():
        with closing(connection):
            amina.submit()

    def save_then_check(file, check=proofs.check):
        with ThreadPoolExecutor(1) as beside:
            beside.submit(save).result()
        check(file)

    monkeypatch.setattr(proofs, "check", save_then_check)
    assert make().made_at and Record.objects.count() == 1


def test_a_download_stops_when_the_person_leaves_and_is_not_counted(ada, settings):
    ours, theirs = socket.socketpair()
    Upload.objects.bulk_create(Upload(str(n), "", b"", NOON) for n in range(5000))

    def leave(execute, statement, *more):
        if "records_milestone" in statement:  # The backup has begun.
            theirs.close()
        return execute(statement, *more)

    form = form_in(ada.get("/ops/setup/site/"), "csrfmiddlewaretoken").to("/ops/setup/site/backup/")
    with ours, connection.execute_wrapper(leave):
        assert ada.send(form, **{"gunicorn.socket": ours}).status_code == 499
    assert backups.last_made() is None and not list(settings.DATA_DIR.glob(f"{backups.SCRATCH}*"))


@pytest.mark.process
def test_what_a_killed_run_left_is_swept_and_a_live_runs_is_not(folder, site):
    script = f"""import django, pathlib, time; django.setup()
from records.site import backups
with backups.scratch(pathlib.Path({str(folder)!r})) as made: print(made, flush=True); time.sleep(60)"""
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, env=site.env, cwd=ROOT, stdout=subprocess.PIPE, text=True) as run:
        os.utime(left := run.stdout.readline().strip(), (0, 0))
        make()
        survived = os.path.exists(left)
        run.send_signal(signal.SIGKILL)
    made = make(minutes=1).file
    assert survived and files(folder) == [os.path.basename(made)]


@pytest.mark.process
def test_a_damaged_database_is_refused_and_the_last_good_file_stays(site):
    site.furnish(["amina"])
    site.run("backup", "copy")
    good = (site.home / "copy").read_bytes()
    if site.database_url:  # A row whose parent is gone.
        site.run("add_api_key", "amina")
        site.query("SET session_replication_role = replica; UPDATE accounts_apikey SET user_id = 999")
    else:  # An index that disagrees with its table.
        with closing(sqlite3.connect(site.sqlite)) as file:
            file.executescript("""PRAGMA writable_schema = ON; UPDATE sqlite_master
                SET sql = replace(sql, '"folded_username"', '"role"') WHERE name = 'user_by_folded_name'""")
    done = site.attempt("backup", "copy")
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert "could not have been restored" in done.stderr
    assert (site.home / "copy").read_bytes() == good and not list(site.home.glob(".*"))


@on_postgresql
def test_any_text_in_a_row_passes_the_rehearsal(folder, amina):
    amina.submit(note="COPY public.x\n\\.\nDROP TABLE public.records_record;", reference=" public." * 5)
    assert make().failure == "" and Record.objects.count() == 1


@on_postgresql
@pytest.mark.process
@pytest.mark.parametrize("rights", ["CONNECT, TEMPORARY", "CONNECT"])
def test_a_role_with_no_extra_privilege_can_make_one(site, rights):
    url = urlsplit(site.database_url)
    name = url.path[1:]
    site.query(f"""CREATE ROLE {name} LOGIN PASSWORD 'generated'; GRANT CREATE ON SCHEMA public TO {name};
        REVOKE ALL ON DATABASE {name} FROM PUBLIC; GRANT {rights} ON DATABASE {name} TO {name}""")
    site.env["DATABASE_URL"] = f"postgres://{name}:generated@{url.netloc.rpartition('@')[2]}/{name}"
    site.run("backup", "copy")
    assert (site.home / "copy").read_bytes().startswith(b"PGDMP")


def clients_of_version(version, place):
    """Stand-ins that run the real ones. Like 17's, their scripts set what the server does not know."""
    place.mkdir()
    for program in ("pg_dump", "pg_restore", "psql"):
        unknown = '[ "${*#*--file=-}" != "$*" ] && echo "SET later_timeout = 0;"'
        (place / program).write_text(f"""#!/bin/sh
[ "$1" = --version ] && echo "{program} (PostgreSQL) {version}.1" && exit
{unknown}
exec {pg_clients.installed(program)[0].path} "$@"
""")
        (place / program).chmod(0o755)
    return str(place)


@on_postgresql
@pytest.mark.parametrize("apart", [2, -1])
def test_a_client_of_another_version_is_refused_by_name_unless_the_right_one_is_installed(
    folder, tmp_path, monkeypatch, apart
):
    server, right = pg_clients.server_version(), os.path.dirname(pg_clients.installed("pg_dump")[0].path)
    monkeypatch.setenv("PATH", clients_of_version(server + apart, tmp_path / "bin"))
    monkeypatch.setattr(pg_clients, "USUAL_PLACES", [])
    failure = make().failure
    assert f"version {server + apart} and the server {server}" in failure and files(folder) == []
    assert f"postgresql-client-{server}" in failure
    monkeypatch.setattr(pg_clients, "USUAL_PLACES", [right])
    assert make(hours=2).failure == "" and len(files(folder)) == 1
