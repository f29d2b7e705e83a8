"""The site's currency. It is read from the database, so that no node prices in one that was just changed."""

from django.conf import settings
from django.utils.translation import gettext as _

from records.guard.answers import Invalid
from records.models import Period, Preference
from records.values.money import Currency


def current() -> Currency:
    if "currency" in settings.FIXED_PREFERENCES:
        return Currency.named(settings.DEFAULT_PREFERENCES["currency"])
    return Currency.named(
        Preference.objects.filter(name="currency").values_list("value", flat=True).first() or ""
    )


def settled() -> Currency | None:
    """That of the closed periods. Adjustments and debts are carried in it, so it can no longer change."""
    period = Period.objects.exclude(currency_code="").last()
    return period.currency if period else None


def require(currency: Currency) -> Currency:
    if not currency.code:
        raise Invalid(
            {"": _("Choose the site's currency first, in the console or with COUNTERFOIL_CURRENCY.")}
        )
    return currency


def of_lost_list(period: Period) -> Currency:
    """A restore may have lost the rates too, and then the period has no currency of its own."""
    return period.currency if period.currency_code else current()
