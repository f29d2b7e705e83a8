"""Put a backup in the place of the site's data, losing only what cannot be helped."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.core.management import call_command
from django.db import Error, connection, connections, transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from accounts.models import User
from records.db import transactions
from records.guard.answers import Invalid
from records.history import events
from records.history.events import Act
from records.models import Carryover, DailyBackup, Event, Milestone, Preference, Record, Restoration
from records.site import backups, preferences, schema
from records.site.replacement import access, closings, loads, news, postgres, refills, sides, sqlite
from records.site.replacement.sides import present
from records.values import times

BACKUP_STARTS_WITHIN = timedelta(minutes=1)
DATED_BEFORE_COMMIT = timedelta(hours=1)  # At most. So a lost event may be a little older than the backup.
# Where the lost versions are unknown, the next is the seconds since this. No record changes that often.
VERSIONS_EPOCH = datetime(2026, 1, 1, tzinfo=UTC)
# Damage may also show as a row that names a missing one, or as a value that cannot be read.
UNREADABLE = (Error, ObjectDoesNotExist, KeyError, ValueError)


@dataclass
class Report:
    lost: Restoration = field(default_factory=Restoration)
    kept: Path | None = None  # A copy of what was replaced.
    records: Counter[str] = field(default_factory=Counter)  # How many are `lost`, and have `changed` back.
    doubt: str = ""  # Why not all that happened since the backup is known.
    access_in_doubt: bool = True

    @property
    def since(self) -> str:
        return times.iso(self.lost.lost_from.replace(microsecond=0))


def restore(path: Path, *, keep: bool = True, confirm: Callable[[], None] = lambda: None) -> Report:
    """All or nothing. A SQLite backup can go into PostgreSQL, which is how a site moves.

    `confirm` may call it off by raising. By then the file has been checked, and nothing has been touched.
    """
    with path.open("rb") as file:
        start = file.read(16)
    report = Report()
    with (
        backups.scratch(settings.DATA_DIR) as scratch,
        sides.connected(sides.PRESENT, connection.settings_dict),
    ):
        on_postgres = connection.vendor == "postgresql"
        if start.startswith(b"SQLite format 3"):
            copy = sqlite.checked_copy(path, scratch / "copy.sqlite3")
            replace = partial(sqlite.replace, copy)
            if on_postgres:
                replace = partial(postgres.replace, partial(loads.from_sqlite, copy))
        elif start.startswith(b"PGDMP") and on_postgres:
            applied = loads.unpacked(path, script := scratch / "rows.sql")
            replace = partial(postgres.replace, partial(loads.from_script, script, applied))
        elif start.startswith(b"PGDMP"):
            raise backups.refusal(f"{path} is a backup of PostgreSQL, so it needs DATABASE_URL.")
        else:
            raise backups.refusal(f"{path} is not a Counterfoil backup.")
        confirm()
        # This file of release 0.1.0 belongs to the data that is going. Left here, it would be migrated into
        # an old backup, over the preferences in that backup's own history.
        if (old := settings.DATA_DIR / "preferences.json").exists():
            old.replace(old.with_name("before-restore-preferences.json"))
        # What is carried over is read as this release has it. But the data may be too damaged to migrate.
        with suppress(Error):
            if not schema.is_new() and schema.is_behind():
                call_command("migrate", verbosity=0, skip_checks=True)
        replace(
            keep=partial(_keep, report) if keep else lambda: None, carry_over=partial(_carry_over, report)
        )
    return report


def _nothing_is_replaced() -> bool:
    """As on a new machine."""
    with suppress(Error):
        return not connections[sides.PRESENT].introspection.table_names()
    return False


def _keep(report: Report) -> None:
    if _nothing_is_replaced():
        return
    report.kept = settings.DATA_DIR / f"before-restore-{timezone.now():%Y%m%d-%H%M%S-%f}"
    try:
        backups.write(report.kept, prove=False)  # A damaged copy is better than none.
    except (Error, Invalid, OSError) as error:
        raise backups.refusal(
            f"The present data could not be copied first ({error}). To go on anyway, pass --no-copy."
        ) from None


def _carry_over(report: Report) -> None:
    """The site is closed to writes, and the default connection has the backup."""
    act = Act(None, timezone.now())
    with transaction.atomic():
        report.lost = Restoration.objects.create(lost_from=_made_at() or act.now, lost_until=act.now)
        above_any = max(_highest_version() + 1, int((act.now - VERSIONS_EPOCH).total_seconds()))
        learnt = Carryover.objects.create(
            restoration=report.lost, highest_version=above_any, whole=False, access_in_doubt=True
        )
        _keep_preferences()
        _keep_state_of_worker()
        preferences.load()  # Events give times in the site's zone.
        try:
            _learn(report, act)
        except UNREADABLE as error:
            report.doubt = f"the replaced data cannot be read ({transactions.in_brief(error)})"
        report.access_in_doubt &= User.objects.exists()
        learnt.whole, learnt.access_in_doubt = not report.doubt, report.access_in_doubt
        learnt.save(update_fields=["whole", "access_in_doubt"])
        _announce(report, act)


def _learn(report: Report, act: Act) -> None:
    if _nothing_is_replaced():
        report.doubt = "there was no data here"
        return
    ours, theirs = (set(rows.values_list("uuid", flat=True)) for rows in (User.objects, present(User)))
    if ours and ours.isdisjoint(theirs):
        report.doubt = "the replaced data was not this site's" if theirs else "there was no data here"
        return
    if _backup_knows_more(report.lost.lost_from):
        report.doubt = "the replaced data had itself lost some of what is in the backup"
    # Apart from the rest, since damage to the records need not let anyone back in.
    with transaction.atomic():
        ids = access.carry_over(whole=not report.doubt)
    report.access_in_doubt = bool(report.doubt)
    with transaction.atomic():
        closings.carry_over(act)
    with transaction.atomic():
        refills.carry_over(ids, now=act.now)
        news.carry_over()
    with transaction.atomic():
        learnt = Carryover.objects.filter(restoration=report.lost)
        if not report.doubt:  # The versions are known, so they need not leap.
            learnt.update(highest_version=0)
        # One above them all, for the news that a record is lost.
        learnt.update(highest_version=max(news.highest_version(), _highest_version()) + 1)
        counts = news.of_records(act)
        news.of_disputes_and_handovers(act)
    report.records = counts


def _made_at() -> datetime | None:
    begun = Milestone.last(Milestone.Name.BACKUP_BEGUN)
    latest = Event.objects.order_by("-id").values_list("at", flat=True).first()
    # A file that was copied by hand may be later than the last backup that it knows of.
    return latest if latest and (not begun or latest > begun + BACKUP_STARTS_WITHIN) else begun


def _backup_knows_more(made_at: datetime) -> bool:
    """As when an older backup was restored first, or a stale file was put in place."""
    gaps = present(Carryover).filter(
        whole=False, restoration__lost_from__lt=made_at, restoration__lost_until__gt=made_at
    )
    last = Event.objects.order_by("-id").values_list("at", flat=True).first()
    return gaps.exists() or bool(last and not present(Event).filter(at__gte=last).order_by("-id")[:1])


def _highest_version() -> int:
    return max(Record.objects.aggregate(most=Max("version"))["most"] or 0, Carryover.used_versions())


def _keep_preferences() -> None:
    """A backup from before they were chosen must not send the site back to the machine's zone."""
    chosen = []
    with suppress(Error):
        chosen = list(present(Preference))
    Preference.objects.bulk_create(chosen, ignore_conflicts=True)


