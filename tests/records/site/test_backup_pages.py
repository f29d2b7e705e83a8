"""A backup by hand, off its usual path."""

import os

import pytest
from django.core.management import CommandError
from django.utils import timezone

from records.models import DailyBackup
from records.site import backups
from tests.helpers import command, form_in

BACKUP = "/ops/setup/site/backup/"


def test_a_sign_in_that_the_button_led_to_ends_at_the_button(ada, olive):
    assert ada.get(BACKUP).redirect_chain == [("/ops/setup/site/#backup", 303)]
    assert olive.get(BACKUP).status_code == 403
    assert backups.last_made() is None


def test_a_folder_that_cannot_be_written_is_named(ada, settings, tmp_path):
    form = form_in(ada.get("/ops/setup/site/"), "csrfmiddlewaretoken").to(BACKUP)
    settings.DATA_DIR = tmp_path / "gone"
    answer = ada.send(form)
    assert answer.status_code == 503 and "No backup was made" in answer.text
    assert str(settings.DATA_DIR) in answer.text and backups.last_made() is None


def test_an_error_names_the_folder_and_not_the_scratch_in_it(tmp_path):
    (folder := tmp_path / "a-file").touch()
    with pytest.raises(NotADirectoryError) as refusal:
        backups.write(folder / "copy")
    assert refusal.value.filename == str(folder)


def test_a_backup_goes_where_a_link_leads(cast, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    (link := tmp_path / "latest").symlink_to(disk / "copy")
    command("backup", link)
    assert link.is_symlink() and (disk / "copy").stat().st_size


def test_a_backup_takes_the_place_of_nothing_but_a_file(cast, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    for path in (pipe, tmp_path):
        with pytest.raises(CommandError, match="Name another file"):
            command("backup", path)
    assert pipe.is_fifo()


def test_a_bare_name_is_refused_with_the_whole_path_of_its_folder(cast, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CommandError, match=f"No such file or directory: {tmp_path}/nowhere"):
        command("backup", "nowhere/copy")


def test_a_new_folder_is_not_said_to_hold_the_last_backup(ada, settings, tmp_path):
    last = tmp_path / "old" / "last.sqlite3"
    DailyBackup.objects.create(
        wanted_since=timezone.now(), made_at=timezone.now(), file=last, beside_data=True
    )
    for folder, moved in ((last.parent, False), (tmp_path / "new", True)):
        settings.BACKUP_DIR = folder
        page = ada.get("/ops/setup/site/").text
        assert (str(last) in page, "on the same disk" in page) == (moved, not moved)
