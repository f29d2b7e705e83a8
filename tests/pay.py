from datetime import date
from decimal import Decimal

from django.utils import timezone

from records.models import Period, Preference
from records.pay import closings, drafts
from tests.helpers import FAT, GRADE, command, give_fields, rows_of

AMOUNTS = ("earned", "adjustments", "brought_forward", "to_pay")


def dairy(currency="KES"):
    """From March 2026 milk is worth 45.50, or 48.25 with 4% of fat, and gold is a deduction of 60."""
    Preference.objects.update_or_create(name="currency", defaults={"value": currency})
    give_fields("milk", FAT, GRADE)
    set_rate("45.50")
    set_rate("48.25", "--when", "fat>=4")
    set_rate("-60", type="gold")


def set_rate(amount, *more, type="milk", since="03-01"):
    return command("set_rate", type, amount, "--from", f"2026-{since}", *more)


def collect(person, day, quantity, source="00417", **values):
    clock = "" if "T" in day else "T06:00"
    return person.record(collected_at=f"2026-{day}{clock}", quantity=quantity, source=source, **values)


def close(through, *more):
    first = [] if Period.objects.exists() else ["--since", "2026-03-01"]
    return command("close_period", "--through", f"2026-{through}", "--reason", "month end", *first, *more)


def closing(through, since="03-01"):
    """Reads the figures now, and returns the guarded action that closes on them."""
    days = {"through": date.fromisoformat(f"2026-{through}")}
    days["since"] = None if Period.objects.exists() else date.fromisoformat(f"2026-{since}")
    version = drafts.of(**days, now=timezone.now()).version
    return lambda arrival: closings.close(arrival, **days, version=version, reason="month end")


def listed(through):
    return rows_of(command("export_pay", "--through", f"2026-{through}"))


def paid(through):
    """Each source's four amounts, as one text."""
    return {
        row["source"]: " ".join(f"{Decimal(row[name]).normalize():f}" for name in AMOUNTS)
        for row in listed(through)
    }
