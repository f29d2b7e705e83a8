"""A backup by hand, off its usual path."""

import pytest
from django.utils import timezone

from records.models import DailyBackup
from records.site import backups
from tests.helpers import form_in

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


def test_a_new_folder_is_not_said_to_hold_the_last_backup(ada, settings, tmp_path):
    last = tmp_path / "old" / "last.sqlite3"
    DailyBackup.objects.create(
        wanted_since=timezone.now(), made_at=timezone.now(), file=last, beside_data=True
    )
    for folder, moved in ((last.parent, False), (tmp_path / "new", True)):
        settings.BACKUP_DIR = folder
        page = ada.get("/ops/setup/site/").text
        assert (str(last) in page, "on the same disk" in page) == (moved, not moved)
