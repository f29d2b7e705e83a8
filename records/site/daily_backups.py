"""The worker's backup: one on each day of the site's calendar, so as a rule just after midnight."""

import hashlib
import logging
import os
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db import Error
from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from records.db import transactions
from records.guard.answers import Invalid
from records.models import DailyBackup
from records.site import backups
from records.values.text import storable

log = logging.getLogger(__name__)

# How long one worker has the job to itself, and so the wait after a try that failed or was killed.
TURN = timedelta(hours=1)
STALE_AFTER = timedelta(hours=27)  # The longest day, and time for a second try.
_NAME = re.compile(r"counterfoil-(?P<moment>[\d-]{10}T\d{6}Z)-(?P<mark>[0-9a-f]{8})\.(sqlite3|dump)")


def folder() -> Path:
    return Path(settings.BACKUP_DIR or settings.DATA_DIR / "backups")


def state() -> DailyBackup:
    return DailyBackup.objects.first() or DailyBackup()


def are_on() -> bool:
    return bool(settings.BACKUPS_KEPT) and not settings.DEMO


def is_stale(last: DailyBackup, now: datetime) -> bool:
    since = last.made_at or last.wanted_since
    return bool(since and now - since > STALE_AFTER)


def has_moved(last: DailyBackup) -> bool:
    """The folder that is named is not the one that has the last backup."""
    return bool(settings.BACKUP_DIR) and Path(last.file).parent != folder()


def make(*, now: datetime) -> None:
    for place in (settings.DATA_DIR, folder()):
        with suppress(OSError):  # What is wrong with the folder is said below.
            backups.sweep(place)
    # Until someone is added there is nothing to lose.
    if not are_on() or not User.objects.exists():
        return
    if not (last := state()).wanted_since:
        DailyBackup.objects.bulk_create([DailyBackup(wanted_since=now)], ignore_conflicts=True)
    try:
        _check_folder(last)  # At every pass, so that a lost folder is said, and a mended one used, at once.
        due = _is_due(last, now)
    except (Invalid, OSError) as error:
        _note_failure(error, last, now)
        return
    if not due or not _take_turn(last, now):
        # The folder is sound again. Only a try that failed, of a backup that is still due, is left to say.
        if last.failure and (not due or last.tried_at == last.made_at):
            DailyBackup.objects.filter(tried_at=last.tried_at).update(failure="", failing_since=None)
        return
    moment = f"{now.astimezone(UTC):%Y-%m-%dT%H%M%SZ}"
    path = folder() / f"counterfoil-{moment}-{_mark(moment)}.{backups.ending()}"
    try:
        backups.write_and_note(path, now=now)
    except (Invalid, OSError, Error) as error:
        _note_failure(error, last, now)
        return
    DailyBackup.objects.update(
        made_at=now,
        file=path,
        disk=_disk(folder()),
        beside_data=path.stat().st_dev == settings.DATA_DIR.stat().st_dev,
        failure="",
        failing_since=None,
    )
    _prune(but=path)


def _is_due(last: DailyBackup, now: datetime) -> bool:
    made_today = last.made_at and timezone.localdate(last.made_at) == timezone.localdate(now)
    return bool(has_moved(last) or not made_today or not _ours())


def _take_turn(last: DailyBackup, now: datetime) -> bool:
    """The database says which worker is first. A turn from the future was taken by a wrong clock."""
    free = ~Q(tried_at__range=(now - TURN, now + TURN))
    return bool(DailyBackup.objects.filter(free, made_at=last.made_at).update(tried_at=now))


def _check_folder(last: DailyBackup) -> None:
    place = folder()
    if not settings.BACKUP_DIR:
        place.mkdir(mode=0o700, exist_ok=True)
    elif not place.is_dir():  # Never made here: with its disk away, it would be made on the wrong one.
        raise backups.refusal(f"There is no folder {place}. Make it, or mount its disk.")
    elif Path(last.file).parent == place and not os.path.ismount(last.disk):
        raise backups.refusal(
            f"The disk of {place} is no longer mounted at {last.disk}. Mount it, or name another folder."
        )
    if not os.access(place, os.W_OK | os.X_OK):
        raise backups.refusal(f"Counterfoil may not write in {place}.")


def _disk(place: Path) -> str:
    place = place.resolve()
    return str(next(each for each in (place, *place.parents) if os.path.ismount(each)))


def _note_failure(error: Exception, last: DailyBackup, now: datetime) -> None:
    if isinstance(error, OSError):
        why = f"{error.strerror}: {folder()}"
    else:
        why = (
            f"The database failed: {transactions.in_brief(error)}" if isinstance(error, Error) else str(error)
        )
    if (why := storable(why)) != last.failure:
        log.error("The daily backup failed. %s", why)
        unmade = DailyBackup.objects.filter(made_at=last.made_at)  # Another node may have made it meanwhile.
        unmade.update(failure=why, failing_since=last.failing_since or now)


def _mark(moment: str) -> str:
    """It tells this site's daily backups from any other file, such as those of a site that was lost."""
    founder = User.objects.order_by("id").values_list("uuid", flat=True).first()
    return hashlib.sha256(f"{founder} {backups.database()} {moment}".encode()).hexdigest()[:8]


def _ours() -> list[Path]:
    """The newest first."""
    names = filter(None, (_NAME.fullmatch(path.name) for path in folder().iterdir()))
    return sorted(
        (folder() / name[0] for name in names if name["mark"] == _mark(name["moment"])), reverse=True
    )


def _prune(*, but: Path) -> None:
    earlier = [path for path in _ours() if path != but]
    for old in earlier[settings.BACKUPS_KEPT - 1 :]:
        old.unlink(missing_ok=True)