def _keep_state_of_worker() -> None:
    """Or it would be called silent, and each restore would bring on a backup and so cost the oldest."""
    names = [Milestone.Name.BACKUP_MADE, Milestone.Name.WORKER_SEEN]
    daily, reached = [], []
    with suppress(*UNREADABLE):
        daily = list(present(DailyBackup))
        reached = list(present(Milestone).filter(name__in=names))
    DailyBackup.objects.all().delete()
    DailyBackup.objects.bulk_create(daily)
    for milestone in reached:
        Milestone.reach(Milestone.Name(milestone.name), milestone.at)


def _announce(report: Report, act: Act) -> None:
    lost = report.lost
    events.of_setup("restore", f"Restored a backup made at {report.since}", act).save()
    data = {
        "lost_from": times.iso(lost.lost_from),
        "lost_until": times.iso(lost.lost_until),
        "read_again_from": times.iso(lost.lost_from - DATED_BEFORE_COMMIT) if report.doubt else None,
    }
    events.of_restore("site.restored", data, act).save()


def in_force() -> QuerySet[Restoration]:
    """Those that the present data went through. Each backup had been through only those before it."""
    standing: list[Restoration] = []
    for restoration in Restoration.objects.order_by("-lost_until"):
        if not standing or restoration.lost_until <= standing[-1].lost_from:
            standing.append(restoration)
    return Restoration.objects.filter(id__in=[each.id for each in standing])


def review_access(last_seen: int, act: Act) -> None:
    """Only as far as the restore that the admin was shown."""
    with transactions.bounded():
        if Carryover.objects.filter(pk__lte=last_seen, access_in_doubt=True).update(access_in_doubt=False):
            events.of_setup("restore", "Reviewed access after a restore", act).save()
